#include "ops/apply.hpp"

namespace oribi {
namespace {

/// The mask is a function of the key, so the gradient draws it again and nothing is stored.
Tensor drop_with_key(const Tensor& x, const Tensor& key, double rate) {
  return detail::apply(
      {backend::op_dropout, {x, key}, {detail::spec_of(x)}, detail::attributes(rate), [=](const detail::Backward& b) {
         return std::vector{drop_with_key(b.dy, b.inputs[1], rate)};
       }});
}

Tensor next_key(const SeedGenerator& generator) {
  return detail::apply({.op = backend::op_next_key, .outputs = {{{}, DType::int64}}, .state = {generator.state()}});
}

}  // namespace

Tensor detail::uniform_on_device(const Shape& shape, DType dtype, const SeedGenerator& generator) {
  if (!is_floating(dtype)) fail("uniform numbers are floats, not ", dtype);
  return apply({backend::op_uniform, {next_key(generator)}, {{shape, dtype}}});
}

Tensor dropout(const Tensor& x, double rate, const SeedGenerator& generator) {
  if (!(rate >= 0 && rate < 1)) detail::fail("dropout: the rate must be at least 0 and less than 1, not ", rate);
  if (rate == 0) return detail::as_floating(x);
  const Tensor key = next_key(generator);
  return drop_with_key(detail::as_floating(x), key, rate);
}

}  // namespace oribi
