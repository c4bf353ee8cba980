#include "oribi/settings.hpp"

#include "calls.hpp"
#include "json.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/settings_text.hpp"
#include "oribi/device.hpp"
#include "oribi/doctor.hpp"
#include "oribi/random.hpp"

namespace oribi::c_api {
namespace {

const TextStore& lasting_texts() {
  return detail::lasting([] { return TextStore(); });
}

Config settings_config() {
  const Settings now = settings();
  return {{"device", now.device},
          {"cudnn", now.cudnn},
          {"precision", now.precision},
          {"floatx", to_string(now.floatx)},
          {"deterministic", now.deterministic},
          {"deterministic_backward_filter", now.deterministic_backward_filter},
          {"deterministic_backward_data", now.deterministic_backward_data},
          {"threads", now.threads},
          {"memory_limit", now.memory_limit},
          {"memory_fraction", now.memory_fraction}};
}

}  // namespace
}  // namespace oribi::c_api

using namespace oribi::c_api;

const char* oribi_version() {
  const char* version = "";
  guarded(__func__, [&] { version = lasting_texts().keep(oribi::version()); });
  return version;
}

oribi_status oribi_set_setting(const char* name, const char* value) {
  return guarded(__func__, [&] {
    oribi::configure(oribi::detail::parse_setting(required_text(name, "name"), required_text(value, "value")));
  });
}

oribi_status oribi_get_setting(const char* name, const char** value) {
  return guarded(__func__, [&] {
    check_not_null(value, "value");
    *value = lasting_texts().keep(oribi::detail::setting_text(required_text(name, "name")));
  });
}

oribi_status oribi_configure(const char* settings_json) {
  return guarded(__func__, [&] {
    const oribi::Config given = parse_object(settings_json, "settings_json");
    std::vector<oribi::SettingChanges> changes;
    for (const auto& [name, value] : given.members()) {
      if (value.is_null()) continue;
      changes.push_back(oribi::detail::parse_setting(name, value.is_string() ? value.as_string() : value.to_json()));
      // The one fault that parsing does not find.
      if (const auto& device = changes.back().device; device && *device != "auto")
        static_cast<void>(oribi::Device(*device));
    }
    for (const oribi::SettingChanges& change : changes) oribi::configure(change);
  });
}

oribi_status oribi_ignore_user_settings() { return guarded(__func__, oribi::ignore_user_settings); }

oribi_status oribi_list_settings(const char** json) {
  return guarded(__func__, [&] {
    check_not_null(json, "json");
    *json = lasting_texts().keep(settings_config().to_json());
  });
}

oribi_status oribi_list_devices(const char** json) {
  return guarded(__func__, [&] {
    check_not_null(json, "json");
    std::vector<oribi::Config> devices;
    for (const oribi::DeviceInfo& device : oribi::list_devices()) {
      devices.push_back({{"name", device.name},
                         {"hardware", device.hardware},
                         {"memory_bytes", device.memory_bytes},
                         {"compute_capability", device.compute_capability}});
    }
    *json = lasting_texts().keep(oribi::Config::array(devices).to_json());
  });
}

oribi_status oribi_doctor(const char* options_json, const char** json) {
  return guarded(__func__, [&] {
    check_not_null(json, "json");
    oribi::DoctorOptions o;
    read_keys("doctor", parse_object(options_json, "options_json"),
              {{"require", o.require}, {"bench", o.bench}, {"timeout", o.timeout}});
    const oribi::DoctorReport report = oribi::doctor(o);
    *json = lasting_texts().keep(oribi::Config::parse(report.to_json()).with("text", report.to_string()).to_json());
  });
}

oribi_status oribi_set_random_seed(uint64_t seed) {
  return guarded(__func__, [&] { oribi::set_random_seed(seed); });
}

oribi_status oribi_set_notice_handler(void (*handler)(void* user_data, const char* line), void* user_data) {
  return guarded(__func__, [&] {
    if (handler == nullptr) return oribi::set_notice_handler({});
    oribi::set_notice_handler([=](const std::string& line) { handler(user_data, line.c_str()); });
  });
}
