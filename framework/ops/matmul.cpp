#include "gradients.hpp"

namespace oribi {
namespace {

Shape batch_axes(const Tensor& matrices) { return matrices.shape().erase(-1).erase(-1); }

/// Both of rank 2 or more.
Tensor stacked_product(const Tensor& a, const Tensor& b) {
  const std::int64_t m = a.shape()[-2];
  const std::int64_t k = a.shape()[-1];
  const std::int64_t n = b.shape()[-1];
  const Shape batch = detail::broadcast_shapes("matmul", batch_axes(a), batch_axes(b));
  const Shape result = batch.insert(-1, m).insert(-1, n);
  if (b.rank() == 2) return reshape(detail::matrix_product(reshape(a, {batch.size() * m, k}), false, b, false), result);
  const auto stacked = [&](const Tensor& side, std::int64_t rows, std::int64_t columns) {
    return reshape(broadcast_to(side, batch.insert(-1, rows).insert(-1, columns)), {batch.size(), rows, columns});
  };
  const Tensor left = stacked(a, m, k);
  return reshape(detail::matrix_product(left, false, stacked(b, k, n), false), result);
}

}  // namespace

Tensor detail::matrix_product(const Tensor& a, bool transpose_a, const Tensor& b, bool transpose_b) {
  Shape shape = a.shape();
  shape[-2] = a.shape()[transpose_a ? -1 : -2];
  shape[-1] = b.shape()[transpose_b ? -2 : -1];
  const backend::Matmul turned{transpose_a ? 1 : 0, transpose_b ? 1 : 0};
  return apply({backend::Op::matmul, {a, b}, {{shape, a.dtype()}}, attributes(turned)});
}

Tensor matmul(const Tensor& a, const Tensor& b) {
  if (a.rank() == 0 || b.rank() == 0 || a.shape()[-1] != b.shape()[b.rank() == 1 ? 0 : -2]) {
    detail::fail("matmul: cannot multiply shape ", a.shape(), " by shape ", b.shape(),
                 ": the columns of the first must match the rows of the second");
  }
  const std::vector<Tensor> sides = detail::as_common_floating({a, b});
  Tensor result = stacked_product(a.rank() == 1 ? expand_dims(sides[0], 0) : sides[0],
                                  b.rank() == 1 ? expand_dims(sides[1], 1) : sides[1]);
  if (a.rank() == 1) result = squeeze(result, -2);
  return b.rank() == 1 ? squeeze(result, -1) : result;
}

}  // namespace oribi
