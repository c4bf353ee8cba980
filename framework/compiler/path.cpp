#include "oribi/backend/path.hpp"

#include <algorithm>

namespace oribi::backend {

Path::Path(std::int64_t first, const std::vector<Axis>& given) : start(first) {
  for (const Axis& axis : given) {
    if (axis.length == 1) continue;
    if (!axes.empty() && axis.stride == axes.back().stride * axes.back().length) {
      axes.back().length *= axis.length;
    } else {
      axes.push_back(axis);
    }
  }
}

Path Path::broadcast(const BufferView& result, const BufferView& operand) {
  if (operand.size() == result.size()) return {0, {{result.size(), 1}}};
  std::vector<Axis> axes;
  for (std::int64_t axis = result.rank - 1, own = operand.rank - 1; axis >= 0; --axis, --own)
    axes.push_back({result.dims[axis], own < 0 || operand.dims[own] == 1 ? 0 : stride_of(operand, own)});
  return {0, axes};
}

Path Path::transposed(const BufferView& operand, const Permutation& order) {
  std::vector<Axis> axes;
  for (std::int64_t axis = operand.rank; axis-- > 0;)
    axes.push_back({operand.dims[order.axes[axis]], stride_of(operand, order.axes[axis])});
  return {0, axes};
}

Path Path::inside(const BufferView& inner, const BufferView& outer, const Region& region) {
  std::int64_t start = 0;
  std::vector<Axis> axes;
  for (std::int64_t axis = inner.rank; axis-- > 0;) {
    start += region.start[axis] * stride_of(outer, axis);
    axes.push_back({inner.dims[axis], region.step[axis] * stride_of(outer, axis)});
  }
  return {start, axes};
}

std::optional<Path> Path::without(std::int64_t length, std::int64_t inner) const {
  std::vector<Axis> kept;
  for (Axis axis : axes) {
    // Takes `rest` entries, or as many as there are, off the inner end of the axis.
    const auto take = [&](std::int64_t& rest) {
      const Axis part{std::min(axis.length, rest), axis.stride};
      if (std::max(axis.length, rest) % part.length != 0) return std::optional<Axis>();
      rest /= part.length;
      axis = {axis.length / part.length, axis.stride * part.length};
      return std::optional(part);
    };
    const std::optional<Axis> before = take(inner);
    const std::optional<Axis> middle = take(length);
    if (!before || !middle || (middle->length > 1 && middle->stride != 0)) return std::nullopt;
    kept.insert(kept.end(), {*before, axis});
  }
  return Path(start, kept);
}

std::int64_t stride_of(const BufferView& array, std::int64_t axis) {
  std::int64_t stride = 1;
  while (++axis < array.rank) stride *= array.dims[axis];
  return stride;
}

}  // namespace oribi::backend
