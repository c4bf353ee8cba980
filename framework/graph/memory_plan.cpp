#include "graph/memory_plan.hpp"

#include <algorithm>

#include "oribi/backend/abi.hpp"

namespace oribi::detail {

// Largest first, each in the lowest gap that it fits.
ArenaLayout plan_arena(const std::vector<Lifetime>& lifetimes) {
  std::vector<std::size_t> pending;
  for (std::size_t i = 0; i < lifetimes.size(); ++i) {
    if (lifetimes[i].first <= lifetimes[i].last) pending.push_back(i);
  }
  std::ranges::stable_sort(pending,
                           [&](std::size_t a, std::size_t b) { return lifetimes[a].bytes > lifetimes[b].bytes; });

  ArenaLayout layout{std::vector<std::int64_t>(lifetimes.size())};
  const auto padded = [&](std::size_t i) {
    return (lifetimes[i].bytes + backend::alignment - 1) / backend::alignment * backend::alignment;
  };
  std::vector<std::size_t> placed;  // By offset.
  for (const std::size_t buffer : pending) {
    std::int64_t offset = 0;
    for (const std::size_t other : placed) {
      if (lifetimes[other].last < lifetimes[buffer].first || lifetimes[buffer].last < lifetimes[other].first) continue;
      if (offset + padded(buffer) <= layout.offsets[other]) break;
      offset = std::max(offset, layout.offsets[other] + padded(other));
    }
    layout.offsets[buffer] = offset;
    layout.bytes = std::max(layout.bytes, offset + padded(buffer));
    placed.insert(std::ranges::upper_bound(placed, offset, {}, [&](std::size_t i) { return layout.offsets[i]; }),
                  buffer);
  }
  return layout;
}

}  // namespace oribi::detail
