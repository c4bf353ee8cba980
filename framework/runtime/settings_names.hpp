// The list of settings, and what a user's `name=value` means.
#pragma once

#include <string>

#include "oribi/settings.hpp"

namespace oribi::detail {

/// Calls `visit(name, value, change)` for each setting.
template <class AnySettings, class AnyChanges, class Visitor>
void for_each_setting(AnySettings& values, AnyChanges& changes, const Visitor& visit) {
  visit("device", values.device, changes.device);
  visit("cudnn", values.cudnn, changes.cudnn);
  visit("precision", values.precision, changes.precision);
  visit("floatX", values.floatx, changes.floatx);
  visit("deterministic", values.deterministic, changes.deterministic);
  visit("deterministic_backward_filter", values.deterministic_backward_filter, changes.deterministic_backward_filter);
  visit("deterministic_backward_data", values.deterministic_backward_data, changes.deterministic_backward_data);
  visit("threads", values.threads, changes.threads);
  visit("memory_limit", values.memory_limit, changes.memory_limit);
  visit("memory_fraction", values.memory_fraction, changes.memory_fraction);
}

/// Throws for a value that is out of range. It opens no device.
void check_setting_changes(const SettingChanges& changes);

struct ParsedSetting {
  std::string name{};  ///< In its proper case.
  SettingChanges changes{};
  std::string remark{};  ///< What oribi does not follow, if anything.
};

/// Checked. Throws, with the nearest name for an unknown one.
ParsedSetting interpret_setting(const std::string& name, const std::string& value);

/// One of oribi's own names, in its proper case. Throws likewise.
std::string proper_setting_name(const std::string& name);

std::string setting_value_text(const Settings& values, const std::string& proper_name);

}  // namespace oribi::detail
