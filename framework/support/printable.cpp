#include "oribi/detail/printable.hpp"

#include "oribi/detail/utf8.hpp"

namespace oribi::detail {
namespace {

/// Unicode's controls, its line and paragraph separators, and the characters with the property Bidi_Control.
bool steers_terminal(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || code == 0x61C || code == 0x200E || code == 0x200F ||
         (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

std::string escape_for(char32_t code, bool in_json) {
  const bool is_short = code < 0x100 && !in_json;
  std::string escape = is_short ? "\\x" : "\\u";
  for (unsigned digits = is_short ? 2 : 4; digits-- > 0;) escape += "0123456789abcdef"[(code >> (4 * digits)) & 15U];
  return escape;
}

std::string with_escapes(std::string_view raw, bool keeps_line_ends, bool in_json) {
  std::string shown;
  while (!raw.empty()) {
    const std::string_view character = first_character(raw);
    const bool is_stray = !is_utf8(character);
    const char32_t code = is_stray ? static_cast<unsigned char>(raw.front()) : first_code_point(character);
    const bool is_kept = !is_stray && (!steers_terminal(code) || (keeps_line_ends && code == '\n'));
    shown += is_kept ? std::string(character) : escape_for(code, in_json);
    raw.remove_prefix(character.size());
  }
  return shown;
}

}  // namespace

std::string printable(std::string_view name) { return with_escapes(name, false, false); }
std::string printable_lines(std::string_view lines) { return with_escapes(lines, true, false); }
std::string printable_json(std::string_view json) { return with_escapes(json, false, true); }

}  // namespace oribi::detail
