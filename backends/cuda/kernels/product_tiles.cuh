// Copies the slices of an implicit product's operands into shared memory, with zeros for padding and past the edges.
#pragma once

#include "kernels/async_copy.cuh"
#include "kernels/warp_product.cuh"

namespace oribi::cuda {

/// A pixel's or a tap's share of a position in the images; their sum is the position.
struct Coordinates {
  int index, y, x;
};

/// The matrix whose rows are pixels and whose columns are the taps and channels of the window at each.
struct Patches {
  const float* images;
  int height, width, channels;
  int pixels, depth;
  Divisor grid_height, grid_width;  ///< Of the pixels; of the windows of a fused pool if there is one.
  Divisor tap_channels, taps_across;
  int step_y, step_x, origin_y, origin_x, tap_step_y, tap_step_x;
  Divisor stride_y, stride_x;  ///< grad_input of a strided pass: positions are this much too large, and most miss.
  bool pooled, strided, packed;

  static constexpr int nowhere = -(1 << 30);

  __device__ Coordinates pixel(int number) const {
    int image = pooled ? number / 4 : number;
    int q = grid_width.split(image);
    int p = grid_height.split(image);
    if (pooled) {
      p = 2 * p + number % 4 / 2;
      q = 2 * q + number % 2;
    }
    const int y = p * step_y + origin_y;
    const int x = q * step_x + origin_x;
    const int index = strided ? image * height * width * channels : ((image * height + y) * width + x) * channels;
    return {index, number < pixels ? y : nowhere, x};
  }

  __device__ Coordinates tap(int column) const {
    int row = column;
    const int channel = tap_channels.split(row);
    const int x = taps_across.split(row) * tap_step_x;
    const int y = row * tap_step_y;
    return {strided ? channel : (y * width + x) * channels + channel, y, column < depth ? x : nowhere};
  }

  /// Negative if the position is in the padding.
  template <bool may_be_strided>
  __device__ int locate(const Coordinates& a, const Coordinates& b) const {
    int y = a.y + b.y;
    int x = a.x + b.x;
    int index = a.index + b.index;
    if (may_be_strided && strided) {
      if (y < 0 || x < 0 || stride_y.split(y) != 0 || stride_x.split(x) != 0) return -1;
      index += (y * width + x) * channels;
    }
    return static_cast<unsigned>(y) < static_cast<unsigned>(height) &&
                   static_cast<unsigned>(x) < static_cast<unsigned>(width)
               ? index
               : -1;
  }
};

/// The other operand: the filter, or dy in grad_filter. Element (k, n) is at k * columns + n; but in grad_input, where
/// k is a tap and a filter, at (tap * columns + n) * filters + filter.
struct Weights {
  const float* values;
  int depth, columns;
  Divisor filters;
  bool packed;

  template <Pass pass>
  __device__ int locate(int n, int k) const {
    if (k >= depth || n >= columns) return -1;
    if constexpr (pass != Pass::grad_input) return k * columns + n;
    const int filter = filters.split(k);
    return (k * columns + n) * filters.value + filter;
  }
};

/// Which 16-byte chunks of a tile a thread copies: all at one k, so that it is decoded once a slice.
template <class Tile, int Threads>
struct Chunks {
  static constexpr int count = Tile::floats / 4 / Threads;
  static constexpr int threads_a_k = Threads / slice_depth;

  __device__ static int k() { return Tile::depth_major ? threadIdx.x % 8 * 4 : threadIdx.x / threads_a_k; }
  __device__ static int entry(int i) {
    return Tile::depth_major ? threadIdx.x / 8 + i * (Threads / 8) : 4 * (threadIdx.x % threads_a_k + i * threads_a_k);
  }
};

/// For operands whose rows are not whole 16-byte chunks.
template <class Tile, int Threads, class Locate>
__device__ void copy_singly(float* tile, const float* source, Locate locate) {
  constexpr int extent = Tile::floats / slice_depth;
#pragma unroll 2
  for (int i = static_cast<int>(threadIdx.x); i < Tile::floats; i += Threads) {
    const int entry = Tile::depth_major ? i / slice_depth : i % extent;
    const int k = Tile::depth_major ? i % slice_depth : i / extent;
    copy_async<1>(tile + Tile::at(entry, k), source, locate(entry, k));
  }
}

template <Pass pass, class Tile, int Threads>
class PatchCopier {
 public:
  __device__ PatchCopier(const Patches& patches, int first_entry) : patches_(patches), first_entry_(first_entry) {
    for (int i = 0; i < Own::count; ++i) entries_[i] = of_entry(first_entry + Own::entry(i));
  }

  __device__ void copy(float* tile, int first_k) const {
    if (!patches_.packed) {
      return copy_singly<Tile, Threads>(tile, patches_.images, [&](int entry, int k) {
        return locate(of_entry(first_entry_ + entry), of_k(first_k + k));
      });
    }
    const Coordinates along_k = of_k(first_k + Own::k());
#pragma unroll
    for (int i = 0; i < Own::count; ++i) {
      copy_async<4>(tile + Tile::at(Own::entry(i), Own::k()), patches_.images, locate(entries_[i], along_k));
    }
  }

 private:
  using Own = Chunks<Tile, Threads>;

  __device__ Coordinates of_entry(int entry) const {
    return pass == Pass::grad_filter ? patches_.tap(entry) : patches_.pixel(entry);
  }
  __device__ Coordinates of_k(int k) const { return pass == Pass::grad_filter ? patches_.pixel(k) : patches_.tap(k); }
  __device__ int locate(const Coordinates& a, const Coordinates& b) const {
    return patches_.locate < pass == Pass::grad_input > (a, b);
  }

  const Patches& patches_;
  int first_entry_;
  Coordinates entries_[Own::count];
};

template <Pass pass, class Tile, int Threads>
__device__ void copy_weights(float* tile, const Weights& weights, int first_entry, int first_k) {
  using Own = Chunks<Tile, Threads>;
  const auto locate = [&](int entry, int k) { return weights.locate<pass>(first_entry + entry, first_k + k); };
  if (!weights.packed) return copy_singly<Tile, Threads>(tile, weights.values, locate);
#pragma unroll
  for (int i = 0; i < Own::count; ++i) {
    copy_async<4>(tile + Tile::at(Own::entry(i), Own::k()), weights.values, locate(Own::entry(i), Own::k()));
  }
}

}  // namespace oribi::cuda
