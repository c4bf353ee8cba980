#pragma once

#include <string>

#include "verdicts.hpp"

namespace oribi::detail {

/// The confusion matrix, and a table of the commonest confusions.
std::string confusion_html(const Verdicts& verdicts);

}  // namespace oribi::detail
