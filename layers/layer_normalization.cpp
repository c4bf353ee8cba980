#include "oribi/layers/layer_normalization.hpp"

#include "fields.hpp"
#include "shared_options.hpp"

namespace oribi {
namespace {

detail::Fields layer_normalization_fields(LayerNormalizationOptions& o) {
  return {{"axis", o.axis},
          {"epsilon", o.epsilon},
          {"center", o.center},
          {"scale", o.scale},
          {"beta_initializer", o.beta_initializer},
          {"gamma_initializer", o.gamma_initializer},
          {"beta_regularizer", o.beta_regularizer},
          {"gamma_regularizer", o.gamma_regularizer}};
}

}  // namespace

LayerNormalization::LayerNormalization(LayerNormalizationOptions options)
    : BuiltinLayer("LayerNormalization", options), options_(std::move(options)) {
  detail::checked_not_negative("LayerNormalization: epsilon", options_.epsilon);
  if (!options_.axis.list() || options_.axis.list()->empty())
    detail::fail("LayerNormalization: needs at least one axis");
}

LayerNormalization LayerNormalization::from_config(const Config& config) {
  if (detail::read_argument(config, "rms_scaling", false))
    detail::fail("LayerNormalization: rms_scaling is not supported");
  return LayerNormalization(detail::read_options(config, layer_normalization_fields));
}

Config LayerNormalization::config() const {
  return detail::with_options(Config::object(), options_, layer_normalization_fields);
}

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
