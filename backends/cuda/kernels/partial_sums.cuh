// Adding up the partial results of a split reduction, in an order that depends on their count alone.
#pragma once

#include "kernels/launch.cuh"

namespace oribi::cuda {

/// How many threads share the parts of one pack: a power of two up to 32. Few parts need no sharing.
inline int lanes_for_parts(std::int64_t count) {
  int lanes = 1;
  while (lanes < 32 && count > 4 * lanes) lanes *= 2;
  return lanes;
}

/// Threads that are 32 / lanes apart in a warp share a pack, so that neighbours still read neighbouring memory.
struct PartLanes {
  std::int64_t pack;
  int lane;

  __device__ PartLanes(std::int64_t thread, int lanes) {
    const int packs_in_warp = 32 / lanes;
    const int in_warp = static_cast<int>(thread % 32);
    pack = thread / 32 * packs_in_warp + (in_warp & (packs_in_warp - 1));
    lane = in_warp / packs_in_warp;
  }
};

/// The whole warp calls this, threads with nothing to sum with a count of 0. Each of the lanes gets the total.
template <int V, class F>
__device__ Pack<F, V> sum_parts(const F* first, int count, std::int64_t stride, int lane, int lanes) {
  constexpr int in_flight = 4;
  Pack<F, V> total{};
  for (int part = lane; part < count; part += in_flight * lanes) {
    Pack<F, V> packs[in_flight]{};
    for (int j = 0; j < in_flight; ++j) {
      if (part + j * lanes < count) packs[j] = load<V>(first + (part + j * lanes) * stride);
    }
    for (int i = 0; i < V; ++i) total[i] += (packs[0][i] + packs[1][i]) + (packs[2][i] + packs[3][i]);
  }
  for (int distance = 32 / lanes; distance < 32; distance *= 2) {
    for (int i = 0; i < V; ++i) total[i] += __shfl_xor_sync(full_warp, total[i], distance);
  }
  return total;
}

}  // namespace oribi::cuda
