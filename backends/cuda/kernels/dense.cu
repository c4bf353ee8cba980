// Small dense products, where waiting for memory is all the cost. A block makes 32 x 32 results; each of its warps
// takes a slice of k straight into registers, so that the whole product is one or two round trips.
#include "kernels/tile_results.cuh"
#include "kernels/warp_product.cuh"

namespace oribi::cuda {
namespace {

/// The first `count` (which may be anything) of four floats, and zeros. No branches, so that loads overlap.
template <bool Packed>
__device__ Quad load_up_to_four(const float* values, int index, int count) {
  Quad quad{};
  if constexpr (Packed) {
    if (count > 0) quad = load<4>(values + index);
  } else {
    for (int i = 0; i < 4; ++i) quad[i] = i < count ? values[index + i] : 0;
  }
  return quad;
}

struct DenseOperand {
  const float* values;
  int entries, depth;

  template <class Tile, bool Packed>
  __device__ Fragment fragment(int first, int k, int g) const {
    Fragment result;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if constexpr (Tile::depth_major) {
        const int entry = first + Tile::entry_of(i, g);
        const Quad quad = load_up_to_four<Packed>(values, entry * depth + k, entry < entries ? depth - k : 0);
        for (int e = 0; e < 4; ++e) result.values[i][e] = quad[e];
      } else {
        const int entry = first + Tile::entry_of(0, g);
        const Quad quad =
            load_up_to_four<Packed>(values, (k + i) * entries + entry, k + i < depth ? entries - entry : 0);
        for (int u = 0; u < 4; ++u) result.values[u][i] = quad[u];
      }
    }
    return result;
  }
};

struct DenseArguments {
  DenseOperand a, b;
  Divisor tiles_across;
  ResultWriter writer;
  bool sums_bias;
};

constexpr int most_dense_warps = 16;
constexpr int dense_warp_floats = 32 * TileResults<32>::pitch;

template <class TileA, class TileB, bool Packed>
__global__ void __launch_bounds__(32 * most_dense_warps)
    dense_kernel(const __grid_constant__ DenseArguments arguments) {
  extern __shared__ Quad shared_quads[];
  float* shared = shared_quads[0].values;
  int first_row = blockIdx.x;
  const int first_column = 32 * arguments.tiles_across.split(first_row);
  first_row *= 32;
  const int warp = threadIdx.x / 32;
  const int warps = blockDim.x / 32;
  const int g = threadIdx.x % 32 / 4;
  const int t = threadIdx.x % 4;
  Accumulator sums{};
  Quad bias{};

  await_earlier_kernels();
#pragma unroll 1
  for (int k = (blockIdx.y * warps + warp) * slice_depth; k < arguments.a.depth; k += gridDim.y * warps * slice_depth) {
    Fragment a[2], b[2];
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      a[half] = arguments.a.fragment<TileA, Packed>(first_row, k + 16 * half + 4 * t, g);
      b[half] = arguments.b.fragment<TileB, Packed>(first_column, k + 16 * half + 4 * t, g);
    }
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      multiply_tf32(sums, a[half], b[half]);
      for (int i = 0; i < 16; ++i) bias[i / 4] += b[half].values[i / 4][i % 4];
    }
  }
  spill<TileA, TileB>(sums, shared + warp * dense_warp_floats, TileResults<32>::pitch);
  float* bias_rows = shared + warps * dense_warp_floats;
  const bool sums_bias = !TileA::depth_major && arguments.sums_bias && first_row == 0;
  if (sums_bias) spill_bias(bias, bias_rows + 32 * warp);
  __syncthreads();
  const int m = arguments.a.entries;
  if (sums_bias) arguments.writer.write_bias_row<32>(bias_rows, warps, blockIdx.y, m, first_column);
  arguments.writer.write(TileResults<32>{shared, warps, dense_warp_floats}, blockIdx.y, first_row,
                         min(32, m - first_row), first_column);
}

template <bool Packed>
constexpr std::array dense_kernels{dense_kernel<DepthMajorTile<32>, EntryMajorTile<32>, Packed>,
                                   dense_kernel<DepthMajorTile<32>, DepthMajorTile<32>, Packed>,
                                   dense_kernel<EntryMajorTile<32>, EntryMajorTile<32>, Packed>};

}  // namespace

void launch_dense_product(const Product& product, const Launch& launch) {
  const Convolution& conv = product.conv;
  const Operand& a = conv.left();
  const Operand& b = conv.right();
  const auto [m, n, k] = product.size();
  const DenseArguments arguments{{launch.data<float>(a), static_cast<int>(m), static_cast<int>(k)},
                                 {launch.data<float>(b), static_cast<int>(n), static_cast<int>(k)},
                                 ceil_div(n, 32),
                                 {product, launch},
                                 product.sums_bias};
  const bool packed = packs_of_four(a.dims[3], {a}) && packs_of_four(b.dims[3], {b});
  launch_kernel((packed ? dense_kernels<true> : dense_kernels<false>)[static_cast<std::size_t>(conv.pass)],
                dim3(ceil_div(m, 32) * ceil_div(n, 32), product.splits), 32 * product.groups,
                4 * product.groups * (dense_warp_floats + 32), stream_of(launch), arguments);
}

}  // namespace oribi::cuda
