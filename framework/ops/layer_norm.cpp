#include "apply.hpp"

namespace oribi {
namespace {

using backend::Attributes;

/// Those that gamma spans, counted from the back.
std::vector<int> normalized_axes(const Tensor& gamma) {
  std::vector<int> axes;
  for (int axis = -gamma.rank(); axis < 0; ++axis) {
    if (gamma.shape()[axis] != 1) axes.push_back(axis);
  }
  return axes;
}

std::vector<Tensor> layer_norm_in_steps(const std::vector<Tensor>& inputs, const Attributes& epsilon) {
  const std::vector<int> axes = normalized_axes(inputs[1]);
  const Tensor centre = mean(inputs[0], axes, true);
  const Tensor centred = inputs[0] - centre;
  const Tensor factor = 1 / sqrt(mean(square(centred), axes, true) + epsilon.as<double>());
  return {centred * factor * inputs[1] + inputs[2], centre, factor};
}

/// It reads the mean and the factor, so those get gradients in a second derivative.
std::vector<Tensor> layer_norm_gradient(const detail::Backward& b, backend::Op /*op*/, const Attributes& /*epsilon*/) {
  const Tensor& gamma = b.inputs[1];
  const Tensor& factor = b.outputs[2];
  const std::vector<int> axes = normalized_axes(gamma);
  const auto count = static_cast<double>(gamma.size());
  const Tensor normalized = (b.inputs[0] - b.outputs[1]) * factor;
  const Tensor dy = b.dy.defined() ? b.dy : normalized * 0;
  std::vector<Tensor> parts(3);
  if (b.needs[0]) {
    const Tensor scaled = dy * gamma;
    Tensor level = sum(scaled, axes, true);
    Tensor trend = sum(scaled * normalized, axes, true);
    if (b.dys[1].defined()) level = level - b.dys[1] / factor;
    if (b.dys[2].defined()) trend = trend + b.dys[2] * factor;
    parts[0] = (scaled - level / count - normalized * (trend / count)) * factor;
  }
  if (b.needs[1]) parts[1] = detail::sum_to(dy * normalized, gamma.shape());
  if (b.needs[2]) parts[2] = detail::sum_to(dy, gamma.shape());
  return parts;
}

}  // namespace

Tensor layer_norm(const Tensor& x, const Tensor& gamma, const Tensor& beta, double epsilon) {
  if (beta.shape() != gamma.shape() || detail::broadcast_shapes("layer_norm", x.shape(), gamma.shape()) != x.shape()) {
    detail::fail("layer_norm: gamma and beta need one shape that broadcasts to ", x.shape(), ", not ", gamma.shape(),
                 " and ", beta.shape());
  }
  if (!(epsilon >= 0)) detail::fail("layer_norm: epsilon must be 0 or more, not ", epsilon);
  const std::vector<Tensor> inputs = detail::as_common_floating({x, gamma, beta});
  detail::TensorSpec statistic = detail::spec_of(inputs[0]);
  for (const int axis : normalized_axes(gamma)) statistic.shape[axis] = 1;
  return detail::apply({backend::Op::layer_norm,
                        inputs,
                        {detail::spec_of(inputs[0]), statistic, statistic},
                        detail::attributes(epsilon),
                        layer_norm_in_steps,
                        layer_norm_gradient});
}

}  // namespace oribi
