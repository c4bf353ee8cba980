#include "oribi/detail/text_files.hpp"

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <utility>

#include "oribi/detail/text.hpp"
#include "oribi/detail/unicode.hpp"
#include "oribi/detail/utf8.hpp"

namespace oribi::detail {
namespace {

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

std::int64_t line_after(std::string_view start) { return 1 + std::ranges::count(start, '\n'); }

/// Files that go by a standard's name mostly come from Windows, whose code page has more characters.
std::string system_encoding_name(const std::string& given) {
  std::string name = ascii_lower(given);
  std::ranges::replace(name, '_', '-');
  using Alias = std::pair<std::string_view, const char*>;
  for (const auto& [alias, meant] : {Alias{"shift-jis", "cp932"},
                                     {"sjis", "cp932"},
                                     {"gbk", "cp936"},
                                     {"gb2312", "cp936"},
                                     {"euc-kr", "cp949"},
                                     {"big5", "cp950"},
                                     {"tis-620", "cp874"},
                                     {"latin-1", "iso-8859-1"},
                                     {"latin1", "iso-8859-1"},
                                     {"utf8", "utf-8"},
                                     {"utf-8-sig", "utf-8"},
                                     {"utf-16", "utf-16le"},
                                     {"utf-16-le", "utf-16le"},
                                     {"utf-16-be", "utf-16be"}}) {
    if (name == alias) return meant;
  }
  return name.starts_with("windows-") ? name.replace(0, 8, "cp") : name;
}

std::string converted_whole(std::string_view bytes, const std::string& encoding) {
  const std::string name = system_encoding_name(encoding);
  std::optional<ConvertedText> converted;
  if (name == "utf-8") {
    const std::size_t valid = utf8_prefix_length(bytes);
    converted = {std::string(bytes.substr(0, valid)), valid == bytes.size()};
  } else if (name.find('/') == std::string::npos) {  // After one, iconv takes orders such as to drop bad bytes.
    converted = to_utf8(bytes, name);
  }
  if (!converted) fail("this system knows no encoding \"", excerpt(encoding), '"');
  if (!converted->is_whole) {
    fail("it is read as ", encoding, ", but line ", line_after(converted->utf8), " holds bytes that are not");
  }
  return std::move(converted->utf8);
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

/// Beyond ASCII, and no no-break space.
bool is_high_byte(unsigned char byte) { return byte >= 0x80 && byte != 0xA0; }

bool is_ascii_alphanumeric(char c) {
  return (c >= '0' && c <= '9') || (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z');
}

/// The bytes of a run of high ones, from `start` to `end`, that Western text would not have there.
std::string_view foreign_part(std::string_view bytes, std::size_t start, std::size_t end) {
  constexpr std::string_view never_before_letters =
      "\x83\x86\x87\x88\x89\x98\xA2\xA4\xA5\xA6\xA7\xA8\xAC\xAF\xB1\xB6\xB8";
  const bool letter_follows = end < bytes.size() && bytes[end] >= 'A';
  if (letter_follows && never_before_letters.find(bytes[end - 1]) != std::string_view::npos) {
    return bytes.substr(start, end + 1 - start);  // In Shift-JIS and Big5, a character's second byte may be ASCII.
  }
  const bool is_in_word = (start > 0 && is_ascii_alphanumeric(bytes[start - 1])) ||
                          (end < bytes.size() && is_ascii_alphanumeric(bytes[end]));
  return bytes.substr(start, end - start >= (is_in_word ? 4 : 2) ? end - start : 0);
}

/// Almost any bytes are valid Windows-1252. But Western languages scatter their accents among ASCII letters, while
/// other scripts make whole words of high bytes.
bool looks_western(std::string_view bytes) {
  std::bitset<256> kinds;
  std::size_t high = 0;
  std::size_t foreign = 0;
  std::size_t words = 0;
  bool has_signs = false;
  for (std::size_t start = 0, end = 0; start < bytes.size(); start = ++end) {
    while (end < bytes.size() && is_high_byte(bytes[end])) ++end;
    if (end == start) continue;
    const std::string_view part = foreign_part(bytes, start, end);
    high += end - start;
    foreign += part.size();
    words += part.empty() ? 0 : 1;
    for (const unsigned char byte : part) {
      kinds.set(byte);
      has_signs = has_signs || byte < 0xC0;
    }
  }
  return kinds.count() < 4 || 3 * foreign < high || (words == 1 && !has_signs);
}

DecodedText guessed_text(std::string_view bytes, std::string_view advice) {
  const std::size_t valid = utf8_prefix_length(bytes);
  if (valid == bytes.size()) return {std::string(bytes)};
  if (is_mostly_utf8(bytes)) {
    fail("it seems to be UTF-8, but line ", line_after(bytes.substr(0, valid)), " holds bytes that are not", advice);
  }
  const bool has_unassigned = bytes.find_first_of("\x81\x8D\x8F\x90\x9D") != std::string_view::npos;
  return {converted_whole(bytes, has_unassigned ? "iso-8859-1" : "cp1252"), true,
          has_unassigned || !looks_western(bytes)};
}

void check_no_zeros(std::string_view text) {
  if (text.find('\0') == std::string_view::npos) return;
  fail("it holds zero bytes, so it is not text, or is UTF-32 or UTF-16 without a byte order mark; save it as UTF-8");
}

std::string with_plain_line_ends(std::string text) {
  std::size_t kept = 0;
  std::size_t i = 0;
  while (text.compare(i, utf8_mark.size(), utf8_mark) == 0) i += utf8_mark.size();
  for (; i < text.size(); ++i) {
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

DecodedText decoded_with_advice(std::string_view bytes, const std::string& encoding, std::string_view advice) {
  std::string known = encoding;
  if (bytes.starts_with(utf8_mark)) known = "UTF-8";
  if (bytes.starts_with("\xFF\xFE")) known = "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) known = "UTF-16BE";
  if (known.empty()) check_no_zeros(bytes);
  DecodedText decoded = known.empty() ? guessed_text(bytes, advice) : DecodedText{converted_whole(bytes, known)};
  check_no_zeros(decoded.text);
  decoded.text = with_plain_line_ends(std::move(decoded.text));
  return decoded;
}

}  // namespace

DecodedText decode_text(std::string_view bytes, const std::string& encoding) {
  return decoded_with_advice(bytes, encoding, "");
}

DecodedText decode_data_text(std::string_view bytes, const std::string& encoding) {
  constexpr std::string_view advice =
      ": save it as UTF-8, or set encoding to its own, such as shift_jis, gbk or cp1251";
  DecodedText decoded = decoded_with_advice(bytes, encoding, advice);
  if (decoded.is_garbled) fail("it is not UTF-8, and does not look like Windows-1252", advice);
  return decoded;
}

}  // namespace oribi::detail
