#pragma once

#include <string>

#include "oribi/history.hpp"

namespace oribi::detail {

/// A plot for each result and for the epoch time, and a table of the same numbers.
std::string curves_html(const History& history);

}  // namespace oribi::detail
