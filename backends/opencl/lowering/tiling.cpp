#include <algorithm>
#include <array>
#include <limits>
#include <stdexcept>

#include "lowering/product.hpp"
#include "task.hpp"

namespace oribi::opencl {
namespace {

/// A device that does not specialize takes the first that fits it. Teams of 32 or fewer lanes serve small work-groups.
constexpr auto tile_shapes = std::to_array<TileShape>({{8, 4, 8, 8, 16},
                                                       {8, 4, 16, 8, 16},
                                                       {8, 8, 16, 8, 16},
                                                       {8, 4, 8, 16, 16},
                                                       {12, 4, 8, 8, 16},
                                                       {4, 4, 8, 8, 32},
                                                       {8, 4, 4, 8, 16},
                                                       {8, 8, 4, 4, 16},
                                                       {4, 8, 32, 4, 16, true},
                                                       {4, 16, 32, 4, 16, true},
                                                       {4, 16, 16, 4, 16, true},
                                                       {12, 8, 8, 4, 32, true},
                                                       {4, 8, 8, 4, 32, true}});

bool tile_fits(const TileShape& shape, Type type, const Hardware& hardware) {
  // A lane's sums must stay in its registers, unless a small work-group leaves no choice.
  if (type == Type::float64 && shape.lane_m * shape.lane_n > 32 && hardware.lanes > 16) return false;
  // A team takes whole packs of k.
  const std::int64_t teams = shape.teams(hardware);
  return teams >= 1 && 4 * teams <= shape.depth && shape.local_bytes(hardware, type) + 64 <= hardware.local_bytes;
}

/// In the cycles of a compute unit that does 128 multiplications or moves 32 values of local memory in each.
double estimated_cycles(const Tiling& tiling, const ProductSize& size, Splitting splitting, const Hardware& hardware) {
  constexpr double memory_latency = 700;
  constexpr double launch_cycles = 6000;
  const TileShape& shape = tiling.shape;
  const auto real = [](std::int64_t number) { return static_cast<double>(number); };
  const double products = real(shape.rows() * shape.columns() * shape.depth) / (shape.is_tf32 ? 512 : 128);
  const double reads =
      real(shape.team_m * shape.team_n * (shape.lane_m + shape.lane_n) * shape.depth) / (shape.is_tf32 ? 192 : 64);
  const double loads = real((shape.rows() + shape.columns()) * shape.depth) / 16;
  const double slice = std::max(products + 1.5 * loads, reads + loads);
  const double groups_each = real(ceil_div(tiling.groups, hardware.compute_units));
  const double slices = real(tiling.split_depth / shape.depth);
  // Work-groups hide each other's waits.
  const double summing = slices * std::max(groups_each * slice + slice / 2, memory_latency);
  const double writing = groups_each * real(shape.rows() * shape.columns() * shape.teams(hardware)) / 8;
  if (tiling.splits == 1) return summing + writing;
  const double parts = real(tiling.splits * size.batches * size.m * size.n) / real(2 * hardware.compute_units);
  return summing + writing + parts + (splitting == Splitting::adds_launch ? launch_cycles : 0);
}

Tiling split_into(const TileShape& shape, const ProductSize& size, std::int64_t parts) {
  const std::int64_t depth = ceil_div(ceil_div(size.k, parts), shape.depth) * shape.depth;
  const std::int64_t splits = ceil_div(size.k, depth);
  return {shape, splits, depth,
          splits * size.batches * ceil_div(size.m, shape.rows()) * ceil_div(size.n, shape.columns())};
}

}  // namespace

std::int64_t TileShape::local_bytes(const Hardware& hardware, Type type) const {
  constexpr std::int64_t skews = 128;
  const std::int64_t slices = 2 * (depth * (rows() + columns()) + skews);
  return std::max(slices, (teams(hardware) - 1) * rows() * columns()) * size_of(type);
}

Tiling choose_tiling(const ProductSize& size, Type type, Splitting splitting, const Hardware& hardware) {
  constexpr std::int64_t most_groups_each = 8;
  Tiling best{};
  double least = std::numeric_limits<double>::infinity();
  for (const TileShape& shape : tile_shapes) {
    if (shape.is_tf32 != size.is_tf32 || !tile_fits(shape, type, hardware)) continue;
    const std::int64_t tiles = split_into(shape, size, 1).groups;
    for (std::int64_t each = 0; each <= (splitting == Splitting::impossible ? 0 : most_groups_each); ++each) {
      const Tiling tiling = split_into(shape, size, std::max<std::int64_t>(each * hardware.compute_units / tiles, 1));
      if (const double cycles = estimated_cycles(tiling, size, splitting, hardware); cycles < least) {
        least = cycles;
        best = tiling;
      }
    }
    if (!hardware.specializes) break;
  }
  if (best.groups == 0)
    throw std::runtime_error(hardware.facts.hardware + " has too little local memory for a product");
  return best;
}

}  // namespace oribi::opencl
