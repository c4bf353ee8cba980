// The gradient of take, which is that of an Embedding. A stable sort fixes the order of each sum, without atomics.
#include <bit>
#include <cub/device/device_radix_sort.cuh>

#include "kernels/launch.cuh"

namespace oribi::cuda {
namespace {

constexpr int taken_warps = 16;
constexpr int own_columns = 4;

/// An index outside the table counts as the row after its last.
__global__ void number_kernel(const std::int32_t* indices, unsigned* keys, int* numbers, int count, unsigned rows) {
  await_earlier_kernels();
  const unsigned i = blockIdx.x * block_threads + threadIdx.x;
  if (i >= count) return;
  keys[i] = min(static_cast<unsigned>(indices[i]), rows);
  numbers[i] = static_cast<int>(i);
}

__global__ void starts_kernel(const unsigned* sorted, int* starts, int count, unsigned rows) {
  await_earlier_kernels();
  const unsigned row = blockIdx.x * block_threads + threadIdx.x;
  int first = 0;
  while (count > 0) {
    const int half = count / 2;
    const bool is_before = sorted[first + half] < row;
    first += is_before ? half + 1 : 0;
    count = is_before ? count - half - 1 : half;
  }
  if (row <= rows) starts[row] = first;
}

/// A lane's columns of the rows of dy that entries [first, end) name, in turns of up to 32 that lie `step` apart. They
/// come in packs of V.
template <int V, class F>
__device__ Pack<F, own_columns> sum_entries(const F* dy, const int* entries, int first, int end, int turn, int step,
                                            std::int64_t width, std::int64_t column) {
  Pack<F, own_columns> total{};
  for (; first < end; first += step) {
    const int count = min(end - first, turn);
    const int own = entries[first + min(static_cast<int>(threadIdx.x), count - 1)];
#pragma unroll 4
    for (int i = 0; i < count; ++i) {
      const F* row = dy + __shfl_sync(full_warp, own, i) * width;
#pragma unroll
      for (int j = 0; j < own_columns; j += V) {
        const Pack<F, V> pack = load<V>(row + min(column + 32 * j, width - V));
        for (int k = 0; k < V; ++k) total[j + k] += pack[k];
      }
    }
  }
  return total;
}

/// A warp sums a row. All warps of the block share one that many indices name, such as a text's padding.
template <int V, class F>
__global__ void __launch_bounds__(32 * taken_warps)
    sum_taken_rows_kernel(const F* dy, const int* starts, const int* entries, F* dx, std::int64_t rows,
                          std::int64_t width, Divisor tiles_across, int block_rows) {
  __shared__ Pack<F, own_columns> shares[taken_warps][32];
  const int lane = static_cast<int>(threadIdx.x);
  const int warp = static_cast<int>(threadIdx.y);
  int tile = static_cast<int>(blockIdx.x);
  const std::int64_t column = std::int64_t{tiles_across.split(tile)} * 32 * own_columns + lane * V;
  const std::int64_t top = std::int64_t{tile} * block_rows;
  await_earlier_kernels();
  const int start = starts[min(top + min(lane, block_rows), rows)];
  const auto start_of = [&](int row) { return __shfl_sync(full_warp, start, row); };
  const unsigned crowded = __ballot_sync(full_warp, __shfl_down_sync(full_warp, start, 1) - start > 32);
  Pack<F, own_columns> total{};
  if ((crowded >> warp & 1U) == 0)
    total = sum_entries<V>(dy, entries, start_of(warp), start_of(warp + 1), 32, 32, width, column);
  for (unsigned left = crowded; left != 0; left &= left - 1) {
    const int row = __ffs(static_cast<int>(left)) - 1;
    const int turn = min((start_of(row + 1) - start_of(row) + taken_warps - 1) / taken_warps, 32);
    shares[warp][lane] = sum_entries<V>(dy, entries, start_of(row) + turn * warp, start_of(row + 1), turn,
                                        turn * taken_warps, width, column);
    __syncthreads();
    for (int other = 0; warp == row && other < taken_warps; ++other) total = total + shares[other][lane];
    __syncthreads();
  }
  if (warp >= block_rows || top + warp >= rows) return;
  for (int j = 0; j < own_columns; j += V) {
    Pack<F, V> pack;
    for (int k = 0; k < V; ++k) pack[k] = total[j + k];
    if (column + 32 * j < width) store(dx + (top + warp) * width + column + 32 * j, pack);
  }
}

/// Without a workspace, it only tells how many bytes that needs. Before those lie three arrays for the keys and
/// numbers.
std::size_t sort(unsigned* arrays, int* entries, int count, std::int64_t rows, std::size_t bytes, cudaStream_t stream) {
  const auto array = [&](std::int64_t number) { return arrays == nullptr ? nullptr : arrays + number * count; };
  check(cub::DeviceRadixSort::SortPairs(array(3), bytes, array(0), array(1), reinterpret_cast<int*>(array(2)), entries,
                                        count, 0, std::bit_width(static_cast<std::uint64_t>(rows)), stream),
        "to sort indices");
  return bytes;
}

}  // namespace

TakenRows::TakenRows(ProgramBuilder& builder, const BufferView& indices, std::int64_t rows)
    : starts(builder.scratch(Type::int32, rows + 1)), entries(builder.scratch(Type::int32, indices.size())) {
  if (std::max(rows, indices.size()) >= INT32_MAX - 1024)
    throw std::runtime_error("take has fewer than 2^31 rows and indices on a GPU");
  workspace = builder.scratch(
      Type::uint8, 3 * indices.bytes() + sort(nullptr, nullptr, static_cast<int>(indices.size()), rows, 0, nullptr));
}

void launch_sort(const BufferView& indices, const TakenRows& taken, const Launch& launch) {
  const auto count = static_cast<int>(indices.size());
  const auto rows = static_cast<unsigned>(taken.starts.size() - 1);
  auto* const arrays = launch.data<unsigned>(taken.workspace);
  launch_kernel(number_kernel, ceil_div(count, block_threads), block_threads, 0, stream_of(launch),
                launch.data<std::int32_t>(indices), arrays, reinterpret_cast<int*>(arrays + 2 * indices.size()), count,
                rows);
  sort(arrays, launch.data<int>(taken.entries), count, rows, taken.workspace.bytes() - 3 * indices.bytes(),
       stream_of(launch));
  launch_kernel(starts_kernel, ceil_div(rows + 1, block_threads), block_threads, 0, stream_of(launch), arrays + count,
                launch.data<int>(taken.starts), count, rows);
}

void launch_take_grad(const BufferView& dy, const TakenRows& taken, const BufferView& dx, const Launch& launch) {
  const std::int64_t rows = dx.dims[0];
  const std::int64_t width = dx.size() / rows;
  const std::int64_t tiles_across = ceil_div(width, 32 * own_columns);
  // A small table has crowded rows, which a block takes one after another.
  const auto block_rows = static_cast<int>(
      std::clamp<std::int64_t>(rows * tiles_across / (2 * hardware().multiprocessors), 1, taken_warps));
  dispatch_float(dx.type, [&]<class F>() {
    const auto kernel = packs_of_four(width, {dy, dx}) ? sum_taken_rows_kernel<4, F> : sum_taken_rows_kernel<1, F>;
    launch_kernel(kernel, ceil_div(rows, block_rows) * tiles_across, {32, taken_warps}, 0, stream_of(launch),
                  launch.data<F>(dy), launch.data<int>(taken.starts), launch.data<int>(taken.entries),
                  launch.data<F>(dx), rows, width, tiles_across, block_rows);
  });
}

}  // namespace oribi::cuda
