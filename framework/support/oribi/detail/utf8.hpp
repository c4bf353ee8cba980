// Checking and quoting users' text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "oribi/export.h"

namespace oribi::detail {

inline bool is_utf8_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

/// How many of the first bytes are well-formed UTF-8.
ORIBI_API std::size_t utf8_prefix_length(std::string_view bytes);
inline bool is_utf8(std::string_view bytes) { return utf8_prefix_length(bytes) == bytes.size(); }

/// The bytes of a character of `text`, which is not empty. A bad byte counts as one, and as U+FFFD.
ORIBI_API std::string_view first_character(std::string_view text);
ORIBI_API std::string_view last_character(std::string_view text);
ORIBI_API char32_t first_code_point(std::string_view text);

/// The same in every locale.
inline char ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
ORIBI_API std::string ascii_lower(std::string text);

/// The start of `text` on one line, with spaces for control characters, and "..." if there is more or a bad byte.
ORIBI_API std::string excerpt(std::string_view text, std::size_t characters = 40);

}  // namespace oribi::detail
