// Shape ops that share their input's memory, and so cost nothing, in a trace or out of it.
#include <algorithm>

#include "apply.hpp"

namespace oribi {
namespace {

Shape resolve_rest(const Shape& from, Shape to) {
  const auto* rest = std::ranges::find(to, -1);
  const Shape wanted = to;
  bool fits = std::ranges::count(to, -1) <= 1 && std::ranges::all_of(to, [](std::int64_t n) { return n >= -1; });
  if (fits && rest != to.end()) {
    const auto axis = static_cast<int>(rest - to.begin());
    const std::int64_t others = to.erase(axis).size();
    fits = others > 0;
    to[axis] = from.size() / std::max<std::int64_t>(others, 1);
  }
  if (!fits || to.size() != from.size()) {
    detail::fail("reshape: the ", from.size(), " values of shape ", from, " do not fit shape ", wanted);
  }
  return to;
}

}  // namespace

Tensor reshape(const Tensor& x, const Shape& shape) {
  if (shape == x.shape()) return x;
  Tensor view = detail::view_of(x.impl()->storage, x.impl()->offset, resolve_rest(x.shape(), shape), x.dtype());
  if (x.requires_grad()) {
    detail::record_gradient({x}, {view},
                            [](const detail::Backward& b) { return std::vector{reshape(b.dy, b.inputs[0].shape())}; });
  }
  return detail::with_provenance_of(x, std::move(view));
}

Tensor expand_dims(const Tensor& x, int axis) { return reshape(x, x.shape().insert(axis, 1)); }

Tensor squeeze(const Tensor& x, int axis) {
  if (x.shape()[detail::normalize_axis("squeeze", axis, x.shape())] != 1) {
    detail::fail("squeeze: axis ", axis, " of shape ", x.shape(), " does not have length 1");
  }
  return reshape(x, x.shape().erase(axis));
}

Tensor Tensor::rows(std::int64_t begin, std::int64_t end) const {
  if (rank() == 0 || begin < 0 || begin > end || end > shape()[0]) {
    detail::fail("rows [", begin, ", ", end, ") are not in a tensor of shape ", shape());
  }
  Shape part = shape();
  part[0] = end - begin;
  const std::int64_t row_bytes = detail::extent(part, 1, rank()) * size_of(dtype());
  Tensor view = detail::view_of(impl_->storage, impl_->offset + begin * row_bytes, part, dtype());
  if (requires_grad()) {
    detail::record_gradient({*this}, {view}, [=](const detail::Backward& b) {
      b.region = backend::Region{.start = {begin}};
      return std::vector{b.dy};
    });
  }
  return detail::with_provenance_of(*this, std::move(view));
}

Tensor Tensor::operator[](std::int64_t index) const {
  if (rank() == 0 || index < -shape()[0] || index >= shape()[0]) {
    detail::fail("index ", index, " is not in a tensor of shape ", shape());
  }
  const std::int64_t row = index < 0 ? index + shape()[0] : index;
  return reshape(rows(row, row + 1), shape().erase(0));
}

}  // namespace oribi
