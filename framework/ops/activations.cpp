#include "oribi/detail/activations.hpp"

#include <map>
#include <numbers>

#include "gradients.hpp"
#include "oribi/autograd.hpp"
#include "oribi/detail/lasting.hpp"

namespace oribi {
namespace {

// This and the leaky ReLU have gradients of their own, which take a third of the ops that autograd's would.
Tensor elu(const Tensor& x, double alpha) {
  const auto scaled = [alpha](const Tensor& values) { return alpha == 1 ? values : values * alpha; };
  const Tensor values = stop_gradient(x);
  const Tensor is_linear = greater_equal(values, 0);
  Tensor result = where(is_linear, values, scaled(expm1(values)));
  detail::record_gradient({x}, {result}, [=](const detail::Backward& b) {
    return std::vector{where(is_linear, b.dy, scaled(b.dy) * exp(b.inputs[0]))};
  });
  return result;
}

/// `minimum` alone would pass half of the gradient at 6, where Keras passes none.
Tensor relu6(const Tensor& x) {
  const Tensor positive = relu(x);
  Tensor result = minimum(stop_gradient(positive), 6);
  detail::record_gradient({positive}, {result}, [](const detail::Backward& b) {
    return std::vector{detail::relu_gradient(b.dy, 6 - b.outputs[0])};
  });
  return result;
}

Tensor gelu(const Tensor& x) {
  const auto in_steps = [](const std::vector<Tensor>& inputs, const backend::Attributes& /*none*/) {
    const Tensor share = affine(erf(inputs[0] * (1 / std::numbers::sqrt2)), 0.5, 0.5);
    return std::vector{inputs[0] * share, share};
  };
  const auto gradient = [](const detail::Backward& b, backend::Op /*op*/, const backend::Attributes& /*none*/) {
    const Tensor& at = b.inputs[0];
    const Tensor density = exp(square(at) * -0.5) * (std::numbers::inv_sqrtpi / std::numbers::sqrt2);
    const Tensor dx = b.dy.defined() ? b.dy * (b.outputs[1] + at * density) : at * 0;
    return std::vector{b.dys[1].defined() ? dx + b.dys[1] * density : dx};
  };
  return detail::apply({backend::Op::gelu, {x}, {detail::spec_of(x), detail::spec_of(x)}, {}, in_steps, gradient});
}

/// The first half of the last axis, gated by the second.
Tensor glu(const Tensor& x) {
  const std::int64_t length = x.shape()[-1];
  if (length % 2 != 0) detail::fail("glu: the last axis of shape ", x.shape(), " must have an even length");
  return slice(x, -1, 0, length / 2) * sigmoid(slice(x, -1, length / 2, length));
}

Tensor sparse_plus(const Tensor& x) { return square(clip(x, -1, 1) + 1) / 4 + relu(x - 1); }
Tensor hard_sigmoid(const Tensor& x) { return relu6(x + 3) / 6; }
Tensor hard_silu(const Tensor& x) { return x * hard_sigmoid(x); }
Tensor silu(const Tensor& x) { return x * sigmoid(x); }

using ActivationFunction = Tensor (*)(const Tensor&);

const std::map<std::string, ActivationFunction>& activations() {
  return detail::lasting([] {
    return std::map<std::string, ActivationFunction>{
        {"celu", [](const Tensor& x) { return elu(x, 1); }},
        {"elu", [](const Tensor& x) { return elu(x, 1); }},
        {"exponential", exp},
        {"gelu", gelu},
        {"glu", glu},
        {"hard_shrink", [](const Tensor& x) { return where(less_equal(abs(x), 0.5), 0, x); }},
        {"hard_sigmoid", hard_sigmoid},
        {"hard_silu", hard_silu},
        {"hard_swish", hard_silu},
        {"hard_tanh", [](const Tensor& x) { return clip(x, -1, 1); }},
        {"keras2_hard_sigmoid", [](const Tensor& x) { return clip(affine(x, 0.2, 0.5), 0, 1); }},
        {"leaky_relu", [](const Tensor& x) { return detail::with_negative_slope(x, 0.2); }},
        {"linear", [](const Tensor& x) { return x; }},
        {"log_sigmoid", [](const Tensor& x) { return -softplus(-x); }},
        {"log_softmax", log_softmax},
        {"mish", [](const Tensor& x) { return x * tanh(softplus(x)); }},
        {"relu", relu},
        {"relu6", relu6},
        {"selu", [](const Tensor& x) { return elu(x, 1.6732632423543772) * 1.0507009873554805; }},
        {"sigmoid", sigmoid},
        {"silu", silu},
        {"soft_shrink", [](const Tensor& x) { return x - clip(x, -0.5, 0.5); }},
        {"softmax", softmax},
        {"softplus", softplus},
        {"softsign", [](const Tensor& x) { return x / (abs(x) + 1); }},
        {"sparse_plus", sparse_plus},
        {"sparse_sigmoid", [](const Tensor& x) { return relu6(affine(x, 3, 3)) / 6; }},
        {"squareplus", [](const Tensor& x) { return (x + sqrt(square(x) + 4)) / 2; }},
        {"swish", silu},
        {"tanh", tanh},
        {"tanh_shrink", [](const Tensor& x) { return x - tanh(x); }},
    };
  });
}

ActivationFunction find_activation(const std::string& name) {
  return detail::choose("activation", name, activations());
}

}  // namespace

Tensor detail::with_negative_slope(const Tensor& x, double slope) {
  const Tensor values = stop_gradient(x);
  const Tensor is_positive = greater(values, 0);
  const auto sloped = [=](const Tensor& given) { return where(is_positive, given, given * slope); };
  Tensor result = sloped(values);
  record_gradient({x}, {result}, [=](const Backward& b) { return std::vector{sloped(b.dy)}; });
  return result;
}

std::vector<std::string> detail::activation_names() { return keys_in(activations()); }

void detail::check_activation(const std::string& name) { find_activation(name); }

Tensor activate(const Tensor& x, const std::string& activation) {
  return find_activation(activation)(detail::as_floating(x));
}

}  // namespace oribi
