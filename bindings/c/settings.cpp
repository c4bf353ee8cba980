#include "oribi/settings.hpp"

#include <charconv>
#include <map>

#include "calls.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/random.hpp"

namespace oribi::c_api {
namespace {

const TextStore& lasting_texts() {
  static const auto& texts = *new TextStore;  // Never destroyed, so that they can be read during exit.
  return texts;
}

template <class Number>
Number parse_whole_number(const std::string& name, const std::string& value) {
  Number number = 0;
  const char* end = value.data() + value.size();
  const auto [stop, error] = std::from_chars(value.data(), end, number);
  if (error != std::errc() || stop != end) detail::fail(name, " must be a whole number, not '", value, "'");
  return number;
}

std::map<std::string, std::string> settings_as_text() {
  const Settings now = settings();
  const auto truth = [](bool value) { return value ? "true" : "false"; };
  return {{"device", now.device},
          {"cudnn", now.cudnn},
          {"precision", now.precision},
          {"floatx", to_string(now.floatx)},
          {"deterministic", truth(now.deterministic)},
          {"deterministic_backward_filter", truth(now.deterministic_backward_filter)},
          {"deterministic_backward_data", truth(now.deterministic_backward_data)},
          {"threads", detail::text(now.threads)},
          {"memory_limit", detail::text(now.memory_limit)}};
}

SettingChanges setting_change(const std::string& name, const std::string& value) {
  detail::choose("setting", name, settings_as_text());
  const auto is_first_of = [&](const char* first, const char* second) {
    detail::check_choice("value of " + name, value, {first, second});
    return value == first;
  };
  if (name == "device") return {.device = value};
  if (name == "cudnn") return {.cudnn = value};
  if (name == "precision") return {.precision = value};
  if (name == "floatx") return {.floatx = is_first_of("float32", "float64") ? DType::float32 : DType::float64};
  if (name == "threads") return {.threads = parse_whole_number<int>(name, value)};
  if (name == "memory_limit") return {.memory_limit = parse_whole_number<std::int64_t>(name, value)};
  const bool is_on = is_first_of("true", "false");
  if (name == "deterministic_backward_filter") return {.deterministic_backward_filter = is_on};
  if (name == "deterministic_backward_data") return {.deterministic_backward_data = is_on};
  return {.deterministic = is_on};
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
  return guarded(__func__,
                 [&] { oribi::configure(setting_change(required_text(name, "name"), required_text(value, "value"))); });
}

oribi_status oribi_get_setting(const char* name, const char** value) {
  return guarded(__func__, [&] {
    check_not_null(value, "value");
    *value = lasting_texts().keep(oribi::detail::choose("setting", required_text(name, "name"), settings_as_text()));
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
