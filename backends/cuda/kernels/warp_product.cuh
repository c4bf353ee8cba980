// One warp's 32 x 32 share of a matrix product, from float32 tiles in shared memory.
//
// A lane is (g, t) = (lane / 4, lane % 4). For each 16 of k it holds, of each operand, 4 entries of m or n by the 4
// entries 4t ... 4t + 3 of k. The matrix instructions expect other positions of k, but a sum does not care about their
// order as long as both operands agree, and this one makes every load 16 bytes wide.
#pragma once

#include "kernels/async_copy.cuh"
#include "kernels/product.hpp"
#include "kernels/values.cuh"

namespace oribi::cuda {

/// [entry of m or n][entry of k]
struct Fragment {
  float values[4][4];
};

/// `Extent` rows of one slice of k each. The 16-byte chunks of a row are permuted so that no access meets a bank twice.
template <int Extent>
struct DepthMajorTile {
  static constexpr int floats = Extent * slice_depth;
  static constexpr bool depth_major = true;

  __device__ static int at(int entry, int k) {
    return entry * slice_depth + (k ^ ((entry & 1) << 4 | (entry & 6) << 1));
  }
  /// Which of a warp's 32 entries the u-th of group g is.
  __device__ static int entry_of(int u, int g) { return 8 * u + g; }

  __device__ static Fragment fragment(const float* tile, int first, int k, int g) {
    Fragment result;
    for (int u = 0; u < 4; ++u) {
      const Quad quad = load<4>(tile + at(g, k) + (first + 8 * u) * slice_depth);
      for (int e = 0; e < 4; ++e) result.values[u][e] = quad[e];
    }
    return result;
  }
};

/// A row of `Extent` entries for each k of one slice, permuted likewise.
template <int Extent>
struct EntryMajorTile {
  static constexpr int floats = Extent * slice_depth;
  static constexpr bool depth_major = false;

  __device__ static int at(int entry, int k) { return k * Extent + (entry ^ (k & 12) << 1 ^ (k & 1) << 4); }
  __device__ static int entry_of(int u, int g) { return 4 * g + u; }

  __device__ static Fragment fragment(const float* tile, int first, int k, int g) {
    Fragment result;
    for (int e = 0; e < 4; ++e) {
      const Quad quad = load<4>(tile + at(first + 4 * g, k + e));
      for (int u = 0; u < 4; ++u) result.values[u][e] = quad[u];
    }
    return result;
  }
};

/// sums[u][v][x] is the result for A's entry_of(u, g) and B's entry_of(v, 2t + x).
struct Accumulator {
  float sums[4][4][2];
};

/// The matrix instructions cut off the last 13 bits. Adding 0.35 to 0.69 of a tf32 step first, half of one on average,
/// makes that an unbiased rounding in one instruction, where cvt takes two. Exact values, infinity and NaN are kept.
__device__ inline unsigned to_tf32(float value) { return __float_as_uint(value * (1 + 0.693F * 0x1p-11F)); }

__device__ inline Words to_tf32(Words words) {
  for (int i = 0; i < 4; ++i) words[i] = to_tf32(__uint_as_float(words[i]));
  return words;
}

/// Four matrices of 8 rows of 16 bytes. Lane l names row l % 8 of matrix l / 8, and gets word t of row g of each.
__device__ inline Words load_matrices(unsigned row) {
  Words words;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(row));
  return words;
}

/// Likewise for bfloat16, but a lane gets value g of rows 2t and 2t + 1.
__device__ inline Words load_transposed_matrices(unsigned row) {
  Words words;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(row));
  return words;
}

/// Adds one product of 16 by 8 entries to a lane's four sums. `a` is (g, k), (g + 8, k), (g, k'), (g + 8, k').
template <class Stored>
__device__ void multiply_tile([[maybe_unused]] float* sums, [[maybe_unused]] const Words& a,
                              [[maybe_unused]] unsigned b, [[maybe_unused]] unsigned b_next) {
#if __CUDA_ARCH__ >= 800
#define ORIBI_MULTIPLY(shape, type)                                          \
  asm("mma.sync.aligned." shape ".row.col.f32." type "." type                \
      ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])           \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b), "r"(b_next))
  if constexpr (std::is_same_v<Stored, float>) {
    ORIBI_MULTIPLY("m16n8k8", "tf32");
  } else {
    ORIBI_MULTIPLY("m16n8k16", "bf16");
  }
#undef ORIBI_MULTIPLY
#endif
}

/// The same, into (u, u + 1) by v.
template <class Stored>
__device__ void multiply_tile(Accumulator& c, int u, int v, const Words& a, unsigned b, unsigned b_next) {
  Quad sums{c.sums[u][v][0], c.sums[u][v][1], c.sums[u + 1][v][0], c.sums[u + 1][v][1]};
  multiply_tile<Stored>(sums.values, a, b, b_next);
#pragma unroll
  for (int i = 0; i < 4; ++i) c.sums[u + i / 2][v][i % 2] = sums[i];
}

__device__ inline void multiply_tf32(Accumulator& c, const Fragment& a, const Fragment& b) {
#pragma unroll
  for (int e = 0; e < 4; e += 2) {
#pragma unroll
    for (int u = 0; u < 4; u += 2) {
      const Words rows{to_tf32(a.values[u][e]), to_tf32(a.values[u + 1][e]), to_tf32(a.values[u][e + 1]),
                       to_tf32(a.values[u + 1][e + 1])};
#pragma unroll
      for (int v = 0; v < 4; ++v)
        multiply_tile<float>(c, u, v, rows, to_tf32(b.values[v][e]), to_tf32(b.values[v][e + 1]));
    }
  }
}

/// Adds the product over [k, k + 16) of the 32 entries of each tile from `first_a` and `first_b` on.
template <Precision precision, class TileA, class TileB>
__device__ void multiply_sixteen(Accumulator& c, const float* a, int first_a, const float* b, int first_b, int k) {
  const int g = static_cast<int>(threadIdx.x) % 32 / 4;
  const int t = static_cast<int>(threadIdx.x) % 4;
  if constexpr (precision == Precision::tf32) {
    multiply_tf32(c, TileA::fragment(a, first_a, k + 4 * t, g), TileB::fragment(b, first_b, k + 4 * t, g));
  } else {
#pragma unroll 1
    for (int four = k; four < k + 16; four += 4) {
      const Fragment rows = TileA::fragment(a, first_a, four, g);
      for (int x = 0; x < 2; ++x) {
        const Fragment columns = TileB::fragment(b, first_b, four, 2 * t + x);
        for (int e = 0; e < 4; ++e) {
          for (int u = 0; u < 4; ++u) {
            for (int v = 0; v < 4; ++v) c.sums[u][v][x] += rows.values[u][e] * columns.values[v][e];
          }
        }
      }
    }
  }
}

/// Calls `write(column, pack)` for each run of a lane's results in its u-th row.
template <class TileB, class Write>
__device__ void for_each_run(const Accumulator& c, int u, Write write) {
  const int t = static_cast<int>(threadIdx.x) % 4;
  const auto& sums = c.sums[u];
  if constexpr (TileB::depth_major) {
#pragma unroll
    for (int v = 0; v < 4; ++v) write(TileB::entry_of(v, 2 * t), Pack<float, 2>{sums[v][0], sums[v][1]});
  } else {
#pragma unroll
    for (int x = 0; x < 2; ++x)
      write(TileB::entry_of(0, 2 * t + x), Quad{sums[0][x], sums[1][x], sums[2][x], sums[3][x]});
  }
}

/// Writes the warp's results row by row, `pitch` floats apart.
template <class TileA, class TileB>
__device__ void spill(const Accumulator& c, float* corner, int pitch) {
#pragma unroll
  for (int u = 0; u < 4; ++u) {
    float* row = corner + TileA::entry_of(u, static_cast<int>(threadIdx.x) % 32 / 4) * pitch;
    for_each_run<TileB>(c, u, [&](int column, const auto& pack) { store(row + column, pack); });
  }
}

/// Writes the warp's 32 column sums of an entry-major operand, from each lane's sums over its own k.
__device__ inline void spill_bias(Quad sums, float* row) {
  for (int v = 0; v < 4; ++v) {
    for (int distance = 1; distance < 4; distance *= 2) sums[v] += __shfl_xor_sync(full_warp, sums[v], distance);
  }
  if (threadIdx.x % 4 == 0) store(row + threadIdx.x % 32, sums);
}

}  // namespace oribi::cuda
