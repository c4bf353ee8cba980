#pragma once

#include <cstdint>

#include "kernels/kernels.hpp"

namespace oribi::cuda {

/// How many partial sums a filter gradient is cut into, by shape alone.
std::int64_t float64_filter_parts(const Operand& dy, const Operand& dkernel);

/// The filter gradient needs `op.scratch` for those parts.
OpLauncher launch_float64_conv, launch_float64_conv_grad_input, launch_float64_conv_grad_filter;

}  // namespace oribi::cuda
