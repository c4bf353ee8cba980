#pragma once

#include <string>
#include <vector>

#include "oribi/export.h"

namespace oribi::detail {

/// Such as "; did you mean --epochs?", or "" if none of `names` is near.
ORIBI_API std::string suggestion(const std::string& misspelt, const std::vector<std::string>& names);

}  // namespace oribi::detail
