#pragma once

#include "lowering/lowering.hpp"

namespace oribi::cuda {

/// For both ops.
void lower_all_reduce(Lowering& lowering, const Node& node);

}  // namespace oribi::cuda
