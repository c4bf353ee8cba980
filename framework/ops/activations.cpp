#include <map>
#include <numbers>

#include "ops/apply.hpp"

namespace oribi {
namespace {

/// The exponential only sees values up to 0, so that the branch not taken cannot overflow and spoil the gradient.
Tensor elu(const Tensor& x, double alpha) {
  const Tensor is_linear = greater_equal(x, 0);
  return where(is_linear, x, expm1(where(is_linear, 0, x)) * alpha);
}

Tensor relu6(const Tensor& x) {
  const Tensor saturated = greater_equal(x, 6);
  return where(saturated, 6, relu(x));
}

Tensor hard_sigmoid(const Tensor& x) { return relu6(x + 3) / 6; }
Tensor hard_silu(const Tensor& x) { return x * hard_sigmoid(x); }
Tensor silu(const Tensor& x) { return x * sigmoid(x); }

using ActivationFunction = Tensor (*)(const Tensor&);

ActivationFunction find_activation(const std::string& name) {
  static const std::map<std::string, ActivationFunction> activations{
      {"elu", [](const Tensor& x) { return elu(x, 1); }},
      {"exponential", exp},
      {"gelu", [](const Tensor& x) { return x * affine(erf(x / std::numbers::sqrt2), 0.5, 0.5); }},
      {"hard_sigmoid", hard_sigmoid},
      {"hard_silu", hard_silu},
      {"hard_swish", hard_silu},
      {"leaky_relu", [](const Tensor& x) { return where(greater(x, 0), x, x * 0.2); }},
      {"linear", [](const Tensor& x) { return x; }},
      {"log_softmax", log_softmax},
      {"mish", [](const Tensor& x) { return x * tanh(softplus(x)); }},
      {"relu", relu},
      {"relu6", relu6},
      {"selu", [](const Tensor& x) { return elu(x, 1.6732632423543772) * 1.0507009873554805; }},
      {"sigmoid", sigmoid},
      {"silu", silu},
      {"softmax", softmax},
      {"softplus", softplus},
      {"softsign", [](const Tensor& x) { return x / (abs(x) + 1); }},
      {"swish", silu},
      {"tanh", tanh},
  };
  return detail::choose("activation", name, activations);
}

}  // namespace

void detail::check_activation(const std::string& name) { find_activation(name); }

Tensor activate(const Tensor& x, const std::string& activation) {
  return find_activation(activation)(detail::as_floating(x));
}

}  // namespace oribi
