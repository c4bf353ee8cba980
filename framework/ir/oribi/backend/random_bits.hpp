// Counter-based random bits: a pure function of a key and an index, so that every device, thread count and fused
// kernel draws the same numbers in any order.
#pragma once

#include <cstdint>

#include "oribi/backend/abi.hpp"

namespace oribi::backend {

/// SplitMix64's finalizer.
ORIBI_HOST_DEVICE constexpr std::uint64_t mix64(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9ULL;
  x = (x ^ (x >> 27U)) * 0x94D049BB133111EBULL;
  return x ^ (x >> 31U);
}

/// An independent key for each (seed, counter).
ORIBI_HOST_DEVICE constexpr std::uint64_t derive_key(std::uint64_t seed, std::uint64_t counter) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15ULL;
  return mix64(mix64(seed + golden_ratio) + (counter + 1) * golden_ratio);
}

/// MurmurHash3's finalizer.
ORIBI_HOST_DEVICE constexpr std::uint32_t mix32(std::uint32_t x) {
  x = (x ^ (x >> 16U)) * 0x85EBCA6BU;
  x = (x ^ (x >> 13U)) * 0xC2B2AE35U;
  return x ^ (x >> 16U);
}

/// 32-bit arithmetic only, which vectorizes. The sequence of one key repeats after 2^32 indices.
ORIBI_HOST_DEVICE constexpr std::uint32_t random_bits(std::uint64_t key, std::uint32_t index) {
  return mix32(mix32(index + static_cast<std::uint32_t>(key)) ^ static_cast<std::uint32_t>(key >> 32U));
}

/// In [0, 1), with 24 bits, so that float32 and float64 draw the same number.
ORIBI_HOST_DEVICE constexpr float uniform_value(std::uint64_t key, std::int64_t index) {
  return static_cast<float>(random_bits(key, static_cast<std::uint32_t>(index)) >> 8U) * 0x1p-24F;
}

/// For a rate in [0, 1).
constexpr std::uint32_t drop_threshold(double rate) { return static_cast<std::uint32_t>(rate * 4294967296.0); }

ORIBI_HOST_DEVICE constexpr bool keeps(std::uint64_t key, std::int64_t index, std::uint32_t threshold) {
  return random_bits(key, static_cast<std::uint32_t>(index)) >= threshold;
}

}  // namespace oribi::backend
