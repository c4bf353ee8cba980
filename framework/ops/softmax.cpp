#include "ops/apply.hpp"
#include "ops/indices.hpp"

namespace oribi {
namespace {

using detail::Backward;

Tensor logits_for(std::string_view op, const Tensor& x) {
  if (x.rank() == 0) detail::fail(op, ": needs an axis of classes, but got a scalar");
  return detail::as_floating(x);
}

}  // namespace

Tensor softmax(const Tensor& x) {
  const Tensor logits = logits_for("softmax", x);
  Tensor result = detail::apply({backend::op_softmax, {logits}, {detail::spec_of(logits)}, {}, [](const Backward& b) {
                                   const Tensor& y = b.outputs[0];
                                   return std::vector{y * (b.dy - sum(b.dy * y, -1, true))};
                                 }});
  result.impl()->squash = detail::Squash::softmax;
  result.impl()->logits = logits;
  return result;
}

Tensor log_softmax(const Tensor& x) {
  const Tensor logits = logits_for("log_softmax", x);
  return detail::apply({backend::op_log_softmax, {logits}, {detail::spec_of(logits)}, {}, [](const Backward& b) {
                          const Tensor total = sum(b.dy, -1, true);
                          return std::vector{b.dy - exp(b.outputs[0]) * total};
                        }});
}

Tensor softmax_cross_entropy(const Tensor& logits, const Tensor& labels) {
  const Tensor scores = logits_for("softmax_cross_entropy", logits);
  const Shape rows = scores.shape().erase(-1);
  const bool are_weights = labels.shape() == scores.shape() && (scores.shape()[-1] > 1 || is_floating(labels.dtype()));
  if (!are_weights && labels.shape() != rows) {
    detail::fail("softmax_cross_entropy: logits of shape ", scores.shape(), " need labels of shape ", rows,
                 " or one-hot rows, not ", labels.shape());
  }
  if (!are_weights) detail::check_indices("softmax_cross_entropy: label", labels, scores.shape()[-1]);
  const auto gradient = [](const Backward& b) {
    const Tensor& x = b.inputs[0];
    return std::vector{
        detail::apply({backend::op_softmax_cross_entropy_grad, {b.dy, x, b.inputs[1]}, {detail::spec_of(x)}}),
        b.needs[1] ? -expand_dims(b.dy, -1) * log_softmax(x) : Tensor()};
  };
  return detail::apply({backend::op_softmax_cross_entropy,
                        {scores, cast(labels, are_weights ? scores.dtype() : DType::int32)},
                        {{rows, scores.dtype()}},
                        {},
                        gradient});
}

}  // namespace oribi
