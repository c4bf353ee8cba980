// A filter gradient, where a block holds a band of x and 32 channels of dy in shared memory and sums over its pixels.
// A warp takes 32 entries of the window; several groups of warps may share the pixels.
#include "kernels/band_source.cuh"
#include "kernels/tile_results.cuh"

namespace oribi::cuda {
namespace {

struct FilterGradientArguments {
  BandSource source;
  BoxCopier dy;
  int dy_start, dy_pitch;
  int items, groups;
  Divisor width, tiles;
  float* parts;
  int part_size, m, n;
  bool sums_bias, packed;
};

/// Where a lane finds one chunk of each pixel's window.
struct ChunkPlace {
  unsigned start;
  int moves;  ///< A mask, which is 0 for the chunk of ones.

  __device__ unsigned at(int window) const { return start + (window & moves); }
};

/// A lane's part in the sum over a band's pixels.
template <class Stored>
class PixelSum {
 public:
  static constexpr int step_pixels = 2 * chunk_values<Stored>;
  static constexpr int tile_chunks = 32 / chunk_values<Stored>;
  static constexpr bool narrow = std::is_same_v<Stored, Bfloat16>;
  /// The order of the results among a warp's lanes.
  using Order = std::conditional_t<narrow, DepthMajorTile<32>, EntryMajorTile<32>>;

  __device__ PixelSum(const FilterGradientArguments& arguments, int tile, unsigned ones) : arguments_(arguments) {
    const int lane = threadIdx.x % 32;
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const int chunk = tile * tile_chunks + (narrow ? 2 * i + lane / 8 % 2 : lane / 4);
      const bool is_real = chunk < arguments.source.chunks;
      chunks_[i] = {settled(is_real ? ones + chunk_bytes + arguments.source.offset_of(chunk) : ones),
                    settled(is_real ? -1 : 0)};
    }
    own_pixel_ = settled(narrow ? lane / 16 * 8 + lane % 8 : lane % 4 * 2);
    dy_ = settled(ones + arguments.dy_start + (narrow ? lane % 16 : own_pixel_) * arguments.dy_pitch +
                  (narrow ? lane / 16 : lane / 4) * chunk_bytes);
  }

  /// Adds every `stride`-th step from pixel `first` on.
  __device__ void add(Accumulator& sums, int first, int stride, int pixels) const {
#pragma unroll 2
    for (; first < pixels; first += stride) multiply(sums, read(first, pixels - 1));
  }

 private:
  /// Beyond the last pixel dy is zero, and x is that of the last.
  __device__ Factors read(int first, int last) const {
    const auto window = [&](int pixel) {
      int y = min(first + pixel, last);
      const int x = arguments_.width.split(y);
      return y * arguments_.source.row_bytes + x * arguments_.source.pixel_bytes;
    };
    const unsigned dy = dy_ + first * arguments_.dy_pitch;
    const int own = window(own_pixel_);
    if constexpr (narrow) {
      return {{load_transposed_matrices(chunks_[0].at(own)), load_transposed_matrices(chunks_[1].at(own))},
              {load_transposed_matrices(dy), load_transposed_matrices(dy + 2 * chunk_bytes)}};
    } else {
      return {{load_shared(chunks_[0].at(own)), load_shared(chunks_[0].at(window(own_pixel_ + 1)))},
              {load_shared(dy), load_shared(dy + arguments_.dy_pitch)}};
    }
  }

  __device__ static void multiply(Accumulator& sums, const Factors& factors) {
    if constexpr (narrow) {
      multiply_step<Stored>(sums, factors);
    } else {
      const Words rows[]{to_tf32(factors.rows[0]), to_tf32(factors.rows[1])};
      const Words columns[]{to_tf32(factors.columns[0]), to_tf32(factors.columns[1])};
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        const int u = i / 4 * 2;
        multiply_tile<Stored>(sums, u, i % 4, {rows[0][u], rows[0][u + 1], rows[1][u], rows[1][u + 1]},
                              columns[0][i % 4], columns[1][i % 4]);
      }
    }
  }

  const FilterGradientArguments& arguments_;
  ChunkPlace chunks_[2];
  int own_pixel_;
  unsigned dy_;
};

/// Which row of a part a row of the tiles is; negative if none.
template <class Stored>
__device__ int part_row(const FilterGradientArguments& arguments, unsigned row) {
  const int chunk = row / chunk_values<Stored>;
  const int i = row % chunk_values<Stored>;
  const bool is_bias = arguments.sums_bias && chunk == arguments.source.chunks && i == 0;
  return is_bias ? arguments.m : arguments.source.entry_of<Stored>(chunk, i);
}

__device__ float* own_part(const FilterGradientArguments& arguments) {
  return arguments.parts + (std::int64_t{blockIdx.x} * arguments.part_size + 32 * blockIdx.y);
}

template <class Stored, int V>
__device__ void write_part(const FilterGradientArguments& arguments, const TileResults<32>& results, int first_tile) {
  const int column = threadIdx.x % (32 / V) * V;
  if (32 * blockIdx.y + column >= arguments.n) return;
  float* part = own_part(arguments) + column;
#pragma unroll 1
  for (int row = threadIdx.x / (32 / V); row < 32 * arguments.tiles.value; row += blockDim.x / (32 / V)) {
    const int entry = part_row<Stored>(arguments, 32 * first_tile + row);
    if (entry >= 0) store(part + entry * arguments.n, results.at<V>(row, column));
  }
}

template <class Stored>
__global__ void __launch_bounds__(32 * most_band_warps)
    band_filter_kernel(const __grid_constant__ FilterGradientArguments arguments) {
  using Sum = PixelSum<Stored>;
  extern __shared__ Words shared_words[];
  const unsigned shared = shared_address(shared_words);
  const BandSource& source = arguments.source;
  const int first_column = 32 * blockIdx.y;
  const int first_tile = arguments.tiles.value * blockIdx.z;
  int group = threadIdx.x / 32;
  const int tile = first_tile + arguments.tiles.split(group);
  const bool computes = group < arguments.groups;
  const Sum sum(arguments, tile, shared);
  if (threadIdx.x == 0) {
    const unsigned ones = Sum::narrow ? bfloat16_pair(1, 1) : __float_as_uint(1);
    shared_words[0] = {ones, ones, ones, ones};
  }

  const unsigned x_box = shared + chunk_bytes;
  const unsigned dy_box = shared + arguments.dy_start;
  Accumulator sums{};
#pragma unroll 1
  for (int item = blockIdx.x; item < arguments.items; item += gridDim.x) {
    const BandSource::Band band = source.band(item);
    const BoxCopier::Corner x_corner = source.corner_of(band);
    const BoxCopier::Corner dy_corner{band.image, band.first_row, first_column, min(32, arguments.n - first_column),
                                      band.rows};
    const BoxCopier::Column x_column = source.copier.first_column<Stored>(x_box, x_corner);
    const BoxCopier::Column dy_column = arguments.dy.first_column<Stored>(dy_box, dy_corner);
    if (item == blockIdx.x) {
      await_earlier_kernels(arguments);
    } else {
      __syncthreads();
    }
    arguments.dy.start<Stored>(dy_box, dy_corner, dy_column);
    source.copier.start<Stored>(x_box, x_corner, x_column);
    end_copy_group();
    await_copy_groups<0>();
    __syncthreads();
    if (computes)
      sum.add(sums, group * Sum::step_pixels, arguments.groups * Sum::step_pixels, band.rows * source.width);
  }

  if (arguments.groups == 1 && arguments.packed) {
#pragma unroll
    for (int u = 0; u < 4; ++u) {
      const int entry = part_row<Stored>(arguments, 32 * tile + Sum::Order::entry_of(u, threadIdx.x % 32 / 4));
      float* row = own_part(arguments) + entry * arguments.n;
      for_each_run<typename Sum::Order>(sums, u, [&](int column, const auto& pack) {
        if (computes && entry >= 0 && first_column + column < arguments.n) store(row + column, pack);
      });
    }
    return;
  }
  float* spilled = reinterpret_cast<float*>(shared_words);
  __syncthreads();
  if (computes) {
    spill<typename Sum::Order, typename Sum::Order>(sums, spilled + threadIdx.x / 32 * BandLayout::warp_results,
                                                    TileResults<32>::pitch);
  }
  __syncthreads();
  const TileResults<32> results{spilled, arguments.groups, arguments.tiles.value * BandLayout::warp_results};
  if (arguments.packed) return write_part<Stored, 4>(arguments, results, first_tile);
  write_part<Stored, 1>(arguments, results, first_tile);
}

}  // namespace

void launch_band_filter_gradient(const Product& product, const Launch& launch) {
  const BandLayout layout(product);
  const auto [m, n, k] = product.size();
  const auto narrow = [](std::int64_t value) { return static_cast<int>(value); };
  const FilterGradientArguments arguments{.source = {product.conv, layout, launch},
                                          .dy = {product.conv.y, layout.dy, layout, launch},
                                          .dy_start = narrow(chunk_bytes + layout.source.bytes()),
                                          .dy_pitch = narrow(layout.dy.pitch()),
                                          .items = narrow(layout.images * layout.bands),
                                          .groups = product.groups,
                                          .width = layout.width,
                                          .tiles = layout.tiles,
                                          .parts = launch.data<float>(product.gradients),
                                          .part_size = narrow(product.part_size()),
                                          .m = narrow(m),
                                          .n = narrow(n),
                                          .sums_bias = product.sums_bias,
                                          .packed = packs_of_four(n, {product.gradients})};
  launch_kernel(product.precision == Precision::bf16 ? band_filter_kernel<Bfloat16> : band_filter_kernel<float>,
                dim3(product.splits, ceil_div(n, 32), product.filter_slices), 32 * layout.warps,
                layout.shared_bytes(product), stream_of(launch), arguments);
}

}  // namespace oribi::cuda
