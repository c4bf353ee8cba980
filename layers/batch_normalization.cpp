#include "oribi/layers/batch_normalization.hpp"

#include <numeric>

#include "oribi/detail/checks.hpp"
#include "oribi/nn.hpp"
#include "oribi/ops.hpp"

namespace oribi {

BatchNormalization::BatchNormalization(BatchNormalizationOptions options)
    : BuiltinLayer("BatchNormalization", options), options_(std::move(options)) {
  detail::checked_fraction("BatchNormalization: momentum", options_.momentum);
  detail::checked_not_negative("BatchNormalization: epsilon", options_.epsilon);
}

BatchNormalization BatchNormalization::from_config(const Config& config) {
  const auto initializer = [&](const char* key) { return Initializer::from_config(config[key]); };
  return BatchNormalization({static_cast<int>(config["axis"].as_integer()), config["momentum"].as_number(),
                             config["epsilon"].as_number(), config["center"].as_bool(), config["scale"].as_bool(),
                             initializer("beta_initializer"), initializer("gamma_initializer"),
                             initializer("moving_mean_initializer"), initializer("moving_variance_initializer"),
                             Regularizer::from_config(config["beta_regularizer"]),
                             Regularizer::from_config(config["gamma_regularizer"])});
}

Config BatchNormalization::config() const {
  return {{"axis", options_.axis},
          {"momentum", options_.momentum},
          {"epsilon", options_.epsilon},
          {"center", options_.center},
          {"scale", options_.scale},
          {"beta_initializer", options_.beta_initializer.config()},
          {"gamma_initializer", options_.gamma_initializer.config()},
          {"moving_mean_initializer", options_.moving_mean_initializer.config()},
          {"moving_variance_initializer", options_.moving_variance_initializer.config()},
          {"beta_regularizer", options_.beta_regularizer.config()},
          {"gamma_regularizer", options_.gamma_regularizer.config()}};
}

void BatchNormalization::build(const Shape& input_shape) {
  const Shape channels{input_shape[options_.axis]};
  if (channels[0] == any_size) detail::fail("axis ", options_.axis, " of shape ", input_shape, " is the batch axis");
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
  const int axis = options_.axis < 0 ? options_.axis + x.rank() : options_.axis;
  if (axis == x.rank() - 1) return normalize_last_axis(x, training);
  if (axis < 1 || axis >= x.rank()) detail::fail("shape ", x.shape(), " has no channel axis ", options_.axis);
  std::vector<int> swapped(x.rank());
  std::iota(swapped.begin(), swapped.end(), 0);
  std::swap(swapped[axis], swapped.back());
  return transpose(normalize_last_axis(transpose(x, swapped), training), swapped);
}

}  // namespace oribi
