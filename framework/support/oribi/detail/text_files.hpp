// Text as editors and spreadsheets save it.
#pragma once

#include <string>
#include <string_view>

#include "oribi/export.h"

namespace oribi::detail {

struct DecodedText {
  std::string text;               ///< UTF-8, without a byte order mark, and with "\n" at the ends of lines.
  bool was_windows_1252 = false;  ///< That is a guess, which the user should be told of.
};

/// Reads UTF-8, UTF-16 with a byte order mark, and anything else as Windows-1252. Throws for binary data and for
/// damaged Unicode.
ORIBI_API DecodedText decode_text(std::string_view bytes);

}  // namespace oribi::detail
