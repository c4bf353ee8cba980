#include "oribi/layers.hpp"
#include "shared_steps.hpp"

namespace oribi {

void LayerNormalization::build(const Shape& input_shape) {
  const Shape shape = detail::lengths_of(detail::sample_axes(options_.axis, input_shape), input_shape);
  if (options_.scale)
    gamma_ = add_weight("gamma", shape, {options_.gamma_initializer, true, options_.gamma_regularizer});
  if (options_.center) beta_ = add_weight("beta", shape, {options_.beta_initializer, true, options_.beta_regularizer});
}

Tensor LayerNormalization::call(const Tensor& x, bool /*training*/) {
  const std::vector<int> axes = detail::sample_axes(options_.axis, x.shape());
  const Tensor centered = x - mean(x, axes, true);
  Tensor result = centered / sqrt(mean(square(centered), axes, true) + options_.epsilon);
  if (options_.scale) result = result * detail::spread_over(gamma_, axes, x.shape());
  return options_.center ? result + detail::spread_over(beta_, axes, x.shape()) : result;
}

}  // namespace oribi
