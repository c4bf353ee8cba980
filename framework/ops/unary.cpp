#include "apply.hpp"
#include "settings_state.hpp"

namespace oribi {
namespace {

using backend::Unary;

Tensor unary(Unary kind, const Tensor& input) {
  const Tensor x = detail::as_floating(input);
  return detail::apply({backend::Op::unary, {x}, {detail::spec_of(x)}, detail::attributes(kind)});
}

}  // namespace

Tensor affine(const Tensor& x, double scale, double offset) {
  const DType dtype = is_floating(x.dtype()) ? x.dtype() : detail::floatx();
  return detail::apply(
      {backend::Op::affine, {x}, {{x.shape(), dtype}}, detail::attributes(backend::Affine{scale, offset})});
}

Tensor exp(const Tensor& x) { return unary(Unary::exp, x); }
Tensor expm1(const Tensor& x) { return unary(Unary::expm1, x); }
Tensor log(const Tensor& x) { return unary(Unary::log, x); }
Tensor sqrt(const Tensor& x) { return unary(Unary::sqrt, x); }
Tensor sin(const Tensor& x) { return unary(Unary::sin, x); }
Tensor cos(const Tensor& x) { return unary(Unary::cos, x); }
Tensor tanh(const Tensor& x) { return unary(Unary::tanh, x); }
Tensor erf(const Tensor& x) { return unary(Unary::erf, x); }
Tensor floor(const Tensor& x) { return unary(Unary::floor, x); }
Tensor sign(const Tensor& x) { return unary(Unary::sign, x); }
Tensor relu(const Tensor& x) { return unary(Unary::relu, x); }
Tensor softplus(const Tensor& x) { return unary(Unary::softplus, x); }
Tensor square(const Tensor& x) { return x * x; }
Tensor abs(const Tensor& x) { return x * sign(x); }

Tensor sigmoid(const Tensor& x) {
  Tensor result = unary(Unary::sigmoid, x);
  result.impl()->squash = detail::Squash::sigmoid;
  result.impl()->logits = detail::as_floating(x);
  return result;
}

}  // namespace oribi
