#include "lowering/tiling.hpp"

#include <algorithm>
#include <limits>

#include "kernels/band_layout.hpp"

namespace oribi::cuda {
namespace {

void choose_tiles(Product& product, std::int64_t multiprocessors) {
  enum Tile : std::uint8_t { tall, large, narrow, square, flat };  // As in tile_shapes.
  const ProductSize size = product.size();
  const auto blocks = [&](std::size_t tile) {
    return ceil_div(size.m, tile_shapes[tile].rows()) * ceil_div(size.n, tile_shapes[tile].columns());
  };
  const bool sums_pixels = product.conv.pass == Pass::grad_filter;
  if (size.n <= 32) {
    product.tile = blocks(tall) >= 2 * multiprocessors ? tall : narrow;
  } else if (blocks(large) >= 2 * multiprocessors) {
    product.tile = large;
  } else {
    product.tile = size.m <= 32 || (!sums_pixels && blocks(square) < multiprocessors) ? flat : square;
  }
  // Splits cost a kernel that adds them up, unless the optimizer does that.
  const std::int64_t slices = ceil_div(size.k, slice_depth);
  if (product.pools() || (!sums_pixels && slices < 16)) return;
  const std::int64_t wanted = (sums_pixels ? 4 : 2) * multiprocessors / blocks(product.tile);
  product.splits = ceil_div(slices, ceil_div(slices, std::clamp<std::int64_t>(wanted, 1, ceil_div(slices, 3))));
}

void choose_dense(Product& product, std::int64_t multiprocessors) {
  constexpr std::int64_t most_warps = 16;
  const auto [m, n, k] = product.size();
  const std::int64_t tiles = ceil_div(m, 32) * ceil_div(n, 32);
  const std::int64_t slices = ceil_div(k, slice_depth);
  product.method = Method::dense;
  product.splits = std::clamp<std::int64_t>(multiprocessors / tiles, 1, ceil_div(slices, most_warps));
  // Spare warps still help to write the results.
  const std::int64_t room = std::max<std::int64_t>(most_warps * multiprocessors / (tiles * product.splits), 2);
  product.groups =
      static_cast<int>(std::min({std::max<std::int64_t>(ceil_div(slices, product.splits), 4), room, most_warps}));
}

/// Rough cycles on the busiest multiprocessor: a block waits for memory, copies, multiplies and writes in turn.
std::int64_t band_cycles(const Product& product, const BandLayout& layout, std::int64_t multiprocessors) {
  constexpr std::int64_t latency = 1500;
  constexpr std::int64_t floats_a_cycle = 10;
  constexpr std::int64_t cycles_a_step = 72;  // Of one warp; four run at once.
  const auto [m, n, k] = product.size();
  const std::int64_t copying = (layout.source.floats() + layout.other.floats()) / floats_a_cycle;
  const std::int64_t multiplying =
      ceil_div(layout.tiles * product.groups, 4) * ceil_div(layout.depth / 8, product.groups) * cycles_a_step;
  const std::int64_t writing = layout.tiles * 32 * 32 / floats_a_cycle;
  const std::int64_t items = layout.images * layout.bands;
  if (product.conv.pass != Pass::grad_filter) {
    return ceil_div(items * ceil_div(n, 32), multiprocessors) * (latency + copying + multiplying + writing);
  }
  // Every part is also read again, by whoever adds them up.
  return ceil_div(items, product.splits) * (latency + copying + multiplying) +
         2 * product.splits * m * n / (floats_a_cycle * multiprocessors);
}

/// Fills in the groups and splits that go with the product's band height.
void share_band(Product& product, std::int64_t multiprocessors) {
  constexpr std::int64_t filter_warps = 12;  // Few, so that the block fits beside one of the input gradient.
  constexpr std::int64_t product_warps = 24;
  const BandLayout layout(product);
  const Window& window = product.conv.window;
  if (product.conv.pass == Pass::grad_filter) {
    const auto [m, n, k] = product.size();
    const std::int64_t items = layout.images * layout.bands;
    const std::int64_t room =
        std::max<std::int64_t>(multiprocessors / (ceil_div(n, 32) * ceil_div(m, 32 * layout.tiles)), 1);
    product.splits = ceil_div(items, ceil_div(items, room));
    product.groups = static_cast<int>(std::clamp<std::int64_t>(filter_warps / layout.tiles, 1, 8));
  } else if (layout.tiles * window.height <= product_warps && layout.depth >= 128) {
    product.groups = static_cast<int>(window.height);
  }
}

bool choose_bands(Product& product, const Hardware& card) {
  const Convolution& conv = product.conv;
  const Window& window = conv.window;
  if (window.stride_h * window.stride_w * window.dilation_h * window.dilation_w != 1) return false;
  const Operand& grid = conv.pass == Pass::grad_input ? conv.x : conv.y;
  // A band of a tiny image cannot fill one tile, and a band's filter slice is only worth copying for many pixels.
  if (grid.dims[1] * grid.dims[2] < 16 || product.size().n > 4096) return false;
  const Product unset = product;
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  const int step = product.pools() ? 2 : 1;
  for (int rows = step; rows <= std::min<std::int64_t>(grid.dims[1], 128); rows += step) {
    Product candidate = unset;
    candidate.method = Method::bands;
    candidate.band_rows = rows;
    share_band(candidate, card.multiprocessors);
    const BandLayout layout(candidate);
    if (layout.warps > BandLayout::most_warps || layout.shared_bytes() > card.shared_bytes) continue;
    const std::int64_t cycles = band_cycles(candidate, layout, card.multiprocessors);
    if (cycles >= least) continue;
    least = cycles;
    product = candidate;
  }
  return product.method == Method::bands;
}

}  // namespace

void choose_tiling(Product& product, const Hardware& card) {
  const Convolution& conv = product.conv;
  if (product.precision == Precision::tf32) {
    const bool is_dense = conv.x.dims[1] * conv.x.dims[2] * conv.window.height * conv.window.width == 1;
    if (is_dense) return choose_dense(product, card.multiprocessors);
    if (choose_bands(product, card)) return;
  }
  choose_tiles(product, card.multiprocessors);
}

}  // namespace oribi::cuda
