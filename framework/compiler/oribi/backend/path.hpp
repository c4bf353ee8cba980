#pragma once

#include <compare>
#include <optional>
#include <vector>

#include "oribi/backend/ops.hpp"

namespace oribi::backend {

/// Where the elements of a dense array, taken in order, lie in another: at `start`, plus each coordinate times its
/// axis's stride. Equal paths have equal fields.
struct Path {
  struct Axis {
    std::int64_t length, stride;
    auto operator<=>(const Axis&) const = default;
  };

  std::int64_t start = 0;
  std::vector<Axis> axes;  ///< Innermost first. Those that run on into each other are one, which saves a division.

  Path(std::int64_t first, const std::vector<Axis>& given);

  /// Over `operand`, which has the size of `result` or is broadcast to it.
  static Path broadcast(const BufferView& result, const BufferView& operand);
  static Path transposed(const BufferView& operand, const Permutation& order);
  /// Of the elements of `inner`, in `outer`.
  static Path inside(const BufferView& inner, const BufferView& outer, const Region& region);

  bool is_identity() const { return start == 0 && axes.size() == 1 && axes[0].stride == 1; }
  /// If the middle axis of an (outer, length, inner) view of the array makes no difference: the path without it.
  std::optional<Path> without(std::int64_t length, std::int64_t inner) const;

  auto operator<=>(const Path&) const = default;
};

/// Of a dense array, in elements.
std::int64_t stride_of(const BufferView& array, std::int64_t axis);

}  // namespace oribi::backend
