#pragma once

#include "oribi/tensor.hpp"

namespace oribi::detail {

/// The leaky ReLU of floats.
Tensor with_negative_slope(const Tensor& x, double slope);

}  // namespace oribi::detail
