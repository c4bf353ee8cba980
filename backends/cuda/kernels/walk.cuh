#pragma once

#include "kernels/launch.cuh"

namespace oribi::cuda {

/// Turns a flat position in one array into the matching position in a strided view of another.
class Walk {
 public:
  Walk(const Operand& shape, const Strided& layout) : start_(layout.start) {
    // Innermost first, with axes that run on into each other merged, since each axis costs a division.
    for (std::int64_t axis = shape.rank; axis-- > 0;) {
      if (shape.dims[axis] == 1) continue;
      if (rank_ > 0 && layout.strides[axis] == strides_[rank_ - 1] * dims_[rank_ - 1]) {
        dims_[rank_ - 1] *= shape.dims[axis];
      } else {
        dims_[rank_] = shape.dims[axis];
        strides_[rank_++] = layout.strides[axis];
      }
    }
  }

  /// Over `operand`, broadcast to `shape`.
  static Walk broadcast(const Operand& shape, const Operand& operand) {
    Strided layout;
    std::int64_t stride = 1;
    for (std::int64_t axis = operand.rank; axis-- > 0; stride *= operand.dims[axis]) {
      layout.strides[shape.rank - operand.rank + axis] = operand.dims[axis] == 1 ? 0 : stride;
    }
    return {shape, layout};
  }

  __device__ std::int64_t operator()(std::int64_t flat) const {
    std::int64_t position = start_;
#pragma unroll 1
    for (int axis = 0; axis + 1 < rank_; ++axis) {
      const std::int64_t outer = flat / dims_[axis];
      position += (flat - outer * dims_[axis]) * strides_[axis];
      flat = outer;
    }
    return rank_ == 0 ? position : position + flat * strides_[rank_ - 1];
  }

 private:
  std::int64_t start_;
  std::int64_t dims_[max_rank]{}, strides_[max_rank]{};
  int rank_ = 0;
};

}  // namespace oribi::cuda
