#include "apply.hpp"
#include "oribi/autograd.hpp"

namespace oribi {
namespace {

using backend::Reduce;
using detail::Backward;

/// Reduces axes [first, last) to length 1, outside autograd.
Tensor reduce_run(Reduce kind, const Tensor& x, int first, int last) {
  const Shape& shape = x.shape();
  const Shape folded{detail::extent(shape, 0, first), detail::extent(shape, first, last),
                     detail::extent(shape, last, x.rank())};
  Shape kept = shape;
  for (int axis = first; axis < last; ++axis) kept[axis] = 1;
  return detail::apply({backend::Op::reduce,
                        {reshape(stop_gradient(x), folded)},
                        {{kept, kind == Reduce::argmax ? DType::int32 : x.dtype()}},
                        detail::attributes(kind)});
}

std::vector<bool> marked_axes(std::string_view name, Reduce kind, const Shape& shape, const Axes& axes) {
  std::vector<bool> marked(shape.rank(), !axes.list());
  for (const int axis : axes.list().value_or(std::vector<int>())) {
    const int index = detail::normalize_axis(name, axis, shape);
    if (marked[index]) detail::fail(name, ": axis ", axis, " is named twice");
    marked[index] = true;
  }
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (kind != Reduce::sum && marked[axis] && shape[axis] == 0) {
      detail::fail(name, ": axis ", axis, " of shape ", shape, " has no values");
    }
  }
  return marked;
}

detail::Gradient reduce_gradient(Reduce kind, const Axes& axes) {
  return [=](const Backward& b) {
    const Tensor& x = b.inputs[0];
    if (kind == Reduce::sum) return std::vector{broadcast_to(b.dy, x.shape())};
    if (kind == Reduce::mean) {
      const double count = static_cast<double>(x.size()) / static_cast<double>(b.dy.size());
      return std::vector{broadcast_to(b.dy / count, x.shape())};
    }
    const Tensor is_extreme = equal(x, b.outputs[0]);
    return std::vector{is_extreme * (b.dy / sum(is_extreme, axes, true))};
  };
}

Tensor reduce(std::string_view name, Reduce kind, const Tensor& x, const Axes& axes, bool keepdims) {
  const std::vector<bool> marked = marked_axes(name, kind, x.shape(), axes);
  Tensor result = stop_gradient(x);
  Shape dropped = x.shape();
  for (int last = x.rank(); last > 0; --last) {
    int first = last;
    for (; first > 0 && marked[first - 1]; --first) dropped = dropped.erase(first - 1);
    if (first == last) continue;
    if (kind == Reduce::argmax || detail::extent(x.shape(), first, last) != 1)
      result = reduce_run(kind, result, first, last);
    last = first;
  }
  detail::record_gradient({x}, {result}, reduce_gradient(kind, axes));
  return keepdims ? result : reshape(result, dropped);
}

}  // namespace

Tensor sum(const Tensor& x, const Axes& axes, bool keepdims) {
  return reduce("sum", Reduce::sum, x.dtype() == DType::uint8 ? cast(x, DType::int64) : x, axes, keepdims);
}

Tensor mean(const Tensor& x, const Axes& axes, bool keepdims) {
  return reduce("mean", Reduce::mean, detail::as_floating(x), axes, keepdims);
}

Tensor max(const Tensor& x, const Axes& axes, bool keepdims) { return reduce("max", Reduce::max, x, axes, keepdims); }
Tensor min(const Tensor& x, const Axes& axes, bool keepdims) { return reduce("min", Reduce::min, x, axes, keepdims); }
Tensor argmax(const Tensor& x, int axis) { return reduce("argmax", Reduce::argmax, x, axis, false); }

}  // namespace oribi
