#include "oribi/detail/printable.hpp"

#include <algorithm>
#include <bit>

#include "oribi/detail/utf8.hpp"

namespace oribi::detail {
namespace {

/// Unicode's controls, its line and paragraph separators, and the characters with the property Bidi_Control.
bool steers_terminal(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || code == 0x61C || code == 0x200E || code == 0x200F ||
         (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

/// Of one well-formed character, or of a stray byte.
char32_t code_of(std::string_view character) {
  const auto lead = static_cast<unsigned char>(character.front());
  char32_t code = character.size() == 1 ? lead : lead & (0x7FU >> character.size());
  for (const char byte : character.substr(1)) code = (code << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
  return code;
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
    std::string_view character = raw.substr(0, std::max(std::countl_one(static_cast<unsigned char>(raw.front())), 1));
    const bool is_stray = !is_utf8(character);
    if (is_stray) character = raw.substr(0, 1);
    const char32_t code = code_of(character);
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
