// Reduces the middle axis of an (outer, length, inner) array, in an order that depends on the shape alone.
//
// A Rule has a type `Sum` of at most `largest_sum` bytes, and:
//   Sum identity();  Sum read(outer, position, inner);  Sum merge(Sum, Sum);  void write(outer, inner, Sum);
// It may set `in_flight`, the number of reads that a thread starts at once: 2, 4 or 8.
#pragma once

#include <bit>

#include "kernels/launch.cuh"

namespace oribi::cuda {

inline constexpr std::int64_t largest_sum = 32;

/// A block's threads lie x along the inner axis, y along the length and z along the outer axis.
struct FoldShape {
  std::int64_t outer, length, inner;
  dim3 block;
  unsigned inner_tiles;
  std::int64_t tiles;
  std::int64_t splits = 1;

  static constexpr std::int64_t blocks_wanted = 1024;
  /// A round of reads is a wait for memory. The kernel that adds up splits takes as long as this many.
  static constexpr std::int64_t few_rounds = 3;

  FoldShape(std::int64_t outer_size, std::int64_t fold_length, std::int64_t inner_size, int in_flight, bool may_split)
      : outer(outer_size), length(fold_length), inner(inner_size) {
    // Adding up the splits is short and narrow work, better spread over more blocks.
    const std::int64_t rounds = lay_out(may_split ? 32 : 2, in_flight);
    if (!may_split || rounds <= few_rounds) return;
    const std::int64_t most = blocks_wanted / tiles;
    if (most > 4 && lay_out(8, in_flight) <= few_rounds) return;
    lay_out(32, in_flight);
    splits = std::max<std::int64_t>(std::min(rounds, rounds > 2 * most ? most : most / 2), 1);
  }

 private:
  /// Returns the rounds that a thread needs without splits.
  std::int64_t lay_out(unsigned widest, int in_flight) {
    const auto threads_for = [](std::int64_t work, unsigned most) {
      return std::bit_ceil(static_cast<unsigned>(std::min<std::int64_t>(work, most)));
    };
    block.x = threads_for(inner, widest);
    block.y = threads_for(ceil_div(length, in_flight), block_threads / block.x);
    block.z = std::min(64U, block_threads / (block.x * block.y));
    inner_tiles = static_cast<unsigned>(ceil_div(inner, block.x));
    tiles = inner_tiles * ceil_div(outer, block.z);
    return ceil_div(length, std::int64_t{in_flight} * block.y);
  }
};

template <class Rule>
__host__ __device__ constexpr int reads_in_flight() {
  if constexpr (requires { Rule::in_flight; }) {
    return Rule::in_flight;
  } else {
    return 4;
  }
}

template <class Rule>
__global__ void __launch_bounds__(block_threads)
    fold_kernel(const __grid_constant__ Rule rule, const FoldShape shape, typename Rule::Sum* parts) {
  using Sum = typename Rule::Sum;
  __shared__ Sum sums[block_threads];
  const std::int64_t inner = std::int64_t{blockIdx.x % shape.inner_tiles} * blockDim.x + threadIdx.x;
  const std::int64_t outer = std::int64_t{blockIdx.x / shape.inner_tiles} * blockDim.z + threadIdx.z;
  const bool inside = inner < shape.inner && outer < shape.outer;
  await_earlier_kernels(rule);
  Sum sum = rule.identity();
  if (inside) {
    const std::int64_t step = std::int64_t{gridDim.y} * blockDim.y;
    std::int64_t position = blockIdx.y * blockDim.y + threadIdx.y;
    constexpr int count = reads_in_flight<Rule>();
    const auto add_round = [&](auto is_there) {
      Sum read[count];
#pragma unroll
      for (int i = 0; i < count; ++i) read[i] = rule.read(outer, is_there(i) ? position + i * step : position, inner);
#pragma unroll
      for (int i = 1; i < count; ++i) read[i] = is_there(i) ? read[i] : rule.identity();
#pragma unroll
      for (int half = count / 2; half > 0; half /= 2) {
#pragma unroll
        for (int i = 0; i < half; ++i) read[i] = rule.merge(read[i], read[i + half]);
      }
      sum = rule.merge(sum, read[0]);
    };
    for (; position + (count - 1) * step < shape.length; position += count * step) add_round([](int) { return true; });
    if (position < shape.length) add_round([&](int i) { return position + i * step < shape.length; });
  }
  const unsigned own = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  for (unsigned half = blockDim.y / 2; half > 0; half /= 2) {
    if (threadIdx.y >= half && threadIdx.y < 2 * half) sums[own] = sum;
    __syncthreads();
    if (threadIdx.y < half) sum = rule.merge(sum, sums[own + half * blockDim.x]);
  }
  if (!inside || threadIdx.y != 0) return;
  if (gridDim.y == 1) return rule.write(outer, inner, sum);
  parts[(outer * gridDim.y + blockIdx.y) * shape.inner + inner] = sum;
}

template <class Rule>
struct FoldParts : Rule {
  static constexpr int in_flight = 4;
  const typename Rule::Sum* parts;
  std::int64_t part_count, part_width;

  __device__ typename Rule::Sum read(std::int64_t outer, std::int64_t part, std::int64_t inner) const {
    return parts[(outer * part_count + part) * part_width + inner];
  }
};

template <class Rule>
void fold(const Rule& rule, std::int64_t outer, std::int64_t length, std::int64_t inner, const Operand& scratch,
          const Launch& launch) {
  static_assert(sizeof(typename Rule::Sum) <= largest_sum);
  auto* parts = launch.data<typename Rule::Sum>(scratch);
  const FoldShape shape(outer, length, inner, reads_in_flight<Rule>(), true);
  launch_kernel(fold_kernel<Rule>, dim3(shape.tiles, shape.splits), shape.block, 0, stream_of(launch), rule, shape,
                parts);
  if (shape.splits == 1) return;
  const FoldShape rest(outer, shape.splits, inner, FoldParts<Rule>::in_flight, false);
  launch_kernel(fold_kernel<FoldParts<Rule>>, dim3(rest.tiles), rest.block, 0, stream_of(launch),
                FoldParts<Rule>{rule, parts, shape.splits, inner}, rest, parts);
}

}  // namespace oribi::cuda
