// Reduces the middle axis of an (outer, length, inner) array, in an order that depends on the shape alone.
//
// A Rule has a type `Sum` of at most `largest_sum` bytes, and:
//   Sum identity();  Sum read(outer, position, inner);  Sum merge(Sum, Sum);  void write(outer, inner, Sum);
// It may set `in_flight`, the number of reads that a thread starts at once.
#pragma once

#include <bit>

#include "kernels/launch.cuh"

namespace oribi::cuda {

inline constexpr std::int64_t largest_sum = 32;

/// A block's threads lie x along the inner axis, y along the length and z along the outer axis.
struct FoldShape {
  std::int64_t outer, length, inner;
  dim3 block;
  std::int64_t inner_tiles, tiles;
  std::int64_t splits = 1;

  static constexpr std::int64_t blocks_wanted = 1024;

  FoldShape(std::int64_t outer_size, std::int64_t fold_length, std::int64_t inner_size, bool may_split)
      : outer(outer_size), length(fold_length), inner(inner_size) {
    const auto threads_for = [](std::int64_t work, unsigned most) {
      return std::bit_ceil(static_cast<unsigned>(std::min<std::int64_t>(work, most)));
    };
    // Adding up the splits is short and narrow work, better spread over more blocks.
    block.x = threads_for(inner, may_split ? 32 : 2);
    block.y = threads_for(ceil_div(length, 4), block_threads / block.x);
    block.z = std::min(64U, block_threads / (block.x * block.y));
    inner_tiles = ceil_div(inner, block.x);
    tiles = inner_tiles * ceil_div(outer, block.z);
    if (may_split) splits = std::max<std::int64_t>(std::min(blocks_wanted / tiles, length / (16 * block.y)), 1);
  }
};

template <class Rule>
__device__ constexpr int reads_in_flight() {
  if constexpr (requires { Rule::in_flight; }) {
    return Rule::in_flight;
  } else {
    return 4;
  }
}

template <class Rule>
__global__ void __launch_bounds__(block_threads)
    fold_kernel(const Rule rule, const FoldShape shape, typename Rule::Sum* parts) {
  using Sum = typename Rule::Sum;
  __shared__ Sum sums[block_threads];
  await_earlier_kernels();
  const std::int64_t inner = blockIdx.x % shape.inner_tiles * blockDim.x + threadIdx.x;
  const std::int64_t outer = blockIdx.x / shape.inner_tiles * blockDim.z + threadIdx.z;
  const bool inside = inner < shape.inner && outer < shape.outer;
  Sum sum = rule.identity();
  if (inside) {
    const std::int64_t step = std::int64_t{gridDim.y} * blockDim.y;
    std::int64_t position = blockIdx.y * blockDim.y + threadIdx.y;
    constexpr int count = reads_in_flight<Rule>();
    for (; position + (count - 1) * step < shape.length; position += count * step) {
      Sum read[count];
#pragma unroll
      for (int i = 0; i < count; ++i) read[i] = rule.read(outer, position + i * step, inner);
#pragma unroll
      for (int half = count / 2; half > 0; half /= 2) {
#pragma unroll
        for (int i = 0; i < half; ++i) read[i] = rule.merge(read[i], read[i + half]);
      }
      sum = rule.merge(sum, read[0]);
    }
#pragma unroll 1
    for (; position < shape.length; position += step) sum = rule.merge(sum, rule.read(outer, position, inner));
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
  const FoldShape shape(outer, length, inner, true);
  launch_kernel(fold_kernel<Rule>, dim3(shape.tiles, shape.splits), shape.block, 0, stream_of(launch), rule, shape,
                parts);
  if (shape.splits == 1) return;
  const FoldShape rest(outer, shape.splits, inner, false);
  launch_kernel(fold_kernel<FoldParts<Rule>>, dim3(rest.tiles), rest.block, 0, stream_of(launch),
                FoldParts<Rule>{rule, parts, shape.splits, inner}, rest, parts);
}

}  // namespace oribi::cuda
