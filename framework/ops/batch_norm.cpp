#include "batch_norm.hpp"

#include "apply.hpp"
#include "oribi/autograd.hpp"

namespace oribi {
namespace {

using backend::Attributes;
using backend::Op;
using detail::Backward;
using detail::spec_of;
using Parts = std::vector<Tensor>;

thread_local bool copying_statistics = false;

Parts scale_and_shift(const Parts& inputs, const Attributes& settings) {
  const Tensor scale = inputs[3] / sqrt(inputs[2] + settings.as<backend::BatchNorm>().epsilon);
  return {(inputs[0] - inputs[1]) * scale + inputs[4]};
}

Tensor by_channel(const Tensor& x) { return reshape(x, {-1, x.shape()[-1]}); }

/// From dy, x, the mean and the variance.
Parts scale_gradients(const Parts& given, const Attributes& settings) {
  const Tensor dy = by_channel(given[0]);
  const Tensor moment = sum(dy * (by_channel(given[1]) - given[2]), 0);
  return {moment / sqrt(given[3] + settings.as<backend::BatchNorm>().epsilon), sum(dy, 0)};
}

/// From those, gamma, and the two gradients above.
Parts input_gradient(const Parts& given, const Attributes& settings) {
  const auto [epsilon, batch_statistics] = settings.as<backend::BatchNorm>();
  const Tensor deviation = sqrt(given[3] + epsilon);
  if (batch_statistics == 0) return {given[0] * (given[4] / deviation)};
  const auto rows = static_cast<double>(by_channel(given[0]).shape()[0]);
  const Tensor trend = (given[1] - given[2]) * (given[5] / deviation / rows);
  return {(given[0] - given[6] / rows - trend) * (given[4] / deviation)};
}

Parts plain_batch_norm_gradient(const Backward& b, const Attributes& settings) {
  Parts given{b.dy, b.inputs[0], b.inputs[1], b.inputs[2], b.inputs[3]};
  if (settings.as<backend::BatchNorm>().batch_statistics != 0) {
    given[2] = mean(by_channel(given[1]), 0);
    given[3] = mean(square(by_channel(given[1]) - given[2]), 0);
  }
  const Parts scale = scale_gradients(given, settings);
  given.insert(given.end(), scale.begin(), scale.end());
  return {input_gradient(given, settings)[0], Tensor(), Tensor(), scale[0], scale[1]};
}

/// The fused gradients have none in turn, so a second derivative goes through plain ops.
Parts batch_norm_gradient(const Backward& b, Op /*op*/, const Attributes& settings) {
  if (detail::tapes_backward_pass()) return plain_batch_norm_gradient(b, settings);
  Parts operands{b.dy, b.inputs[0], b.inputs[1], b.inputs[2]};
  const Tensor& gamma = b.inputs[3];
  const Parts scale = detail::apply_all(
      {Op::batch_norm_grad_scale, operands, {spec_of(gamma), spec_of(gamma)}, settings, scale_gradients});
  operands.insert(operands.end(), {gamma, scale[0], scale[1]});
  const Tensor dx =
      b.needs[0] ? detail::apply({Op::batch_norm_grad_input, operands, {spec_of(b.dy)}, settings, input_gradient})
                 : Tensor();
  return {dx, Tensor(), Tensor(), scale[0], scale[1]};
}

/// `inputs` are x, mean, variance, gamma and beta, of one type.
Tensor normalize(const std::vector<Tensor>& inputs, backend::BatchNorm settings) {
  const Shape& shape = inputs[0].shape();
  for (std::size_t i = 1; i < inputs.size(); ++i) {
    if (inputs[i].shape() != Shape{shape[-1]}) {
      detail::fail("batch_norm: an input of shape ", shape, " needs statistics, gamma and beta of shape ",
                   Shape{shape[-1]}, ", not ", inputs[i].shape());
    }
  }
  if (!(settings.epsilon >= 0)) detail::fail("batch_norm: epsilon must be 0 or more, not ", settings.epsilon);
  return detail::apply({Op::batch_norm,
                        inputs,
                        {spec_of(inputs[0])},
                        detail::attributes(settings),
                        scale_and_shift,
                        batch_norm_gradient});
}

void check_has_channels(const Tensor& x) {
  if (x.rank() < 2) detail::fail("batch_norm: needs a batch axis and a channel axis, not shape ", x.shape());
}

}  // namespace

detail::CopyStatistics::CopyStatistics() : ScopedValue(copying_statistics, true) {}

BatchNormResult batch_norm_training(const Tensor& x, const Tensor& gamma, const Tensor& beta, double epsilon) {
  check_has_channels(x);
  const std::vector<Tensor> given = detail::as_common_floating({x, gamma, beta});
  const detail::TensorSpec channels{{x.shape()[-1]}, given[0].dtype()};
  const auto moments = detail::apply_all({Op::moments, {stop_gradient(given[0])}, {channels, channels}});
  return {normalize({given[0], moments[0], moments[1], given[1], given[2]}, {epsilon, 1}), moments[0], moments[1]};
}

Tensor batch_norm(const Tensor& x, const Tensor& mean, const Tensor& variance, const Tensor& gamma, const Tensor& beta,
                  double epsilon) {
  check_has_channels(x);
  const auto fixed = [](const Tensor& values) { return copying_statistics ? values.clone() : stop_gradient(values); };
  return normalize(detail::as_common_floating({x, fixed(mean), fixed(variance), gamma, beta}), {epsilon, 0});
}

void update_moving_average(const Tensor& average, const Tensor& value, double momentum) {
  if (!is_floating(average.dtype()) || average.shape() != value.shape()) {
    detail::fail("update_moving_average: cannot blend shape ", value.shape(), " into ", average.dtype(),
                 average.shape());
  }
  detail::apply_all({.op = Op::blend,
                     .inputs = {cast(stop_gradient(value), average.dtype())},
                     .attributes = detail::attributes(backend::Blend{momentum, 1 - momentum}),
                     .state = {average}});
}

}  // namespace oribi
