// The type and shape rules that several ops share.
#include <algorithm>
#include <functional>
#include <numeric>

#include "apply.hpp"
#include "settings_state.hpp"

namespace oribi::detail {

DType promote(DType a, DType b) {
  if (is_floating(a) != is_floating(b)) return is_floating(a) ? a : b;
  return size_of(a) >= size_of(b) ? a : b;
}

Tensor as_floating(const Tensor& x) { return is_floating(x.dtype()) ? x : cast(x, floatx()); }

std::vector<Tensor> as_common_floating(std::vector<Tensor> tensors) {
  DType dtype = tensors.front().dtype();
  for (const Tensor& tensor : tensors) dtype = promote(dtype, tensor.dtype());
  for (Tensor& tensor : tensors) tensor = cast(tensor, is_floating(dtype) ? dtype : floatx());
  return tensors;
}

Shape broadcast_shapes(std::string_view op, const Shape& a, const Shape& b) {
  Shape result = a.rank() >= b.rank() ? a : b;
  for (int axis = -std::min(a.rank(), b.rank()); axis < 0; ++axis) {
    if (a[axis] != b[axis] && a[axis] != 1 && b[axis] != 1) fail(op, ": shapes ", a, " and ", b, " do not broadcast");
    result[axis] = a[axis] == 1 ? b[axis] : a[axis];
  }
  return result;
}

Tensor sum_to(const Tensor& gradient, const Shape& shape) {
  if (gradient.size() == shape.size()) return reshape(gradient, shape);
  std::vector<int> axes;
  for (int axis = -gradient.rank(); axis < 0; ++axis) {
    if (axis < -shape.rank() || shape[axis] == 1) axes.push_back(axis);
  }
  return reshape(sum(gradient, axes), shape);
}

int normalize_axis(std::string_view op, int axis, const Shape& shape) {
  if (axis < -shape.rank() || axis >= shape.rank()) fail(op, ": shape ", shape, " has no axis ", axis);
  return axis < 0 ? axis + shape.rank() : axis;
}

std::int64_t extent(const Shape& shape, int first, int last) {
  return std::accumulate(shape.begin() + first, shape.begin() + last, std::int64_t{1}, std::multiplies());
}

}  // namespace oribi::detail
