#include "oribi/detail/unicode.hpp"

#include "oribi/backend/shared_library.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/win32.hpp"

namespace oribi::detail {
namespace {

std::wstring in_normal_form(NORM_FORM form, const std::wstring& text) {
  static const auto normalize = [] {
    decltype(&NormalizeString) function = nullptr;
    backend::SharedLibrary({"normaliz.dll"}).bind("NormalizeString", function);
    return function;
  }();
  if (text.empty()) return text;
  const auto size = static_cast<int>(text.size());
  // A call that fails for want of room gives a better guess, negated.
  for (int room = normalize(form, text.data(), size, nullptr, 0); room > 0;) {
    std::wstring result(room, L'\0');
    const int length = normalize(form, text.data(), size, result.data(), room);
    if (length > 0) return result.substr(0, length);
    room = GetLastError() == ERROR_INSUFFICIENT_BUFFER ? -length : 0;
  }
  fail("cannot normalize a text: ", win32::reason(GetLastError()));
}

}  // namespace

std::string nfc(std::string_view text) { return win32::narrow(in_normal_form(NormalizationC, win32::wide(text))); }

}  // namespace oribi::detail
