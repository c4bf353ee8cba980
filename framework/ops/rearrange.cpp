// Shape ops that copy.
#include <algorithm>
#include <numeric>
#include <span>

#include "apply.hpp"
#include "oribi/detail/mapped.hpp"

namespace oribi {
namespace {

/// `count` entries of one axis, from `first` in steps of `step`.
Tensor read_along(const Tensor& x, int axis, std::int64_t first, std::int64_t count, std::int64_t step) {
  backend::Region region;
  region.start[axis] = first;
  region.step[axis] = count > 1 ? step : 1;
  Shape shape = x.shape();
  shape[axis] = count;
  return detail::apply({backend::Op::slice, {x}, {{shape, x.dtype()}}, detail::attributes(region)});
}

/// Of matrices with equal rows. A kernel tries each part for each value, so many are joined in rounds.
Tensor join_columns(std::span<const Tensor> blocks, std::int64_t rows, DType dtype) {
  std::vector<Tensor> parts;
  const auto together = static_cast<std::size_t>(backend::ceil_div(std::ssize(blocks), backend::most_concatenated));
  std::int64_t width = 0;
  for (std::size_t first = 0; first < blocks.size(); first += together) {
    const auto some = blocks.subspan(first, std::min(together, blocks.size() - first));
    width += parts.emplace_back(some.size() == 1 ? some[0] : join_columns(some, rows, dtype)).shape()[1];
  }
  return detail::apply({backend::Op::concatenate, parts, {{{rows, width}, dtype}}});
}

}  // namespace

Tensor transpose(const Tensor& x, const std::vector<int>& axes) {
  std::vector<int> order = axes;
  if (axes.empty()) {
    order.resize(x.rank());
    std::iota(order.rbegin(), order.rend(), 0);
  }
  unsigned named = 0;
  for (int& axis : order) {
    axis = detail::normalize_axis("transpose", axis, x.shape());
    named |= 1U << axis;
  }
  if (std::ssize(order) != x.rank() || named + 1 != 1U << x.rank()) {
    detail::fail("transpose: the axes must name each axis of shape ", x.shape(), " once");
  }
  backend::Permutation permutation;
  Shape shape = x.shape();
  for (int axis = 0; axis < x.rank(); ++axis) {
    shape[axis] = x.shape()[order[axis]];
    permutation.axes[axis] = order[axis];
  }
  return detail::apply({backend::Op::transpose, {x}, {{shape, x.dtype()}}, detail::attributes(permutation)});
}

Tensor broadcast_to(const Tensor& x, const Shape& shape) {
  if (detail::broadcast_shapes("broadcast_to", x.shape(), shape) != shape) {
    detail::fail("broadcast_to: shape ", x.shape(), " does not broadcast to ", shape);
  }
  if (x.size() == shape.size()) return reshape(x, shape);
  return detail::apply({backend::Op::broadcast, {x}, {{shape, x.dtype()}}});
}

Tensor slice(const Tensor& x, int axis, std::int64_t begin, std::int64_t end, std::int64_t step) {
  const int index = detail::normalize_axis("slice", axis, x.shape());
  if (step < 1) detail::fail("slice: the step must be 1 or more, not ", step, "; flip reverses an axis");
  const std::int64_t length = x.shape()[index];
  const auto bound = [&](std::int64_t place) {
    return std::clamp<std::int64_t>(place < 0 ? place + length : place, 0, length);
  };
  const std::int64_t span = bound(end) - bound(begin);
  return read_along(x, index, bound(begin), span > 0 ? (span - 1) / step + 1 : 0, step);
}

Tensor flip(const Tensor& x, int axis) {
  const int index = detail::normalize_axis("flip", axis, x.shape());
  return read_along(x, index, x.shape()[index] - 1, x.shape()[index], -1);
}

Tensor pad(const Tensor& x, const std::vector<std::pair<std::int64_t, std::int64_t>>& widths) {
  if (std::ssize(widths) != x.rank())
    detail::fail("pad: got ", widths.size(), " pairs of widths for shape ", x.shape());
  Shape shape = x.shape();
  for (int axis = 0; axis < x.rank(); ++axis) {
    const auto [before, after] = widths[axis];
    if (before < 0 || after < 0) detail::fail("pad: axis ", axis, " has negative widths (", before, ", ", after, ")");
    shape[axis] += before + after;
  }
  backend::Region region;
  for (int axis = 0; axis < x.rank(); ++axis) region.start[axis] = widths[axis].first;
  return detail::apply({backend::Op::pad, {x}, {{shape, x.dtype()}}, detail::attributes(region)});
}

Tensor concatenate(const std::vector<Tensor>& parts, int axis) {
  if (parts.empty()) detail::fail("concatenate: there are no tensors to join");
  Shape shape = parts.front().shape();
  const int index = detail::normalize_axis("concatenate", axis, shape);
  DType dtype = parts.front().dtype();
  shape[index] = 0;
  for (const Tensor& part : parts) {
    if (part.rank() != shape.rank() || part.shape().erase(index) != shape.erase(index)) {
      detail::fail("concatenate: shapes ", parts.front().shape(), " and ", part.shape(), " differ beside axis ", axis);
    }
    shape[index] += part.shape()[index];
    dtype = detail::promote(dtype, part.dtype());
  }
  const std::int64_t outer = detail::extent(shape, 0, index);
  std::vector<Tensor> blocks;
  for (const Tensor& part : parts) {
    if (part.size() > 0) blocks.push_back(reshape(cast(part, dtype), {outer, -1}));
  }
  return reshape(join_columns(blocks, outer, dtype), shape);
}

Tensor stack(const std::vector<Tensor>& parts, int axis) {
  return concatenate(detail::mapped(parts, [=](const Tensor& part) { return expand_dims(part, axis); }), axis);
}

}  // namespace oribi
