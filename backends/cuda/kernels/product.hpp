// Convolutions and dense layers as one implicit matrix product, (m, k) by (k, n):
//
//   pass          m                 k                 n
//   forward       output pixels     taps x channels   filters
//   grad_input    input pixels      taps x filters    channels
//   grad_filter   taps x channels   output pixels     filters
#pragma once

#include <array>

#include "convolution.hpp"
#include "jit.hpp"
#include "kernels/kernels.hpp"
#include "kernels/optimizer.hpp"

namespace oribi::cuda {

struct ProductSize {
  std::int64_t m, n, k;
};

/// Only bands read bfloat16 and multiply in it; for the others, that precision means tf32.
enum class Method : std::uint8_t {
  tiles,  ///< Any shape and precision: slices of both operands stream through shared memory.
  bands,  ///< On tensor cores: a block keeps some rows of one image in shared memory and reads each many times.
  dense,  ///< 1x1 images, on tensor cores: a block's warps share k and read straight from global memory.
};

struct Product {
  Convolution conv;
  Precision precision = Precision::fp32;
  bool may_use_bands = true;
  BufferView bias{};
  /// If present, a 2x2 max pool follows a forward pass and its bias. The rows of m are then the cells of its windows.
  BufferView pool_argmax{};
  Method method = Method::tiles;
  std::size_t tile = 0;        ///< tiles: in tile_shapes.
  int band_rows = 0;           ///< bands: rows of the pixels in each.
  int filter_slices = 1;       ///< bands of grad_filter: how many blocks share m.
  BufferView packed_filter{};  ///< bands of the other passes, if present: what `launch_pack_filter` wrote.
  int groups = 1;              ///< bands and dense: how many warps share the k of each 32 x 32 results.
  std::int64_t splits = 1;     ///< Of k over blocks. Each split's result follows the last one's, `part_size()` on.
  bool sums_bias = false;      ///< grad_filter only: the sum of dy over its pixels follows, as one more row.
  BufferView gradients{};      ///< grad_filter only: where those results go.
  PrintedKernel kernel{};      ///< The other passes', with its epilogue.
  /// If this has weights, the gradient goes into them and is not stored: first the filter, then any bias.
  UpdateArguments update{};

  bool pools() const { return pool_argmax.buffer >= 0; }
  ProductSize size() const;
  /// Whether its results can be written four at a time.
  bool writes_packs() const { return packs_of_four(size().n, {bias, pool_argmax, gradients}); }
  std::int64_t part_size() const { return (size().m + (sums_bias ? 1 : 0)) * size().n; }
};

bool has_packed_operands(const Convolution& conv);

/// Whether this filter gradient's kernel can apply an update itself: by its shapes, and then this very one.
bool may_update_weights(const Product& product);
bool can_update_weights(const Product& product, const UpdateArguments& update);

/// Rounds the filter, and orders it as a band's block wants it in shared memory.
void launch_pack_filter(const Product& product, const Launch& launch);
void launch_band_product(const Product& product, const Launch& launch);
void launch_band_filter_gradient(const Product& product, const Launch& launch);
void launch_tiled_product(const Product& product, const Launch& launch);
void launch_dense_product(const Product& product, const Launch& launch);

inline void launch_product(const Product& product, const Launch& launch) {
  if (product.method == Method::dense) return launch_dense_product(product, launch);
  if (product.method == Method::bands) {
    return (product.conv.pass == Pass::grad_filter ? launch_band_filter_gradient : launch_band_product)(product,
                                                                                                        launch);
  }
  launch_tiled_product(product, launch);
}

inline ProductSize Product::size() const {
  const std::int64_t filters = conv.w.dims[3];
  const std::int64_t channels = conv.w.dims[2];
  const std::int64_t pixels = pools() ? 4 * pool_argmax.size() / filters : conv.y.size() / filters;
  if (conv.pass == Pass::forward) return {pixels, filters, conv.w.size() / filters};
  if (conv.pass == Pass::grad_input) return {conv.x.size() / channels, channels, conv.w.size() / channels};
  return {conv.w.size() / filters, filters, pixels};
}

}  // namespace oribi::cuda
