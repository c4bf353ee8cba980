// Convolutions and matrix products as one implicit product, (m, k) by (k, n):
//
//   pass          m                 k                 n
//   forward       output pixels     taps x channels   filters
//   grad_input    input pixels      taps x filters    channels
//   grad_filter   taps x channels   output pixels     filters
#pragma once

#include <cstdint>

#include "hardware.hpp"

namespace oribi::opencl {

struct ProductSize {
  std::int64_t m, n, k;
  std::int64_t batches = 1;
  bool is_tf32 = false;
};

/// The macros of kernels/product.cl.
struct TileShape {
  std::int64_t lane_m, lane_n, team_m, team_n, depth;
  bool is_tf32 = false;

  std::int64_t rows() const { return lane_m * team_m; }
  std::int64_t columns() const { return lane_n * team_n; }
  std::int64_t teams(const Hardware& hardware) const { return hardware.lanes / (team_m * team_n); }
  std::int64_t local_bytes(const Hardware& hardware, Type type) const;
};

struct Tiling {
  TileShape shape;
  std::int64_t splits;       ///< Of k over work-groups, each of which leaves a part of the sum.
  std::int64_t split_depth;  ///< A multiple of the shape's depth.
  std::int64_t groups;
};

/// What splitting k leads to.
enum class Splitting : std::uint8_t { impossible, adds_launch, adds_traffic };

/// By rule, from the sizes and the device alone, so that every run repeats its bits.
Tiling choose_tiling(const ProductSize& size, Type type, Splitting splitting, const Hardware& hardware);

}  // namespace oribi::opencl
