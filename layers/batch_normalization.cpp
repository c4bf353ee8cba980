#include "oribi/layers/batch_normalization.hpp"

#include <numeric>

#include "fields.hpp"
#include "shared_options.hpp"

namespace oribi {
namespace {

detail::Fields batch_normalization_fields(BatchNormalizationOptions& o) {
  return {{"axis", o.axis},
          {"momentum", o.momentum},
          {"epsilon", o.epsilon},
          {"center", o.center},
          {"scale", o.scale},
          {"beta_initializer", o.beta_initializer},
          {"gamma_initializer", o.gamma_initializer},
          {"moving_mean_initializer", o.moving_mean_initializer},
          {"moving_variance_initializer", o.moving_variance_initializer},
          {"beta_regularizer", o.beta_regularizer},
          {"gamma_regularizer", o.gamma_regularizer}};
}

}  // namespace

BatchNormalization::BatchNormalization(BatchNormalizationOptions options)
    : BuiltinLayer("BatchNormalization", options), options_(std::move(options)) {
  detail::checked_fraction("BatchNormalization: momentum", options_.momentum);
  detail::checked_not_negative("BatchNormalization: epsilon", options_.epsilon);
}

BatchNormalization BatchNormalization::from_config(const Config& config) {
  return BatchNormalization(detail::read_options(config, batch_normalization_fields));
}

Config BatchNormalization::config() const {
  return detail::with_options(Config::object(), options_, batch_normalization_fields);
}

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

Tensor BatchNormalization::normalize_last_axis(const Tensor& x, bool training) const {
  if (!training || !trainable()) return batch_norm(x, moving_mean_, moving_variance_, gamma_, beta_, options_.epsilon);
  const BatchNormResult result = batch_norm_training(x, gamma_, beta_, options_.epsilon);
  update_moving_average(moving_mean_, result.mean, options_.momentum);
  update_moving_average(moving_variance_, result.variance, options_.momentum);
  return result.output;
}

Tensor BatchNormalization::call(const Tensor& x, bool training) {
  const int axis = detail::sample_axes(options_.axis, x.shape()).front();
  if (axis == x.rank() - 1) return normalize_last_axis(x, training);
  std::vector<int> swapped(x.rank());
  std::iota(swapped.begin(), swapped.end(), 0);
  std::swap(swapped[axis], swapped.back());
  return transpose(normalize_last_axis(transpose(x, swapped), training), swapped);
}

}  // namespace oribi
