// Settings by name and as text, for programs and bindings.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "oribi/export.h"
#include "oribi/settings.hpp"

namespace oribi::detail {

struct SettingInfo {
  std::string name;
  std::string value;   ///< As ORIBI_FLAGS takes it.
  std::string origin;  ///< "default", "code", "ORIBI_FLAGS" or "FILE:LINE", and then any other spelling that was used.
};

/// All of them, as they are in force.
ORIBI_API std::vector<SettingInfo> describe_settings();

/// The value in force. Like the next, it takes names in any case and suggests one for a misspelt one.
ORIBI_API std::string setting_text(const std::string& name);

/// What `name=value` means in ORIBI_FLAGS.
ORIBI_API SettingChanges parse_setting(const std::string& name, const std::string& value);

/// Such as "512M", "1.5GiB" or "1000000"; nothing if it is no size.
ORIBI_API std::optional<std::int64_t> parse_byte_size(const std::string& value);

/// A program's own defaults: changes only the settings that neither the user nor `configure` has set.
ORIBI_API void configure_defaults(const SettingChanges& changes);

}  // namespace oribi::detail
