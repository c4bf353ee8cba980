#include "oribi/settings.hpp"

#include "calls.hpp"
#include "oribi/detail/settings_text.hpp"
#include "oribi/random.hpp"

namespace oribi::c_api {
namespace {

const TextStore& lasting_texts() {
  static const auto& texts = *new TextStore;  // Never destroyed, so that they can be read during exit.
  return texts;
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

oribi_status oribi_set_random_seed(uint64_t seed) {
  return guarded(__func__, [&] { oribi::set_random_seed(seed); });
}

oribi_status oribi_set_notice_handler(void (*handler)(void* user_data, const char* line), void* user_data) {
  return guarded(__func__, [&] {
    if (handler == nullptr) return oribi::set_notice_handler({});
    oribi::set_notice_handler([=](const std::string& line) { handler(user_data, line.c_str()); });
  });
}
