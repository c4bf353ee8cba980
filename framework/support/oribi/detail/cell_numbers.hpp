// Numbers as spreadsheets show them.
#pragma once

#include <optional>
#include <string_view>

namespace oribi::detail {

/// The value of a trimmed cell, given the decimal mark '.' or ','. It may have thousands marks, a currency sign, "%",
/// or brackets for a minus, or be TRUE or FALSE.
std::optional<double> cell_number(std::string_view cell, char decimal);

}  // namespace oribi::detail
