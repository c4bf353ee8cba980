#include "oribi/detail/utf8.hpp"

#include <algorithm>

namespace oribi::detail {
namespace {

/// The length of the character that `bytes` start with, or 0. Overlong forms and surrogates are none.
std::size_t utf8_character_length(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes.front());
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = 2 + static_cast<std::size_t>(lead >= 0xE0) + static_cast<std::size_t>(lead >= 0xF0);
  if (bytes.size() < length || !std::ranges::all_of(bytes.substr(1, length - 1), is_utf8_continuation)) return 0;
  const auto second = static_cast<unsigned char>(bytes[1]);
  const bool is_overlong = (lead == 0xE0 && second < 0xA0) || (lead == 0xF0 && second < 0x90);
  const bool is_no_character = (lead == 0xED && second >= 0xA0) || (lead == 0xF4 && second >= 0x90);
  return is_overlong || is_no_character ? 0 : length;
}

}  // namespace

std::size_t utf8_prefix_length(std::string_view bytes) {
  std::size_t valid = 0;
  while (valid < bytes.size()) {
    const bool is_ascii = static_cast<unsigned char>(bytes[valid]) < 0x80;
    const std::size_t length = is_ascii ? 1 : utf8_character_length(bytes.substr(valid));
    if (length == 0) break;
    valid += length;
  }
  return valid;
}

std::string_view first_character(std::string_view text) {
  return text.substr(0, std::max<std::size_t>(1, utf8_character_length(text)));
}

std::string_view last_character(std::string_view text) {
  std::size_t start = text.size() - 1;
  while (start > 0 && text.size() - start < 4 && is_utf8_continuation(text[start])) --start;
  return text.substr(start + utf8_character_length(text.substr(start)) == text.size() ? start : text.size() - 1);
}

char32_t first_code_point(std::string_view text) {
  const std::size_t length = utf8_character_length(text);
  if (length == 0) return 0xFFFD;
  char32_t code = static_cast<unsigned char>(text.front()) & (length == 1 ? 0x7FU : 0x7FU >> length);
  for (const unsigned char byte : text.substr(1, length - 1)) code = (code << 6U) | (byte & 0x3FU);
  return code;
}

std::string ascii_lower(std::string text) {
  for (char& c : text) c = ascii_lower(c);
  return text;
}

std::string excerpt(std::string_view text, std::size_t characters) {
  std::string shown;
  for (; !text.empty() && characters > 0; --characters) {
    const std::size_t length = utf8_character_length(text);
    if (length == 0) break;
    const auto lead = static_cast<unsigned char>(text.front());
    const bool is_control = lead < ' ' || lead == 0x7F || (lead == 0xC2 && static_cast<unsigned char>(text[1]) < 0xA0);
    shown += is_control ? " " : text.substr(0, length);
    text.remove_prefix(length);
  }
  return text.empty() ? shown : shown + "...";
}

}  // namespace oribi::detail
