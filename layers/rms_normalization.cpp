#include "oribi/layers.hpp"
#include "shared_steps.hpp"

namespace oribi {

void RMSNormalization::build(const Shape& input_shape) {
  scale_ =
      add_weight("scale", detail::lengths_of(detail::sample_axes(options_.axis, input_shape), input_shape), {"ones"});
}

Tensor RMSNormalization::call(const Tensor& x, bool /*training*/) {
  const std::vector<int> axes = detail::sample_axes(options_.axis, x.shape());
  // Keras lays the scale along the last axes, whichever it was made for.
  if (axes.front() + std::ssize(axes) != x.rank()) detail::fail("axis must name the last axes of shape ", x.shape());
  const Tensor values = detail::floating(x);
  return values / sqrt(mean(square(values), axes, true) + options_.epsilon) *
         detail::spread_over(scale_, axes, x.shape());
}

}  // namespace oribi
