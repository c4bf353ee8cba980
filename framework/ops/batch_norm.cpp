#include "batch_norm.hpp"

#include <utility>

#include "apply.hpp"
#include "oribi/autograd.hpp"

namespace oribi {
namespace {

using detail::spec_of;

thread_local bool copying_statistics = false;

std::vector<Tensor> scale_and_shift(const std::vector<Tensor>& inputs, const backend::Attributes& settings) {
  const Tensor scale = inputs[3] / sqrt(inputs[2] + settings.as<backend::BatchNorm>().epsilon);
  return {(inputs[0] - inputs[1]) * scale + inputs[4]};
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
  return detail::apply({backend::Op::batch_norm, inputs, {spec_of(inputs[0])}, detail::attributes(settings), scale_and_shift});
}

void check_has_channels(const Tensor& x) {
  if (x.rank() < 2) detail::fail("batch_norm: needs a batch axis and a channel axis, not shape ", x.shape());
}

}  // namespace

detail::CopyStatistics::CopyStatistics() : was_copying_(std::exchange(copying_statistics, true)) {}
detail::CopyStatistics::~CopyStatistics() { copying_statistics = was_copying_; }

BatchNormResult batch_norm_training(const Tensor& x, const Tensor& gamma, const Tensor& beta, double epsilon) {
  check_has_channels(x);
  const std::vector<Tensor> given = detail::as_common_floating({x, gamma, beta});
  const detail::TensorSpec channels{{x.shape()[-1]}, given[0].dtype()};
  const auto moments = detail::apply_all({backend::Op::moments, {stop_gradient(given[0])}, {channels, channels}});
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
  detail::apply_all({.op = backend::Op::moving_average,
                     .inputs = {cast(stop_gradient(value), average.dtype())},
                     .attributes = detail::attributes(momentum),
                     .state = {average}});
}

}  // namespace oribi
