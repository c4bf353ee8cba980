// The gradient of take, which is that of an Embedding.
#include "kernels/kernels.hpp"
#include "kernels/launch.cuh"

namespace oribi::cuda {
namespace {

constexpr int taken_warps = 16;
template <class F>
constexpr int taken_rows = 64 / sizeof(F);
constexpr int taken_loads = 8;

/// Adds the rows of dy that some of a warp's 32 indices name. `own` is the lane's row in the block.
template <class F>
__device__ void add_hits(F (&sums)[taken_rows<F>][32], const F* dy, std::int64_t width, unsigned own, bool has_column) {
  for (unsigned hits = __ballot_sync(full_warp, own < taken_rows<F>); hits != 0;) {
    F values[taken_loads];
    unsigned targets[taken_loads];
#pragma unroll
    for (int i = 0; i < taken_loads; ++i) {
      const int source = __ffs(static_cast<int>(hits)) - 1;
      hits &= hits - 1;
      targets[i] = source < 0 ? 0 : __shfl_sync(full_warp, own, source);
      values[i] = source >= 0 && has_column ? dy[source * width] : 0;
    }
#pragma unroll
    for (int i = 0; i < taken_loads; ++i) sums[targets[i]][threadIdx.x] += values[i];
  }
}

/// A block sums 32 columns of a few rows. Its warps share out the indices, so that a row which most of them name, such
/// as a text's padding, does not wait for one load after another. The order of the sum is fixed, without atomics.
template <class F>
__global__ void __launch_bounds__(32 * taken_warps)
    sum_taken_rows_kernel(const F* dy, const std::int32_t* indices, F* dx, std::int64_t count, std::int64_t rows,
                          std::int64_t width, Divisor tiles_across) {
  constexpr int turn = 32 * taken_warps;
  __shared__ F sums[taken_warps][taken_rows<F>][32];
  const int lane = static_cast<int>(threadIdx.x);
  const int warp = static_cast<int>(threadIdx.y);
  int tile = static_cast<int>(blockIdx.x);
  const std::int64_t column = std::int64_t{tiles_across.split(tile)} * 32 + lane;
  const std::int64_t top = std::int64_t{tile} * taken_rows<F>;
  for (int row = 0; row < taken_rows<F>; ++row) sums[warp][row][lane] = 0;
  await_earlier_kernels();

  // Most indices name other blocks' rows, so several turns' worth are first sifted at once.
  for (std::int64_t first = 32 * warp; first < count; first += taken_loads * turn) {
    const std::int32_t* own_indices = indices + first + lane;
    const auto left = static_cast<int>(min(count - first - lane, std::int64_t{taken_loads} * turn));
    const auto row_in = [&](int i) {
      return i * turn < left ? static_cast<unsigned>(own_indices[i * turn]) - static_cast<unsigned>(top) : ~0U;
    };
    unsigned turns = 0;
#pragma unroll
    for (int i = 0; i < taken_loads; ++i) turns |= row_in(i) < taken_rows<F> ? 1U << i : 0;
    if (__any_sync(full_warp, turns != 0) == 0) continue;
    for (turns = warp_fold(turns, [](unsigned a, unsigned b) { return a | b; }); turns != 0; turns &= turns - 1) {
      const int i = __ffs(static_cast<int>(turns)) - 1;
      add_hits(sums[warp], dy + ((first + i * turn) * width + column), width, row_in(i), column < width);
    }
  }
  __syncthreads();
  if (warp >= taken_rows<F> || top + warp >= rows || column >= width) return;
  F total = 0;
  for (int part = 0; part < taken_warps; ++part) total += sums[part][warp][lane];
  dx[(top + warp) * width + column] = total;
}

}  // namespace

void launch_take_grad(const OpArguments& op, const Launch& launch) {
  const Operand& dx = op.outputs[0];
  const std::int64_t rows = dx.dims[0];
  const std::int64_t width = dx.size() / rows;
  dispatch_float(dx.type, [&]<class F>() {
    const auto blocks = static_cast<unsigned>(ceil_div(rows, taken_rows<F>) * ceil_div(width, 32));
    launch_kernel(sum_taken_rows_kernel<F>, blocks, {32, taken_warps}, 0, stream_of(launch),
                  launch.data<F>(op.inputs[0]), launch.data<std::int32_t>(op.inputs[1]), launch.data<F>(dx),
                  op.inputs[1].size(), rows, width, Divisor(ceil_div(width, 32)));
  });
}

}  // namespace oribi::cuda
