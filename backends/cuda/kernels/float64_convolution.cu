// Convolutions in float64: each pass is a matrix product, (rows, depth) by (depth, columns), whose factors are gathered
// into shared memory slice by slice.
#include "kernels/float64_convolution.hpp"
#include "kernels/launch.cuh"

namespace oribi::cuda {
namespace {

constexpr int wide_tile = 32;
constexpr int wide_slice = 16;
constexpr int wide_lanes = 16;  ///< Threads along each side of a tile.
static_assert(wide_lanes * wide_lanes == block_threads);

struct WideAxis {
  Divisor input, output, stride, taps;
  int dilation, pad;

  WideAxis(std::int64_t in, std::int64_t out, std::int64_t step, std::int64_t size, std::int64_t gap,
           std::int64_t margin)
      : input(in),
        output(out),
        stride(step),
        taps(size),
        dilation(static_cast<int>(gap)),
        pad(static_cast<int>(margin)) {}
};

struct WideGeometry {
  WideAxis down, across;
  Divisor channels, filters;

  WideGeometry(const Operand& x, const Operand& y, const Window& window)
      : down(x.dims[1], y.dims[1], window.stride_h, window.height, window.dilation_h, window.pad_top),
        across(x.dims[2], y.dims[2], window.stride_w, window.width, window.dilation_w, window.pad_left),
        channels(x.dims[3]),
        filters(y.dims[3]) {}

  /// The value of x under entry (r, s, channel) of an output pixel's window.
  __device__ double under_window(const double* x, int pixel, int entry) const {
    const int channel = channels.split(entry);
    const int s = across.taps.split(entry);
    const int w = across.output.split(pixel) * across.stride.value - across.pad + s * across.dilation;
    const int h = down.output.split(pixel) * down.stride.value - down.pad + entry * down.dilation;
    if (h < 0 || h >= down.input.value || w < 0 || w >= across.input.value) return 0;
    return x[((pixel * down.input.value + h) * across.input.value + w) * channels.value + channel];
  }

  /// The value of dy that entry (r, s, filter) of the kernel carries back to an input pixel.
  __device__ double over_pixel(const double* dy, int pixel, int entry) const {
    const int filter = filters.split(entry);
    const int s = across.taps.split(entry);
    int q = across.input.split(pixel) + across.pad - s * across.dilation;
    int p = down.input.split(pixel) + down.pad - entry * down.dilation;
    if (p < 0 || q < 0 || down.stride.split(p) != 0 || across.stride.split(q) != 0) return 0;
    if (p >= down.output.value || q >= across.output.value) return 0;
    return dy[((pixel * down.output.value + p) * across.output.value + q) * filters.value + filter];
  }
};

enum class WidePass { forward, input, filter };

struct WideProduct {
  WideGeometry g;
  const double* left;
  const double* right;
  double* result;  ///< One matrix for each block along the grid's y axis, which sums `share` of the depth.
  std::int64_t rows, columns, depth, share;
};

using WideSlice = double[wide_slice][wide_tile + 1];

/// Neighbouring threads go along the axis on which the factor's values are neighbours in memory.
template <bool along_depth, class Value>
__device__ void gather_slice(WideSlice& slice, std::int64_t first, std::int64_t count, std::int64_t start,
                             std::int64_t end, Value value) {
  for (int i = threadIdx.x; i < wide_slice * wide_tile; i += block_threads) {
    const int k = along_depth ? i % wide_slice : i / wide_tile;
    const int j = along_depth ? i / wide_slice : i % wide_tile;
    const bool is_inside = first + j < count && start + k < end;
    slice[k][j] = is_inside ? value(static_cast<int>(first + j), static_cast<int>(start + k)) : 0;
  }
}

template <WidePass pass>
__global__ void __launch_bounds__(block_threads) wide_product_kernel(const __grid_constant__ WideProduct p) {
  __shared__ WideSlice left, right;
  const std::int64_t tiles_across = (p.columns + wide_tile - 1) / wide_tile;
  const std::int64_t first_row = blockIdx.x / tiles_across * wide_tile;
  const std::int64_t first_column = blockIdx.x % tiles_across * wide_tile;
  const std::int64_t end = std::min<std::int64_t>(p.depth, (blockIdx.y + 1) * p.share);
  const int down = threadIdx.x / wide_lanes;
  const int across = threadIdx.x % wide_lanes;
  constexpr int each = wide_tile / wide_lanes;
  double sums[each][each]{};
  await_earlier_kernels();
  for (std::int64_t start = blockIdx.y * p.share; start < end; start += wide_slice) {
    gather_slice<pass != WidePass::filter>(left, first_row, p.rows, start, end, [&](int row, int k) {
      if (pass == WidePass::input) return p.g.over_pixel(p.left, row, k);
      return pass == WidePass::forward ? p.g.under_window(p.left, row, k) : p.g.under_window(p.left, k, row);
    });
    gather_slice<pass == WidePass::input>(right, first_column, p.columns, start, end, [&](int column, int k) {
      if (pass != WidePass::input) return p.right[k * p.g.filters.value + column];
      const int filter = p.g.filters.split(k);
      return p.right[(k * p.g.channels.value + column) * p.g.filters.value + filter];
    });
    __syncthreads();
    for (int k = 0; k < wide_slice; ++k) {
      for (int i = 0; i < each; ++i) {
        for (int j = 0; j < each; ++j) sums[i][j] += left[k][down + i * wide_lanes] * right[k][across + j * wide_lanes];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < each; ++i) {
    for (int j = 0; j < each; ++j) {
      const std::int64_t row = first_row + down + i * wide_lanes;
      const std::int64_t column = first_column + across + j * wide_lanes;
      if (row < p.rows && column < p.columns) p.result[(blockIdx.y * p.rows + row) * p.columns + column] = sums[i][j];
    }
  }
}

struct WideSum {
  const double* parts;
  double* total;
  std::int64_t count, size;

  __device__ void operator()(std::int64_t i) const {
    double sum = 0;
    for (std::int64_t part = 0; part < count; ++part) sum += parts[part * size + i];
    total[i] = sum;
  }
};

std::int64_t wide_tiles(const Operand& result) {
  return ceil_div(result.size() / result.last_dim(), wide_tile) * ceil_div(result.last_dim(), wide_tile);
}

/// `parts` has room for one or more arrays like `result`.
template <WidePass pass>
void launch_wide_product(const WideGeometry& geometry, const Operand& left, const Operand& right, const Operand& result,
                         const Operand& parts, const Launch& launch) {
  const std::int64_t columns = result.last_dim();
  const std::int64_t depth = right.size() / columns;
  const std::int64_t count = parts.size() / result.size();
  const WideProduct product{geometry,
                            launch.data<double>(left),
                            launch.data<double>(right),
                            launch.data<double>(parts),
                            result.size() / columns,
                            columns,
                            depth,
                            ceil_div(depth, count)};
  const dim3 grid(static_cast<unsigned>(wide_tiles(result)), static_cast<unsigned>(count));
  launch_kernel(wide_product_kernel<pass>, grid, block_threads, 0, stream_of(launch), product);
}

}  // namespace

std::int64_t float64_filter_parts(const Operand& dy, const Operand& dkernel) {
  constexpr std::int64_t wanted_blocks = 1024;
  constexpr std::int64_t least_share = 8 * wide_slice;
  return std::min(ceil_div(wanted_blocks, wide_tiles(dkernel)), ceil_div(dy.size() / dy.last_dim(), least_share));
}

void launch_float64_conv(const OpArguments& op, const Launch& launch) {
  const Operand& y = op.outputs[0];
  launch_wide_product<WidePass::forward>({op.inputs[0], y, op.attributes.as<Window>()}, op.inputs[0], op.inputs[1], y,
                                         y, launch);
}

void launch_float64_conv_grad_input(const OpArguments& op, const Launch& launch) {
  const Operand& dx = op.outputs[0];
  launch_wide_product<WidePass::input>({dx, op.inputs[0], op.attributes.as<Window>()}, op.inputs[0], op.inputs[1], dx,
                                       dx, launch);
}

void launch_float64_conv_grad_filter(const OpArguments& op, const Launch& launch) {
  const Operand& dy = op.inputs[0];
  const Operand& x = op.inputs[1];
  const Operand& dkernel = op.outputs[0];
  launch_wide_product<WidePass::filter>({x, dy, op.attributes.as<Window>()}, x, dy, dkernel, op.scratch, launch);
  for_each_index(dkernel.size(), launch,
                 WideSum{launch.data<double>(op.scratch), launch.data<double>(dkernel),
                         op.scratch.size() / dkernel.size(), dkernel.size()});
}

}  // namespace oribi::cuda
