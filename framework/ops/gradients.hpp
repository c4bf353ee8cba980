// The plain ops' gradients, written in other ops. So a gradient has a gradient too.
#pragma once

#include "apply.hpp"

namespace oribi::detail {

/// Null for an op that is flat, that takes no part in autograd, or whose function brings its gradient, as a composite's
/// does.
GradientRule gradient_rule(backend::Op op, const backend::Attributes& attributes);

/// `dy` where `y` is positive, else 0.
Tensor relu_gradient(const Tensor& dy, const Tensor& y);
/// Both of rank 2, or both of rank 3. At most one is transposed.
Tensor matrix_product(const Tensor& a, bool transpose_a, const Tensor& b, bool transpose_b);

}  // namespace oribi::detail
