#pragma once

#include "graph/recording.hpp"

namespace oribi::detail {

/// The rewrites that pay on every backend. Up to rounding, they leave results and state as they were.
void simplify(Recording& recording);

}  // namespace oribi::detail
