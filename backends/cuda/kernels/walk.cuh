#pragma once

#include "formulas/path.hpp"
#include "kernels/launch.cuh"

namespace oribi::cuda {

/// A Path, as kernels see it, for arrays of any size.
class Walk {
 public:
  Walk(const Path& path) : start_(path.start), rank_(static_cast<int>(path.axes.size())) {
    std::ranges::copy(path.axes, axes_);
  }

  __device__ std::int64_t operator()(std::int64_t flat) const {
    std::int64_t position = start_;
#pragma unroll 1
    for (int axis = 0; axis + 1 < rank_; ++axis) {
      const std::int64_t outer = flat / axes_[axis].length;
      position += (flat - outer * axes_[axis].length) * axes_[axis].stride;
      flat = outer;
    }
    return rank_ == 0 ? position : position + flat * axes_[rank_ - 1].stride;
  }

 private:
  std::int64_t start_;
  Path::Axis axes_[max_rank]{};
  int rank_;
};

}  // namespace oribi::cuda
