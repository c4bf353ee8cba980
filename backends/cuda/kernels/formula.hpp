#pragma once

#include "formulas/formula.hpp"
#include "runtime.hpp"

namespace oribi::cuda {

/// Its float operands may be bfloat16.
void launch_formula(const Formula& formula, const Launch& launch);

}  // namespace oribi::cuda
