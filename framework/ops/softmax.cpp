#include "apply.hpp"
#include "indices.hpp"

namespace oribi {
namespace {

Tensor logits_for(std::string_view op, const Tensor& x) {
  if (x.rank() == 0) detail::fail(op, ": needs an axis of classes, but got a scalar");
  return detail::as_floating(x);
}

std::vector<Tensor> probabilities(const std::vector<Tensor>& logits, const backend::Attributes& /*none*/) {
  const Tensor powers = exp(logits[0] - max(logits[0], -1, true));
  return {powers / sum(powers, -1, true)};
}

std::vector<Tensor> log_probabilities(const std::vector<Tensor>& logits, const backend::Attributes& /*none*/) {
  const Tensor shifted = logits[0] - max(logits[0], -1, true);
  return {shifted - log(sum(exp(shifted), -1, true))};
}

std::vector<Tensor> softmax_gradient(const detail::Backward& b, backend::Op op, const backend::Attributes& /*none*/) {
  const Tensor& y = b.outputs[0];
  if (op == backend::Op::softmax) return {y * (b.dy - sum(b.dy * y, -1, true))};
  const Tensor total = sum(b.dy, -1, true);
  return {b.dy - exp(y) * total};
}

}  // namespace

Tensor softmax(const Tensor& x) {
  const Tensor logits = logits_for("softmax", x);
  Tensor result =
      detail::apply({backend::Op::softmax, {logits}, {detail::spec_of(logits)}, {}, probabilities, softmax_gradient});
  result.impl()->activation = detail::OutputActivation::softmax;
  result.impl()->logits = logits;
  return result;
}

Tensor log_softmax(const Tensor& x) {
  const Tensor logits = logits_for("log_softmax", x);
  return detail::apply(
      {backend::Op::log_softmax, {logits}, {detail::spec_of(logits)}, {}, log_probabilities, softmax_gradient});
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
  return detail::apply({backend::Op::softmax_cross_entropy,
                        {scores, cast(labels, are_weights ? scores.dtype() : DType::int32)},
                        {{rows, scores.dtype()}}});
}

}  // namespace oribi
