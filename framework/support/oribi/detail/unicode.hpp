// What needs the tables of Unicode or of an encoding. They are Windows's own; elsewhere they are those of iconv, and
// of libunistring, which is loaded at the first call that needs it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "oribi/export.h"

namespace oribi::detail {

/// Well-formed UTF-8 in normal form C. Without the library it is the text itself, and a notice says so once.
ORIBI_API std::string nfc(std::string_view text);
/// The same, with its case folded.
std::string nfc_folded(std::string_view text);

/// Well-formed UTF-8 in normal form KC, with its case folded. Throws without the library.
ORIBI_API std::string nfkc_folded(std::string_view text);

struct ConvertedText {
  std::string utf8;      ///< As far as the first fault, or the start of its line.
  bool is_whole = true;  ///< There is none.
};

/// `encoding` is in lower case, such as "cp1252" or "utf-16le". Nothing if the system does not know it.
std::optional<ConvertedText> to_utf8(std::string_view bytes, const std::string& encoding);

}  // namespace oribi::detail
