// Convolutions and dense layers as one implicit matrix product, (m, k) by (k, n):
//
//   pass          m                 k                 n
//   forward       output pixels     taps x channels   filters
//   grad_input    input pixels      taps x filters    channels
//   grad_filter   taps x channels   output pixels     filters
#pragma once

#include <array>

#include "convolution.hpp"
#include "kernels/optimizer.hpp"
#include "kernels/tail.hpp"

namespace oribi::cuda {

/// The product is summed in slices of this much of k.
inline constexpr int slice_depth = 32;

/// A block's warps, each of which computes 32 x 32 results. Warps along k share the slices.
struct TileShape {
  int warps_m, warps_n, warps_k;

  constexpr int rows() const { return 32 * warps_m; }
  constexpr int columns() const { return 32 * warps_n; }
  constexpr int threads() const { return 32 * warps_m * warps_n * warps_k; }
};

inline constexpr std::array<TileShape, 5> tile_shapes{{{4, 1, 1}, {4, 2, 1}, {2, 1, 2}, {2, 2, 2}, {1, 2, 2}}};

struct ProductSize {
  std::int64_t m, n, k;
};

/// A 2x2 max pool straight after a forward pass and its bias. The rows of m are then the cells of its windows.
struct FusedPool {
  Operand winner;  ///< Absent if there is no pool.
  Operand bias;    ///< The tail then has none.
};

/// Only bands read bfloat16 and multiply in it; for the others, that precision means tf32.
enum class Method : std::uint8_t {
  tiles,  ///< Any shape and precision: slices of both operands stream through shared memory.
  bands,  ///< On tensor cores: a block keeps some rows of one image in shared memory and reads each many times.
  dense,  ///< 1x1 images, on tensor cores: a block's warps share k and read straight from global memory.
};

inline constexpr int most_dense_warps = 16;
inline constexpr int fewest_dense_warps = 2;  ///< Except in grad_filter.

struct Product {
  Convolution conv;
  Precision precision = Precision::fp32;
  FusedPool pool{};
  Method method = Method::tiles;
  std::size_t tile = 0;     ///< tiles: in tile_shapes.
  int band_rows = 0;        ///< bands: rows of the pixels in each.
  int filter_slices = 1;    ///< bands of grad_filter: how many blocks share m.
  Operand packed_filter{};  ///< bands of the other passes, if present: what `launch_pack_filter` wrote.
  int groups = 1;           ///< bands and dense: how many warps share the k of each 32 x 32 results.
  std::int64_t splits = 1;  ///< Of k over blocks. Each split's result follows the last one's, `part_size()` on.
  bool sums_bias = false;   ///< grad_filter only: the sum of dy over its pixels follows, as one more row.
  Tail tail{};              ///< Plain in grad_filter, and if there are splits.
  /// If this has weights, the gradient goes into them and is not stored: first the filter, then any bias.
  UpdateArguments update{};

  bool pools() const { return pool.winner.buffer >= 0; }
  ProductSize size() const;
  /// Whether its results can be written four at a time.
  bool writes_packs() const { return takes_packs(tail) && packs_of_four(size().n, {pool.bias, pool.winner}); }
  std::int64_t part_size() const { return (size().m + (sums_bias ? 1 : 0)) * size().n; }
};

template <Pass pass>
void launch_product_pass(const Product& product, const Launch& launch);
extern template void launch_product_pass<Pass::forward>(const Product&, const Launch&);
extern template void launch_product_pass<Pass::grad_input>(const Product&, const Launch&);
extern template void launch_product_pass<Pass::grad_filter>(const Product&, const Launch&);

/// Whether this filter gradient's kernel can apply an update itself: by its shapes, and then this very one.
bool may_update_weights(const Product& product);
bool can_update_weights(const Product& product, const UpdateArguments& update);

/// Rounds the filter, and orders it as a band's block wants it in shared memory.
void launch_pack_filter(const Product& product, const Launch& launch);
void launch_band_product(const Product& product, const Launch& launch);
void launch_band_filter_gradient(const Product& product, const Launch& launch);
void launch_dense_product(const Product& product, const Launch& launch);

inline void launch_product(const Product& product, const Launch& launch) {
  if (product.method == Method::dense) return launch_dense_product(product, launch);
  if (product.method == Method::bands) {
    return (product.conv.pass == Pass::grad_filter ? launch_band_filter_gradient : launch_band_product)(product,
                                                                                                        launch);
  }
  if (product.conv.pass == Pass::forward) return launch_product_pass<Pass::forward>(product, launch);
  if (product.conv.pass == Pass::grad_input) return launch_product_pass<Pass::grad_input>(product, launch);
  launch_product_pass<Pass::grad_filter>(product, launch);
}

inline ProductSize Product::size() const {
  const std::int64_t filters = conv.w.dims[3];
  const std::int64_t channels = conv.w.dims[2];
  const std::int64_t pixels = pools() ? 4 * pool.winner.size() / filters : conv.y.size() / filters;
  if (conv.pass == Pass::forward) return {pixels, filters, conv.w.size() / filters};
  if (conv.pass == Pass::grad_input) return {conv.x.size() / channels, channels, conv.w.size() / channels};
  return {conv.w.size() / filters, filters, pixels};
}

}  // namespace oribi::cuda
