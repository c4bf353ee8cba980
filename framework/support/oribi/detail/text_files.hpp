// Text as editors and spreadsheets save it.
#pragma once

#include <string>
#include <string_view>

#include "oribi/export.h"

namespace oribi::detail {

struct DecodedText {
  std::string text;               ///< UTF-8, without a byte order mark, and with "\n" at the ends of lines.
  bool was_windows_1252 = false;  ///< That is a guess, which the user should be told of.
  bool is_garbled = false;        ///< The guess gave no Western text, so only the ASCII in it can be trusted.
};

/// A byte order mark decides, then `encoding`, such as "shift_jis". Without either it reads UTF-8, and anything else as
/// Windows-1252. Throws for binary data, and for bytes that are not in the encoding.
ORIBI_API DecodedText decode_text(std::string_view bytes, const std::string& encoding = "");

/// For users' data, whose readers have the option `encoding`: it also throws if the text is garbled.
ORIBI_API DecodedText decode_data_text(std::string_view bytes, const std::string& encoding);

}  // namespace oribi::detail
