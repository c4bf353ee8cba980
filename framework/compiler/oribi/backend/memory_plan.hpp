#pragma once

#include <cstdint>
#include <vector>

namespace oribi::detail {

/// A buffer that is in use from kernel `first` through kernel `last`.
struct Lifetime {
  std::int64_t bytes = 0;
  std::int64_t first = 0;
  std::int64_t last = -1;  ///< Less than `first` if it is never used.
};

struct ArenaLayout {
  std::vector<std::int64_t> offsets;
  std::int64_t bytes = 0;
};

/// Places buffers at aligned offsets so that two share memory only if their lifetimes do not meet.
ArenaLayout plan_arena(const std::vector<Lifetime>& lifetimes);

/// Keeps buffers for up to so many more kernels, and small ones for longer, so that those need not wait for their last
/// readers. Unless that is for ever, it never raises the most bytes that are in use at once.
void prolong(std::vector<Lifetime>& lifetimes, std::int32_t kernels);

/// Rounded up to where the next buffer may start.
std::int64_t aligned_bytes(std::int64_t bytes);

}  // namespace oribi::detail
