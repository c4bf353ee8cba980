// Users' text on its way to a terminal.
#pragma once

#include <string>
#include <string_view>

#include "oribi/export.h"

namespace oribi::detail {

/// With \xNN or \uNNNN for controls, for marks that reorder text and for bytes that are not UTF-8, so that a name
/// cannot add a line or a column, or steer a terminal. Doing it twice changes nothing.
ORIBI_API std::string printable(std::string_view name);
/// The same, but it keeps line ends.
ORIBI_API std::string printable_lines(std::string_view lines);
/// The same in JSON's own escapes, so that compact JSON keeps its meaning.
ORIBI_API std::string printable_json(std::string_view json);

}  // namespace oribi::detail
