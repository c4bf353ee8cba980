#include <numeric>

#include "oribi/layers.hpp"
#include "shared_steps.hpp"

namespace oribi {

void BatchNormalization::build(const Shape& input_shape) {
  const Shape channels = detail::lengths_of(detail::sample_axes(options_.axis, input_shape), input_shape);
  if (options_.scale)
    gamma_ = add_weight("gamma", channels, {options_.gamma_initializer, true, options_.gamma_regularizer});
  if (options_.center)
    beta_ = add_weight("beta", channels, {options_.beta_initializer, true, options_.beta_regularizer});
  moving_mean_ = add_weight("moving_mean", channels, {options_.moving_mean_initializer, false});
  moving_variance_ = add_weight("moving_variance", channels, {options_.moving_variance_initializer, false});
  if (!options_.scale) gamma_ = ones(channels, moving_mean_.dtype(), moving_mean_.device());
  if (!options_.center) beta_ = zeros(channels, moving_mean_.dtype(), moving_mean_.device());
}

Tensor BatchNormalization::call(const Tensor& x, bool training) {
  const auto normalize_last_axis = [&](const Tensor& values) {
    if (!training || !trainable())
      return batch_norm(values, moving_mean_, moving_variance_, gamma_, beta_, options_.epsilon);
    const BatchNormResult result = batch_norm_training(values, gamma_, beta_, options_.epsilon);
    update_moving_average(moving_mean_, result.mean, options_.momentum);
    update_moving_average(moving_variance_, result.variance, options_.momentum);
    return result.output;
  };
  const int axis = detail::sample_axes(options_.axis, x.shape()).front();
  if (axis == x.rank() - 1) return normalize_last_axis(x);
  std::vector<int> swapped(x.rank());
  std::iota(swapped.begin(), swapped.end(), 0);
  std::swap(swapped[axis], swapped.back());
  return transpose(normalize_last_axis(transpose(x, swapped)), swapped);
}

}  // namespace oribi
