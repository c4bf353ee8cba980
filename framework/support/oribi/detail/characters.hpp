// Kinds of characters. Saved models cut their texts by these, so they do not follow the system's version of Unicode.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <utility>

namespace oribi::detail {

inline constexpr char32_t zero_width_space = 0x200B;

/// The ranges include their ends.
inline bool is_in_ranges(char32_t c, std::initializer_list<std::pair<char32_t, char32_t>> ranges) {
  return std::ranges::any_of(ranges, [c](const auto& range) { return c >= range.first && c <= range.second; });
}

/// Unicode's White_Space.
inline bool is_white_space(char32_t c) {
  if (c < 0x80) return c == ' ' || (c >= '\t' && c <= '\r');
  return c == 0x85 || c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || c == 0x2028 || c == 0x2029 ||
         c == 0x202F || c == 0x205F || c == 0x3000;
}

/// What copying leaves in a text unseen: a byte order mark, soft hyphen, word joiner or mark of direction.
inline bool is_invisible(char32_t c) {
  return c == 0xFEFF || c == 0xAD || c == 0x2060 || c == 0x200E || c == 0x200F || (c >= 0x202A && c <= 0x202E);
}

/// With ASCII's symbols, as in Keras.
inline bool is_punctuation(char32_t c) {
  if (c < 0x80) {
    return (c >= '!' && c <= '/') || (c >= ':' && c <= '@') || (c >= '[' && c <= '`') || (c >= '{' && c <= '~');
  }
  return c == 0xA1 || c == 0xAB || c == 0xB7 || c == 0xBB || c == 0xBF ||                     // Latin
         c == 0x60C || c == 0x61B || c == 0x61F || c == 0x6D4 || c == 0x964 || c == 0x965 ||  // Arabic, Indic
         is_in_ranges(c, {{0x2010, 0x2027}, {0x2030, 0x205E}}) ||                             // General
         is_in_ranges(c, {{0x3001, 0x3003}, {0x3008, 0x3011}, {0x3014, 0x301F}, {0x30FB, 0x30FB}});
}

/// Of a script that puts no spaces between its words.
inline bool is_unspaced(char32_t c) {
  return c >= 0xE00 && is_in_ranges(c, {{0xE00, 0x109F},       // Thai, Lao, Tibetan, Myanmar
                                        {0x1780, 0x17FF},      // Khmer
                                        {0x3005, 0x312F},      // Kana, Bopomofo
                                        {0x3400, 0xA4CF},      // Han, Yi
                                        {0xF900, 0xFAFF},      // Han
                                        {0xFF66, 0xFF9F},      // Narrow kana
                                        {0x20000, 0x3FFFF}});  // Han
}

inline bool is_emoji(char32_t c) { return (c >= 0x2600 && c <= 0x27BF) || (c >= 0x1F000 && c <= 0x1FAFF); }

}  // namespace oribi::detail
