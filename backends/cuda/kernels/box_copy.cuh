#pragma once

#include "kernels/async_copy.cuh"
#include "kernels/band_layout.hpp"

namespace oribi::cuda {

/// Copies boxes from a stack of (height, width, channels) arrays into shared memory.
class BoxCopier {
 public:
  BoxCopier(const Operand& arrays, const Box& box, std::int64_t threads, const Launch& launch)
      : values_(launch.data<float>(arrays)),
        height_(static_cast<int>(arrays.dims[1])),
        width_(static_cast<int>(arrays.dims[2])),
        channels_(static_cast<int>(arrays.dims[3])),
        box_height_(static_cast<int>(box.height)),
        row_floats_(static_cast<int>(box.width * box.pitch)),
        pitch_(static_cast<int>(box.pitch)),
        packed_(packs_of_four(channels_, {arrays})),
        cell_packs_(box.channels / (packed_ ? 4 : 1)),
        row_packs_(box.width * cell_packs_.value),
        rows_at_once_(static_cast<int>(std::max<std::int64_t>(threads / row_packs_.value, 1))) {}

  struct Corner {
    int array, y, x, channel;
  };

  /// The whole block starts the copy. Only the first `rows` rows are read; the rest are zeros.
  __device__ void start(float* box, const Corner& corner, int rows = INT32_MAX / 2) const {
    packed_ ? start_as<4>(box, corner, rows) : start_as<1>(box, corner, rows);
  }

 private:
  /// A thread keeps to one place in a row and walks down, which leaves next to no arithmetic for each copy.
  template <int V>
  __device__ void start_as(float* box, const Corner& corner, int rows) const {
    const unsigned end_y = max(min(height_, corner.y + rows), 0);
#pragma unroll 1
    for (int item = threadIdx.x; item < rows_at_once_ * row_packs_.value; item += blockDim.x) {
      int row = item;
      int cell = row_packs_.split(row);
      const int offset = cell_packs_.split(cell) * V;
      const int x = corner.x + cell;
      const int channel = corner.channel + offset;
      const unsigned own_end_y = x >= 0 && x < width_ && channel < channels_ ? end_y : 0;
      float* to = box + row * row_floats_ + cell * pitch_ + offset;
      int index = ((corner.array * height_ + corner.y + row) * width_ + x) * channels_ + channel;
#pragma unroll 2
      for (; row < box_height_; row += rows_at_once_) {
        copy_async<V>(to, values_, static_cast<unsigned>(corner.y + row) < own_end_y ? index : -1);
        to += rows_at_once_ * row_floats_;
        index += rows_at_once_ * width_ * channels_;
      }
    }
  }

  const float* values_;
  int height_, width_, channels_;
  int box_height_, row_floats_, pitch_;
  bool packed_;
  Divisor cell_packs_, row_packs_;
  int rows_at_once_;
};

}  // namespace oribi::cuda
