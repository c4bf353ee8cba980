// When two spellings are one name, of a class or a column.
#pragma once

#include <string>
#include <string_view>

#include "oribi/export.h"

namespace oribi::detail {

/// Equal for names that differ only in Unicode's normal form, the kind of their spaces, what is invisible at their
/// ends, or the spelling of a number: "1", "1.0", "+1" and "1e0". No digit is rounded. Case counts, and so do the
/// leading zeros of a code such as "01". It is for comparing: show and save the name itself.
ORIBI_API std::string name_key(std::string_view name);

/// Trimmed, in NFC, and with plain spaces: the same name to a reader.
ORIBI_API std::string plain_name(std::string_view name);

/// Without white space of any kind, or byte order marks, at its ends.
ORIBI_API std::string_view trimmed_name(std::string_view name);

}  // namespace oribi::detail
