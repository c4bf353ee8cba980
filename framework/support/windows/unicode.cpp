#include "oribi/detail/unicode.hpp"

#include <algorithm>
#include <charconv>
#include <map>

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

std::optional<UINT> code_page_named(const std::string& encoding) {
  const std::map<std::string, UINT> named{{"ascii", 20127},  {"euc-jp", 20932}, {"gb18030", 54936},
                                          {"koi8-r", 20866}, {"koi8-u", 21866}, {"macintosh", 10000}};
  if (named.contains(encoding)) return named.at(encoding);
  const bool is_iso = encoding.starts_with("iso-8859-");
  if (!is_iso && !encoding.starts_with("cp")) return std::nullopt;
  UINT number = 0;
  const char* const end = encoding.data() + encoding.size();
  if (std::from_chars(encoding.data() + (is_iso ? 9 : 2), end, number).ptr != end) return std::nullopt;
  if (is_iso) number += 28590;
  return IsValidCodePage(number) != 0 ? std::optional(number) : std::nullopt;
}

ConvertedText from_utf16(std::string_view bytes, bool is_big_endian) {
  std::wstring units(bytes.size() / 2, L'\0');
  for (std::size_t i = 0; i < units.size(); ++i) {
    const auto byte = [&](bool is_second) { return static_cast<unsigned char>(bytes[(2 * i) + (is_second ? 1 : 0)]); };
    units[i] = static_cast<wchar_t>((byte(!is_big_endian) << 8U) | byte(is_big_endian));
  }
  const std::string utf8 = win32::narrow(units);
  const std::wstring back = win32::wide(utf8);
  if (back == units) return {utf8, bytes.size() % 2 == 0};
  return {win32::narrow({units.begin(), std::ranges::mismatch(units, back).in1}), false};
}

std::string folded(std::string_view text, NORM_FORM form) {
  std::wstring lower = in_normal_form(form, win32::wide(text));
  const auto size = static_cast<int>(lower.size());
  LCMapStringEx(LOCALE_NAME_INVARIANT, LCMAP_LOWERCASE, lower.data(), size, lower.data(), size, nullptr, nullptr, 0);
  // Windows only lowers. These are the letters in common use that folding changes further.
  const std::map<wchar_t, std::wstring> further{
      {0xDF, L"ss"}, {0x1E9E, L"ss"}, {0x130, L"i\u0307"}, {0x3C2, L"\u03C3"}};
  std::wstring result;
  for (const wchar_t unit : lower) result += further.contains(unit) ? further.at(unit) : std::wstring(1, unit);
  return win32::narrow(result);
}

}  // namespace

std::string nfc(std::string_view text) { return win32::narrow(in_normal_form(NormalizationC, win32::wide(text))); }

std::string nfc_folded(std::string_view text) { return folded(text, NormalizationC); }
std::string nfkc_folded(std::string_view text) { return folded(text, NormalizationKC); }

std::optional<ConvertedText> to_utf8(std::string_view bytes, const std::string& encoding) {
  if (encoding == "utf-16le" || encoding == "utf-16be") return from_utf16(bytes, encoding == "utf-16be");
  const std::optional<UINT> page = code_page_named(encoding);
  if (!page) return std::nullopt;
  ConvertedText converted;
  // By line, since Windows does not tell where a fault is.
  while (!bytes.empty() && converted.is_whole) {
    const std::string_view line = bytes.substr(0, std::min(bytes.find('\n'), bytes.size()) + 1);
    std::wstring units(line.size(), L'\0');
    const auto size = static_cast<int>(line.size());
    units.resize(MultiByteToWideChar(*page, MB_ERR_INVALID_CHARS, line.data(), size, units.data(), size));
    converted.utf8 += win32::narrow(units);
    converted.is_whole = !units.empty();
    bytes.remove_prefix(line.size());
  }
  return converted;
}

}  // namespace oribi::detail
