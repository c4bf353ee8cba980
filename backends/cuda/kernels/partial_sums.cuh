// Adding up the partial results of a split reduction, in an order that depends on their count alone.
#pragma once

#include "kernels/launch.cuh"

namespace oribi::cuda {

inline constexpr int parts_in_flight = 8;

/// How many threads share the parts of one pack: a power of two up to 32. Few parts need no sharing.
inline int lanes_for_parts(std::int64_t count) {
  int lanes = 1;
  while (lanes < 32 && count > parts_in_flight * lanes) lanes *= 2;
  return lanes;
}

/// The sum of every `lanes`-th part, from number `lane` on.
template <int V, class F>
__device__ Pack<F, V> sum_parts(const F* first, int count, std::int64_t stride, int lane, int lanes) {
  Pack<F, V> total{};
  if (count == 1 && lanes == 1) return load<V>(first);
#pragma unroll 1
  for (int part = lane; part < count; part += parts_in_flight * lanes) {
    Pack<F, V> packs[parts_in_flight]{};
#pragma unroll
    for (int j = 0; j < parts_in_flight; ++j) {
      if (part + j * lanes < count) packs[j] = load<V>(first + (part + j * lanes) * stride);
    }
#pragma unroll
    for (int j = 0; j < parts_in_flight; j += 2) total = total + (packs[j] + packs[j + 1]);
  }
  return total;
}

}  // namespace oribi::cuda
