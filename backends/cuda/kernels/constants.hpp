// What both the products' kernels and their launches go by.
#pragma once

namespace oribi::cuda {

enum class Pass : unsigned char { forward, grad_input, grad_filter };

/// The product is summed in slices of this much of k.
inline constexpr int slice_depth = 32;

/// A block's warps, each of which computes 32 x 32 results. Warps along k share the slices.
struct TileShape {
  int warps_m, warps_n, warps_k;

  constexpr int rows() const { return 32 * warps_m; }
  constexpr int columns() const { return 32 * warps_n; }
};
// NOLINTNEXTLINE(modernize-avoid-c-arrays): NVRTC has no standard library.
inline constexpr TileShape tile_shapes[]{{4, 1, 1}, {4, 2, 1}, {2, 1, 2}, {2, 2, 2}, {1, 2, 2}};

inline constexpr int most_dense_warps = 16;
inline constexpr int fewest_dense_warps = 2;  ///< Except in grad_filter.

inline constexpr int chunk_bytes = 16;
inline constexpr int most_band_warps = 24;
inline constexpr int band_step_bytes = 32 * 2 * chunk_bytes;  ///< Of the filter: two chunks for each of 32 columns.

inline constexpr int most_head_classes = 16;
inline constexpr int most_head_partial_sums = 32;

}  // namespace oribi::cuda
