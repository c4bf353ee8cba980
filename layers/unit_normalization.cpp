#include "oribi/layers.hpp"
#include "shared_steps.hpp"

namespace oribi {

Tensor UnitNormalization::call(const Tensor& x, bool /*training*/) {
  const Tensor values = detail::floating(x);
  return values / sqrt(maximum(sum(square(values), detail::sample_axes(options_.axis, x.shape()), true), 1e-24));
}

}  // namespace oribi
