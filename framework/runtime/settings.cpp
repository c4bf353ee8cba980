#include "oribi/settings.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "builtins.hpp"
#include "device_state.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/mutex.hpp"
#include "oribi/detail/settings_text.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "settings_sources.hpp"
#include "settings_state.hpp"

namespace oribi {
namespace {

constexpr const char* set_by_code = "code";

std::atomic<bool> ignores_user_settings{false};

struct SettingsStore {
  detail::Mutex mutex;
  Settings current;
  Settings defaults;                           ///< The program's, else the library's.
  std::map<std::string, std::string> origins;  ///< Of those that no longer have their default.
  std::vector<std::string> remarks;            ///< Until they have been passed on.
  std::atomic<bool> has_remarks{false};
  std::atomic<std::uint64_t> generation{1};

  explicit SettingsStore(const std::vector<detail::UserSetting>& entries) {
    for (const auto& [parsed, place] : entries) {
      change(parsed.changes, place, parsed.name);
      if (!parsed.remark.empty()) remarks.push_back(place + ": " + parsed.remark);
    }
    has_remarks = !remarks.empty();
  }

  /// An empty origin changes only defaults.
  void change(const SettingChanges& changes, const std::string& origin, const std::string& spelling = "") {
    const std::lock_guard lock(mutex);
    detail::for_each_setting(defaults, changes, [&](const std::string& /*name*/, auto& usual, const auto& next) {
      if (next && origin.empty()) usual = *next;
    });
    detail::for_each_setting(current, changes, [&](const std::string& name, auto& value, const auto& next) {
      if (!next || (origin.empty() && origins.contains(name))) return;
      value = *next;
      if (!origin.empty())
        origins[name] = spelling.empty() || spelling == name ? origin : origin + " (" + spelling + ")";
    });
    ++generation;
  }

  void drop_user_settings() {
    const std::lock_guard lock(mutex);
    if (std::erase_if(origins, [](const auto& entry) { return entry.second != set_by_code; }) == 0) return;
    detail::for_each_setting(current, defaults, [&](const std::string& name, auto& value, const auto& usual) {
      if (!origins.contains(name)) value = usual;
    });
    ++generation;
  }
};

/// If the user's settings have a fault, each call reads them again and throws.
SettingsStore& settings_store() {
  SettingsStore& store = detail::lasting([] {
    return SettingsStore(ignores_user_settings ? std::vector<detail::UserSetting>() : detail::read_user_settings());
  });
  // Not while the store is made, since the notice handler may ask for the settings.
  if (store.has_remarks && store.has_remarks.exchange(false)) {
    for (const std::string& remark : store.remarks) detail::notice(remark);
  }
  return store;
}

std::string origin_of_setting(const std::string& name) {
  SettingsStore& store = settings_store();
  const std::lock_guard lock(store.mutex);
  return store.origins.contains(name) ? store.origins.at(name) : "default";
}

void change_settings(const SettingChanges& changes, const std::string& origin) {
  SettingsStore& store = settings_store();
  detail::check_setting_changes(changes);
  if (changes.device && *changes.device != "auto") static_cast<void>(Device(*changes.device));
  store.change(changes, origin);
}

backend::Options options_of(const Settings& current) {
  backend::Options options;
  if (current.precision == "tf32") options.precision = backend::Precision::tf32;
  if (current.precision == "bf16") options.precision = backend::Precision::bf16;
  if (current.cudnn != "auto") options.cudnn = current.cudnn == "on" ? backend::Cudnn::on : backend::Cudnn::off;
  options.threads = current.threads > 0 ? current.threads : detail::usable_cores();
  options.deterministic = current.deterministic;
  options.deterministic_backward_filter = current.deterministic || current.deterministic_backward_filter;
  options.deterministic_backward_data = current.deterministic || current.deterministic_backward_data;
  return options;
}

}  // namespace

Settings settings() {
  SettingsStore& store = settings_store();
  const std::lock_guard lock(store.mutex);
  return store.current;
}

void configure(const SettingChanges& changes) { change_settings(changes, set_by_code); }

void ignore_user_settings() {
  ignores_user_settings = true;
  detail::ignore_cpu_target_variable();
  settings_store().drop_user_settings();
}

void detail::configure_defaults(const SettingChanges& changes) { change_settings(changes, ""); }

Device default_device() {
  const std::string name = settings().device;
  try {
    return Device(name);
  } catch (const Error&) {
    detail::rethrow_with_context(origin_of_setting("device"));
  }
}

std::string version() { return ORIBI_VERSION; }

std::vector<detail::SettingInfo> detail::describe_settings() {
  std::vector<SettingInfo> all;
  const Settings current = settings();
  const SettingChanges unused;
  for_each_setting(current, unused, [&](const char* name, const auto&... /*fields*/) {
    all.push_back({name, setting_value_text(current, name), origin_of_setting(name)});
  });
  return all;
}

std::string detail::setting_text(const std::string& name) {
  return setting_value_text(settings(), proper_setting_name(name));
}

const detail::ComputeSettings& detail::compute_settings() {
  thread_local ComputeSettings copy;
  SettingsStore& store = settings_store();
  if (copy.generation != store.generation.load(std::memory_order_acquire)) {
    const std::lock_guard lock(store.mutex);
    copy = {store.generation, options_of(store.current), store.current.floatx};
  }
  return copy;
}

std::int64_t detail::memory_limit_of(const DeviceState& device) {
  const Settings current = settings();
  const bool has_share = current.memory_fraction < 1 && !device.is_host();
  if (current.memory_limit == 0 && !has_share) return 0;
  // Work on the CPU does not open a GPU just to learn that the limit is for that.
  if (device.is_host() && current.device != "cpu" && current.device != "auto") return 0;
  if (&default_device().state() != &device) return 0;
  if (!has_share) return current.memory_limit;
  const std::int64_t total = device.usage().total_bytes;
  if (total <= 0)
    fail("memory_fraction needs the size of ", device.name(), ", which it does not tell; use memory_limit");
  const auto share = static_cast<std::int64_t>(std::max(1.0, current.memory_fraction * static_cast<double>(total)));
  return current.memory_limit > 0 ? std::min(share, current.memory_limit) : share;
}

}  // namespace oribi
