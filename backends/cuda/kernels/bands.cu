// Convolutions with unit strides, where a block holds a band of one image in shared memory. A tap is then just an
// offset there, and the inner loops are nothing but loads and matrix instructions.
#include "kernels/box_copy.cuh"
#include "kernels/tile_results.cuh"
#include "kernels/warp_product.cuh"

namespace oribi::cuda {
namespace {

struct BandArguments {
  BoxCopier source, other;
  int top, left;  ///< Where an image's first band starts in the source; padding makes them negative.
  int source_width, channels, pitch, source_floats;
  int m, height, rows, items, taps, groups;
  Divisor width, windows_across, bands, tiles, taps_across, source_channels;
  ResultWriter writer;
  bool sums_bias;
};

/// Four 8 x 4 matrices, of which lane l names row l % 8 of matrix l / 8, and gets entry (l / 4, l % 4) of each.
__device__ Quad load_matrices(const float* row) {
  unsigned a = 0, b = 0, c = 0, d = 0;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row))));
  return {__uint_as_float(a), __uint_as_float(b), __uint_as_float(c), __uint_as_float(d)};
}

/// A lane's four entries of n, at k = t and at k = t + 4.
struct Columns {
  Quad near, far;

  /// From rows of 32 entries of n, at the lane's own first value.
  __device__ static Columns along_n(const float* own) {
    return {load<4>(own), load<4>(own + 4 * BandLayout::column_pitch)};
  }
  __device__ static const float* own_along_n(const float* other) {
    return other + threadIdx.x % 4 * BandLayout::column_pitch + threadIdx.x % 32 / 4 * 4;
  }

  /// From 32 rows of k, at the lane's own row.
  __device__ static Columns along_k(const float* own) { return {load_matrices(own), load_matrices(own + 4)}; }
};

/// Adds the product of two 16 x 8 tiles with 8 x 32.
__device__ void multiply_eight(Accumulator& sums, const Quad& upper, const Quad& lower, const Columns& columns) {
  const Quad rows[2]{to_tf32(upper), to_tf32(lower)};
#pragma unroll
  for (int v = 0; v < 4; ++v) {
#pragma unroll
    for (int i = 0; i < 2; ++i)
      multiply_tile(sums, 2 * i, v, rows[i], to_tf32(columns.near[v]), to_tf32(columns.far[v]));
  }
}

__device__ float* own_results(float* shared) { return shared + threadIdx.x / 32 * BandLayout::warp_results; }

constexpr int band_threads = 32 * BandLayout::most_warps;

template <Pass pass>
__global__ void __launch_bounds__(band_threads) band_kernel(const __grid_constant__ BandArguments arguments) {
  constexpr bool forward = pass == Pass::forward;
  extern __shared__ Quad shared_quads[];
  float* band = shared_quads[0].values;
  float* filter = band + arguments.source_floats;
  int image = blockIdx.x;
  const int first_row = arguments.bands.split(image) * arguments.rows;
  const int first_column = 32 * blockIdx.y;
  await_earlier_kernels();
  arguments.source.start(band, {image, arguments.top + first_row, arguments.left, 0});
  arguments.other.start(filter, {0, 0, forward ? 0 : first_column, forward ? first_column : 0});
  end_copy_group();

  const int pixels = min(arguments.rows, arguments.height - first_row) * arguments.width.value;
  const int lane = threadIdx.x % 32;
  int group = threadIdx.x / 32;
  const int tile = arguments.tiles.split(group);
  const bool computes = group < arguments.groups && 32 * tile < pixels;
  const float* corners[2];
  for (int i = 0; i < 2; ++i) {
    int y = min(32 * tile + 16 * i + lane % 16, pixels - 1);
    const int x = arguments.width.split(y);
    corners[i] = band + (y * arguments.source_width + x) * arguments.pitch + lane / 16 * 4;
  }
  const float* own_filter = forward ? Columns::own_along_n(filter) : filter + lane * arguments.pitch;
  Accumulator sums{};
  await_copy_groups<0>();
  __syncthreads();

#pragma unroll 1
  for (int tap = computes ? group : arguments.taps; tap < arguments.taps; tap += arguments.groups) {
    int down = tap;
    const int across = arguments.taps_across.split(down);
    const int offset = (down * arguments.source_width + across) * arguments.pitch;
    const float* upper = corners[0] + offset;
    const float* lower = corners[1] + offset;
    // The input's gradient is a convolution with the filter turned round.
    const float* weights = own_filter + (forward ? tap * arguments.channels * BandLayout::column_pitch
                                                 : (arguments.taps - 1 - tap) * 32 * arguments.pitch);
#pragma unroll 2
    for (int channel = 0; channel < arguments.channels; channel += 8) {
      multiply_eight(sums, load_matrices(upper + channel), load_matrices(lower + channel),
                     forward ? Columns::along_n(weights + channel * BandLayout::column_pitch)
                             : Columns::along_k(weights + channel));
    }
  }
  __syncthreads();
  using FilterTile = std::conditional_t<forward, EntryMajorTile<32>, DepthMajorTile<32>>;
  if (computes) spill<DepthMajorTile<32>, FilterTile>(sums, own_results(band), TileResults<32>::pitch);
  __syncthreads();

  const TileResults<32> results{band, arguments.groups, arguments.tiles.value * BandLayout::warp_results};
  const int first_pixel = (image * arguments.height + first_row) * arguments.width.value;
  if (forward && arguments.writer.pools()) {
    return arguments.writer.write_pooled(results, arguments.windows_across, first_pixel / 4, pixels / 4, first_column);
  }
  arguments.writer.write(results, 0, first_pixel, pixels, first_column);
}

/// Which of a warp's 32 rows of the filter gradient the u-th of lane group g is: neighbours come in one load.
struct PairedRows {
  __device__ static int entry_of(int u, int g) { return u / 2 * 16 + 2 * g + u % 2; }
};

/// Each block sums over several bands. `Paired` says that a pixel's channels can be loaded two at a time.
template <bool Paired>
__global__ void __launch_bounds__(32 * BandLayout::most_filter_tiles)
    band_filter_kernel(const __grid_constant__ BandArguments arguments) {
  extern __shared__ Quad shared_quads[];
  float* band = shared_quads[0].values;
  float* dy = band + arguments.source_floats;
  const int first_column = 32 * blockIdx.y;
  const int first_entry = 32 * arguments.tiles.value * blockIdx.z;
  const int lane = threadIdx.x % 32;
  int group = threadIdx.x / 32;
  const int tile = arguments.tiles.split(group);
  const bool computes = group < arguments.groups && first_entry + 32 * tile < arguments.m;
  const bool sums_bias = arguments.sums_bias && blockIdx.z == 0;
  int entries[4];
  for (int u = 0; u < 4; ++u) {
    int down = min(first_entry + 32 * tile + PairedRows::entry_of(u, lane / 4), arguments.m - (Paired ? 2 : 1));
    const int channel = arguments.source_channels.split(down);
    const int across = arguments.taps_across.split(down);
    entries[u] = (down * arguments.source_width + across + lane % 4) * arguments.pitch + channel;
  }
  const auto load_rows = [&](const float* near, int u) {
    const float* far = near + 4 * arguments.pitch;
    if constexpr (Paired) {
      const Pack<float, 2> first = load<2>(near + entries[u]);
      const Pack<float, 2> second = load<2>(far + entries[u]);
      return Quad{first[0], first[1], second[0], second[1]};
    } else {
      return Quad{near[entries[u]], near[entries[u + 1]], far[entries[u]], far[entries[u + 1]]};
    }
  };

  Accumulator sums{};
  Quad bias{};
  await_earlier_kernels();
#pragma unroll 1
  for (int item = blockIdx.x; item < arguments.items; item += gridDim.x) {
    int image = item;
    const int first_row = arguments.bands.split(image) * arguments.rows;
    const int rows = min(arguments.rows, arguments.height - first_row);
    arguments.source.start(band, {image, arguments.top + first_row, arguments.left, 0});
    arguments.other.start(dy, {image, first_row, 0, first_column}, rows);
    end_copy_group();
    await_copy_groups<0>();
    __syncthreads();
    const int end = computes ? rows * arguments.source_width : 0;
#pragma unroll 2
    for (int k = 8 * group; k < end; k += 8 * arguments.groups) {
      const Columns columns = Columns::along_n(Columns::own_along_n(dy) + k * BandLayout::column_pitch);
      multiply_eight(sums, load_rows(band + k * arguments.pitch, 0), load_rows(band + k * arguments.pitch, 2), columns);
      for (int v = 0; v < 4; ++v) bias[v] += columns.near[v] + columns.far[v];
    }
    __syncthreads();
  }

  const int group_floats = arguments.tiles.value * BandLayout::warp_results;
  float* bias_rows = band + arguments.groups * group_floats;
  if (computes) spill<PairedRows, EntryMajorTile<32>>(sums, own_results(band), TileResults<32>::pitch);
  if (computes && sums_bias && tile == 0) spill_bias(bias, bias_rows + 32 * group);
  __syncthreads();
  if (sums_bias)
    arguments.writer.write_bias_row<32>(bias_rows, arguments.groups, blockIdx.x, arguments.m, first_column);
  arguments.writer.write(TileResults<32>{band, arguments.groups, group_floats}, blockIdx.x, first_entry,
                         min(32 * arguments.tiles.value, arguments.m - first_entry), first_column);
}

BandArguments band_arguments(const Product& product, const BandLayout& layout, const Launch& launch) {
  const Convolution& conv = product.conv;
  const Window& window = conv.window;
  const bool reversed = conv.pass == Pass::grad_input;
  const std::int64_t taps = window.height * window.width;
  Operand other = conv.right();
  if (conv.pass != Pass::grad_filter) other.dims = {1, taps, other.dims[2], other.dims[3]};
  const auto narrow = [](std::int64_t value) { return static_cast<int>(value); };
  return {.source = {conv.left(), layout.source, 32 * layout.warps, launch},
          .other = {other, layout.other, 32 * layout.warps, launch},
          .top = narrow(reversed ? window.pad_top + 1 - window.height : -window.pad_top),
          .left = narrow(reversed ? window.pad_left + 1 - window.width : -window.pad_left),
          .source_width = narrow(layout.source.width),
          .channels = narrow(layout.source.channels),
          .pitch = narrow(layout.source.pitch),
          .source_floats = narrow(layout.source.floats()),
          .m = narrow(product.size().m),
          .height = narrow(layout.height),
          .rows = narrow(layout.rows),
          .items = narrow(layout.images * layout.bands),
          .taps = narrow(taps),
          .groups = product.groups,
          .width = layout.width,
          .windows_across = ceil_div(layout.width, 2),
          .bands = layout.bands,
          .tiles = layout.tiles,
          .taps_across = window.width,
          .source_channels = conv.left().dims[3],
          .writer = {product, launch},
          .sums_bias = product.sums_bias};
}

}  // namespace

void launch_band_product(const Product& product, const Launch& launch) {
  const BandLayout layout(product);
  launch_kernel(product.conv.pass == Pass::forward ? band_kernel<Pass::forward> : band_kernel<Pass::grad_input>,
                dim3(layout.images * layout.bands, ceil_div(product.size().n, 32)), 32 * layout.warps,
                layout.shared_bytes(), stream_of(launch), band_arguments(product, layout, launch));
}

void launch_band_filter_gradient(const Product& product, const Launch& launch) {
  const BandLayout layout(product);
  const auto [m, n, k] = product.size();
  launch_kernel(layout.source.channels % 2 == 0 ? band_filter_kernel<true> : band_filter_kernel<false>,
                dim3(product.splits, ceil_div(n, 32), ceil_div(m, 32 * layout.tiles)), 32 * layout.warps,
                layout.shared_bytes(), stream_of(launch), band_arguments(product, layout, launch));
}

}  // namespace oribi::cuda
