#include "oribi/detail/text_files.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "oribi/detail/text.hpp"
#include "oribi/detail/utf8.hpp"

namespace oribi::detail {
namespace {

void append_code_point(std::string& out, std::uint32_t code) {
  constexpr std::array<std::uint32_t, 3> limits{0x80, 0x800, 0x10000};
  constexpr std::array<std::uint32_t, 4> lead_bits{0, 0xC0, 0xE0, 0xF0};
  auto more = std::ranges::upper_bound(limits, code) - limits.begin();
  out += static_cast<char>(lead_bits[more] | (code >> (6 * more)));
  while (more-- > 0) out += static_cast<char>(0x80U | ((code >> (6 * more)) & 0x3FU));
}

std::int64_t line_after(std::string_view start) { return 1 + std::ranges::count(start, '\n'); }

std::string from_utf16(std::string_view bytes, bool is_big_endian) {
  std::string out;
  const auto next_unit = [&] {
    if (bytes.size() < 2) fail("it is UTF-16, and ends in the middle of a character");
    const std::uint32_t first = static_cast<unsigned char>(bytes[0]);
    const std::uint32_t second = static_cast<unsigned char>(bytes[1]);
    bytes.remove_prefix(2);
    return is_big_endian ? (first << 8U) | second : (second << 8U) | first;
  };
  while (!bytes.empty()) {
    std::uint32_t code = next_unit();
    if (code >= 0xD800 && code < 0xE000) {
      const std::uint32_t low = code < 0xDC00 ? next_unit() : 0;
      if (low < 0xDC00 || low >= 0xE000) fail("it is UTF-16, but line ", line_after(out), " holds half a character");
      code = 0x10000 + ((code - 0xD800) << 10U) + (low - 0xDC00);
    }
    append_code_point(out, code);
  }
  return out;
}

std::string from_windows_1252(std::string_view bytes) {
  // Of the bytes 0x80 to 0x9F. All others are their own code points.
  constexpr std::u16string_view codes =
      u"\x20AC\x81\x201A\x192\x201E\x2026\x2020\x2021\x2C6\x2030\x160\x2039\x152\x8D\x17D\x8F"
      u"\x90\x2018\x2019\x201C\x201D\x2022\x2013\x2014\x2DC\x2122\x161\x203A\x153\x9D\x17E\x178";
  std::string out;
  for (const unsigned char byte : bytes)
    append_code_point(out, byte >= 0x80 && byte < 0xA0 ? codes[byte - 0x80] : byte);
  return out;
}

/// Windows-1252 seldom happens to spell a character of UTF-8, so more of those than of bad bytes mean damage.
bool is_mostly_utf8(std::string_view bytes) {
  std::int64_t lead = 0;
  while (true) {
    const std::size_t valid = utf8_prefix_length(bytes);
    lead += std::ranges::count_if(bytes.substr(0, valid), [](unsigned char byte) { return byte >= 0xC0; });
    if (valid == bytes.size()) return lead >= 0;
    --lead;
    bytes.remove_prefix(valid + 1);
  }
}

std::string with_plain_line_ends(std::string text) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r') {
      text[kept++] = text[i];
    } else if (text[i + 1] != '\n') {
      text[kept++] = '\n';
    }
  }
  text.resize(kept);
  if (text.ends_with('\x1A')) text.pop_back();  // The end of a file, to DOS.
  return text;
}

}  // namespace

DecodedText decode_text(std::string_view bytes) {
  const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  const std::string converted = is_utf16 ? from_utf16(bytes, bytes[0] == '\xFE') : "";
  if (is_utf16) bytes = converted;
  if (bytes.find('\0') != std::string_view::npos) {
    fail("it holds zero bytes, so it is not text, or is UTF-32 or UTF-16 without a byte order mark; save it as UTF-8");
  }
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  const bool has_mark = bytes.starts_with(mark);
  while (bytes.starts_with(mark)) bytes.remove_prefix(mark.size());
  const std::size_t valid = utf8_prefix_length(bytes);
  if (valid == bytes.size()) return {with_plain_line_ends(std::string(bytes))};
  if (has_mark || is_mostly_utf8(bytes)) {
    fail("it is UTF-8, but line ", line_after(bytes.substr(0, valid)), " holds bytes that are not");
  }
  return {with_plain_line_ends(from_windows_1252(bytes)), true};
}

}  // namespace oribi::detail
