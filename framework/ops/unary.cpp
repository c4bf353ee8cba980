#include <numbers>

#include "core/settings_state.hpp"
#include "ops/apply.hpp"

namespace oribi {
namespace {

using backend::Unary;

/// The gradient by x, from dy, x and y.
using UnaryGradient = Tensor (*)(const Tensor&, const Tensor&, const Tensor&);

Tensor unary(Unary kind, const Tensor& input, UnaryGradient derivative) {
  const Tensor x = detail::as_floating(input);
  detail::OpCall call{backend::op_unary, {x}, {detail::spec_of(x)}, detail::attributes(kind)};
  if (derivative != nullptr) {
    call.gradient = [=](const detail::Backward& b) { return std::vector{derivative(b.dy, b.inputs[0], b.outputs[0])}; };
  }
  return detail::apply(std::move(call));
}

}  // namespace

Tensor affine(const Tensor& x, double scale, double offset) {
  return detail::apply({.op = backend::op_affine,
                        .inputs = {x},
                        .outputs = {{x.shape(), is_floating(x.dtype()) ? x.dtype() : detail::floatx()}},
                        .attributes = detail::attributes(backend::Affine{scale, offset}),
                        .gradient = [=](const detail::Backward& b) { return std::vector{b.dy * scale}; }});
}

Tensor exp(const Tensor& x) {
  return unary(Unary::exp, x, [](auto& dy, auto&, auto& y) { return dy * y; });
}

Tensor expm1(const Tensor& x) {
  return unary(Unary::expm1, x, [](auto& dy, auto& at, auto&) { return dy * exp(at); });
}

Tensor log(const Tensor& x) {
  return unary(Unary::log, x, [](auto& dy, auto& at, auto&) { return dy / at; });
}

Tensor sqrt(const Tensor& x) {
  return unary(Unary::sqrt, x, [](auto& dy, auto&, auto& y) { return dy / (y * 2); });
}

Tensor sin(const Tensor& x) {
  return unary(Unary::sin, x, [](auto& dy, auto& at, auto&) { return dy * cos(at); });
}

Tensor cos(const Tensor& x) {
  return unary(Unary::cos, x, [](auto& dy, auto& at, auto&) { return -dy * sin(at); });
}

Tensor tanh(const Tensor& x) {
  return unary(Unary::tanh, x, [](auto& dy, auto&, auto& y) { return dy * (1 - y * y); });
}

Tensor erf(const Tensor& x) {
  return unary(Unary::erf, x,
               [](auto& dy, auto& at, auto&) { return dy * exp(-(at * at)) * (2 * std::numbers::inv_sqrtpi); });
}

Tensor floor(const Tensor& x) { return unary(Unary::floor, x, nullptr); }
Tensor sign(const Tensor& x) { return unary(Unary::sign, x, nullptr); }
Tensor square(const Tensor& x) { return x * x; }
Tensor abs(const Tensor& x) { return x * sign(x); }

Tensor detail::relu_gradient(const Tensor& dy, const Tensor& y) {
  const auto gradient = [](const Backward& b) { return std::vector{relu_gradient(b.dy, b.inputs[1])}; };
  return apply({backend::op_relu_grad, {dy, y}, {spec_of(y)}, attributes(1.0), gradient});
}

Tensor relu(const Tensor& x) {
  return unary(Unary::relu, x, [](auto& dy, auto&, auto& y) { return detail::relu_gradient(dy, y); });
}

Tensor sigmoid(const Tensor& x) {
  Tensor result = unary(Unary::sigmoid, x, [](auto& dy, auto&, auto& y) { return dy * (y * (1 - y)); });
  result.impl()->squash = detail::Squash::sigmoid;
  result.impl()->logits = detail::as_floating(x);
  return result;
}

Tensor softplus(const Tensor& x) {
  return unary(Unary::softplus, x, [](auto& dy, auto& at, auto&) { return dy * sigmoid(at); });
}

}  // namespace oribi
