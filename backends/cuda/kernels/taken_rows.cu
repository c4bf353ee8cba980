// The gradient of take, which is that of an Embedding.
#include "kernels/kernels.hpp"
#include "kernels/launch.cuh"

namespace oribi::cuda {
namespace {

constexpr int taken_warps = 16;
constexpr int taken_rows = 8;
constexpr int taken_loads = 8;

/// A block sums 32 columns of a few rows. Its warps share out the indices, so that a row which most of them name, such
/// as a text's padding, does not wait for one load after another. The order of the sum is fixed, without atomics.
template <class F>
__global__ void __launch_bounds__(32 * taken_warps)
    sum_taken_rows_kernel(const F* dy, const std::int32_t* indices, F* dx, std::int64_t count, std::int64_t rows,
                          std::int64_t width) {
  __shared__ F sums[taken_warps][taken_rows][32];
  const int lane = static_cast<int>(threadIdx.x);
  const int warp = static_cast<int>(threadIdx.y);
  const std::int64_t tiles_across = (width + 31) / 32;
  const std::int64_t top = blockIdx.x / tiles_across * taken_rows;
  const std::int64_t column = blockIdx.x % tiles_across * 32 + lane;
  for (int row = 0; row < taken_rows; ++row) sums[warp][row][lane] = 0;
  await_earlier_kernels();

  for (std::int64_t first = 32 * warp; first < count; first += 32 * taken_warps) {
    const std::int64_t own = first + lane < count ? indices[first + lane] - top : -1;
    unsigned hits = __ballot_sync(full_warp, own >= 0 && own < taken_rows);
    while (hits != 0) {
      F values[taken_loads];
      int targets[taken_loads];
#pragma unroll
      for (int i = 0; i < taken_loads; ++i) {
        const int source = __ffs(static_cast<int>(hits)) - 1;
        hits &= hits - 1;
        targets[i] = source < 0 ? 0 : __shfl_sync(full_warp, static_cast<int>(own), source);
        values[i] = source >= 0 && column < width ? dy[(first + source) * width + column] : 0;
      }
#pragma unroll
      for (int i = 0; i < taken_loads; ++i) sums[warp][targets[i]][lane] += values[i];
    }
  }
  __syncthreads();
  if (warp >= taken_rows || top + warp >= rows || column >= width) return;
  F total = 0;
  for (int part = 0; part < taken_warps; ++part) total += sums[part][warp][lane];
  dx[(top + warp) * width + column] = total;
}

}  // namespace

void launch_take_grad(const OpArguments& op, const Launch& launch) {
  const Operand& dx = op.outputs[0];
  const std::int64_t rows = dx.dims[0];
  const std::int64_t width = dx.size() / rows;
  const auto blocks = static_cast<unsigned>(ceil_div(rows, taken_rows) * ceil_div(width, 32));
  dispatch_float(dx.type, [&]<class F>() {
    launch_kernel(sum_taken_rows_kernel<F>, blocks, {32, taken_warps}, 0, stream_of(launch),
                  launch.data<F>(op.inputs[0]), launch.data<std::int32_t>(op.inputs[1]), launch.data<F>(dx),
                  op.inputs[1].size(), rows, width);
  });
}

}  // namespace oribi::cuda
