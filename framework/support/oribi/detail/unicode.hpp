// What needs Unicode's tables. They are Windows's own, and elsewhere those of libunistring, which is loaded at the
// first call. Texts are well-formed UTF-8.
#pragma once

#include <string>
#include <string_view>

#include "oribi/export.h"

namespace oribi::detail {

/// Normal form C. Without the library it is the text itself, and a notice says so once.
ORIBI_API std::string nfc(std::string_view text);

}  // namespace oribi::detail
