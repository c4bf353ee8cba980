#include "apply.hpp"
#include "settings_state.hpp"

namespace oribi {
namespace {

using backend::Unary;

Tensor unary(Unary kind, const Tensor& input) {
  const Tensor x = detail::as_floating(input);
  Tensor result = detail::apply({backend::Op::unary, {x}, {detail::spec_of(x)}, detail::attributes(kind)});
  if (kind == Unary::sigmoid) {
    result.impl()->activation = detail::OutputActivation::sigmoid;
    result.impl()->logits = x;
  }
  return result;
}

}  // namespace

Tensor affine(const Tensor& x, double scale, double offset) {
  const DType dtype = is_floating(x.dtype()) ? x.dtype() : detail::floatx();
  return detail::apply(
      {backend::Op::affine, {x}, {{x.shape(), dtype}}, detail::attributes(backend::Affine{scale, offset})});
}

#define ORIBI_DEFINE(name, value, gradient) \
  Tensor name(const Tensor& x) { return unary(Unary::name, x); }
ORIBI_UNARY_TABLE(ORIBI_DEFINE)
#undef ORIBI_DEFINE

Tensor square(const Tensor& x) { return x * x; }
Tensor abs(const Tensor& x) { return x * sign(x); }

}  // namespace oribi
