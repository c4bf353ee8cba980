// What the kernels of recurrence and attention share with their launches.
#pragma once

#include <cstdint>

namespace oribi::cuda {

/// How recurrence.cuh shares the work, and lays out its shared memory.
struct RecurrentForm {
  int value_bytes, units, gates;
  int lefts;         ///< Left factors of each sample: one, or one for each gate.
  int blocks = 1;    ///< Of a cluster.
  int own = 0;       ///< The units of each, in sixteens.
  int together = 0;  ///< The samples of a cluster.
  int held = 0;      ///< The steps whose weights stay in registers.

  constexpr int warps_a_gate() const { return 8 / gates; }
  constexpr int tiles() const { return (own / 16 + warps_a_gate() - 1) / warps_a_gate(); }
  constexpr int steps() const { return (units * value_bytes + 31) / 32; }
  /// An odd number of sectors, which keeps rows on different banks.
  constexpr int left_pitch() const { return own * value_bytes | 32; }
  constexpr int slot_bytes() const { return lefts * together * left_pitch(); }
  constexpr int lefts_bytes() const { return (blocks > 1 ? 2 * blocks : 1) * slot_bytes(); }
  constexpr int shared_bytes() const {
    return lefts_bytes() + (gates * together * (own + 4) * 4) + ((steps() - held) * tiles() * 4096) + 16;
  }
};

inline constexpr int attention_threads = 128;
inline constexpr int attention_rows = 64;

/// Of a head's rows in shared memory: whole steps of a sum, and a chunk that keeps rows on different banks.
constexpr int head_pitch(int bytes) { return ((bytes + 31) / 32 * 32) + 16; }

/// What a block computes: the outputs, the gradients of queries, or those of keys and values.
enum class AttentionPass : std::uint8_t { forward, queries, keys };

struct AttentionArguments {
  const void *own_sides, *own_values, *other_sides, *other_values;
  void *first, *second;
  float *logsumexp, *levels;
  const float* mask;
  const std::uint64_t* random_key;
  std::int64_t mask_steps[4];  // NOLINT(modernize-avoid-c-arrays): NVRTC has no standard library.
  int queries, keys, heads, groups;
  float scale, kept_factor;
  std::uint32_t threshold;
};

}  // namespace oribi::cuda
