#pragma once

#include <cstdint>
#include <vector>

#include "oribi/backend/ops.hpp"

namespace oribi::cuda {

using namespace backend;

/// Where the elements of a dense array, taken in order, lie in a strided view of another.
struct Path {
  struct Axis {
    std::int64_t length, stride;
    bool operator==(const Axis&) const = default;
  };

  std::int64_t start = 0;
  std::vector<Axis> axes;  ///< Innermost first. Those that run on into each other are one, which saves a division.

  Path(const Operand& shape, const Strided& layout) : start(layout.start) {
    for (std::int64_t axis = shape.rank; axis-- > 0;) {
      if (shape.dims[axis] == 1) continue;
      if (!axes.empty() && layout.strides[axis] == axes.back().stride * axes.back().length) {
        axes.back().length *= shape.dims[axis];
      } else {
        axes.push_back({shape.dims[axis], layout.strides[axis]});
      }
    }
  }

  /// Over `operand`, which has the size of `shape` or is broadcast to it.
  static Path broadcast(const Operand& shape, const Operand& operand) {
    const Operand& dense = operand.size() == shape.size() ? operand : shape;
    Strided layout;
    std::int64_t stride = 1;
    for (std::int64_t axis = operand.rank; axis-- > 0; stride *= operand.dims[axis]) {
      layout.strides[dense.rank - operand.rank + axis] = operand.dims[axis] == 1 ? 0 : stride;
    }
    return {dense, layout};
  }

  bool operator==(const Path&) const = default;
};

}  // namespace oribi::cuda
