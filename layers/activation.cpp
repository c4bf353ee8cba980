#include "oribi/layers/activation.hpp"

#include "fields.hpp"
#include "oribi/autograd.hpp"
#include "oribi/detail/activations.hpp"
#include "shared_options.hpp"

namespace oribi {
namespace {

detail::Fields relu_fields(ReLUOptions& o) {
  return {{"max_value", o.max_value}, {"negative_slope", o.negative_slope}, {"threshold", o.threshold}};
}

detail::Fields prelu_fields(PReLUOptions& o) {
  return {{"alpha_initializer", o.alpha_initializer},
          {"alpha_regularizer", o.alpha_regularizer},
          {"shared_axes", o.shared_axes}};
}

Shape slopes_shape(Shape input_shape, const Axes& shared) {
  for (const int axis : detail::sample_axes(shared, input_shape)) input_shape[axis] = 1;
  return input_shape.erase(0);
}

}  // namespace

Activation::Activation(std::string activation, const LayerOptions& options)
    : BuiltinLayer("Activation", options), activation_(std::move(activation)) {
  detail::check_activation(activation_);
}

Activation Activation::from_config(const Config& config) {
  return Activation(config["activation"].is_null() ? "linear" : config["activation"].as_string());
}

Config Activation::config() const { return {{"activation", activation_}}; }

Tensor Activation::call(const Tensor& x, bool /*training*/) { return activate(x, activation_); }

ReLU::ReLU(ReLUOptions options) : BuiltinLayer("ReLU", options), options_(std::move(options)) {
  detail::checked_not_negative("ReLU: max_value", options_.max_value.value_or(0));
  detail::checked_not_negative("ReLU: negative_slope", options_.negative_slope);
  detail::checked_not_negative("ReLU: threshold", options_.threshold);
}

ReLU ReLU::from_config(const Config& config) { return ReLU(detail::read_options(config, relu_fields)); }

Config ReLU::config() const { return detail::with_options(Config::object(), options_, relu_fields); }

Tensor ReLU::call(const Tensor& x, bool /*training*/) {
  const std::optional<double>& highest = options_.max_value;
  const double slope = options_.negative_slope;
  const double threshold = options_.threshold;
  const Tensor values = detail::floating(x);
  if (slope != 0 && threshold == 0 && !highest) return detail::with_negative_slope(values, slope);
  Tensor above;
  if (threshold == 0 && highest == 6) {
    above = activate(values, "relu6");
  } else {
    above = threshold == 0 ? relu(values) : where(less_equal(values, threshold), 0, values);
    if (highest) above = clip(above, 0, *highest);
  }
  return slope == 0 ? above : above - relu(threshold - values) * slope;
}

LeakyReLU::LeakyReLU(double negative_slope, const LayerOptions& options)
    : BuiltinLayer("LeakyReLU", options),
      negative_slope_(detail::checked_not_negative("LeakyReLU: negative_slope", negative_slope)) {}

LeakyReLU LeakyReLU::from_config(const Config& config) {
  return LeakyReLU(detail::read_argument(config, "negative_slope", 0.3));
}

Config LeakyReLU::config() const { return {{"negative_slope", negative_slope_}}; }

Tensor LeakyReLU::call(const Tensor& x, bool /*training*/) {
  return detail::with_negative_slope(detail::floating(x), negative_slope_);
}

ELU::ELU(double alpha, const LayerOptions& options)
    : BuiltinLayer("ELU", options), alpha_(detail::checked_finite("ELU: alpha", alpha)) {}

ELU ELU::from_config(const Config& config) { return ELU(detail::read_argument(config, "alpha", 1.0)); }

Config ELU::config() const { return {{"alpha", alpha_}}; }

Tensor ELU::call(const Tensor& x, bool /*training*/) {
  const Tensor plain = activate(x, "elu");
  return alpha_ == 1 ? plain : detail::with_negative_slope(plain, alpha_);
}

PReLU::PReLU(PReLUOptions options) : BuiltinLayer("PReLU", options), options_(std::move(options)) {}

PReLU PReLU::from_config(const Config& config) { return PReLU(detail::read_options(config, prelu_fields)); }

Config PReLU::config() const { return detail::with_options(Config::object(), options_, prelu_fields); }

void PReLU::build(const Shape& input_shape) {
  alpha_ = add_weight("alpha", slopes_shape(input_shape, options_.shared_axes),
                      {options_.alpha_initializer, true, options_.alpha_regularizer});
}

Tensor PReLU::call(const Tensor& x, bool /*training*/) {
  detail::check_built_for(alpha_.shape(), slopes_shape(x.shape(), options_.shared_axes), x.shape());
  const Tensor values = detail::floating(x);
  return relu(values) - relu(-values) * alpha_;
}

Softmax::Softmax(Axes axis, const LayerOptions& options) : BuiltinLayer("Softmax", options), axis_(std::move(axis)) {
  if (!axis_.list() || axis_.list()->empty()) detail::fail("Softmax: needs at least one axis");
}

Softmax Softmax::from_config(const Config& config) { return Softmax(detail::read_argument(config, "axis", Axes(-1))); }

Config Softmax::config() const {
  const Config axes = detail::value_config(axis_);
  return {{"axis", axes.items().size() == 1 ? axes.items()[0] : axes}};
}

Tensor Softmax::call(const Tensor& x, bool /*training*/) {
  const std::vector<int> axes = detail::sample_axes(axis_, x.shape());
  if (axes.front() == x.rank() - 1) return softmax(x);
  const Tensor values = detail::floating(x);
  const Tensor powers = exp(values - max(stop_gradient(values), axes, true));
  return powers / sum(powers, axes, true);
}

}  // namespace oribi
