#include "lowering/tiling.hpp"

#include <algorithm>
#include <limits>

#include "kernels/band_layout.hpp"
#include "kernels/head.hpp"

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
  const std::int64_t wanted = 4 * multiprocessors / blocks(product.tile);
  product.splits = ceil_div(slices, ceil_div(slices, std::clamp<std::int64_t>(wanted, 1, ceil_div(slices, 3))));
}

void choose_dense(Product& product, std::int64_t multiprocessors) {
  const auto [m, n, k] = product.size();
  const std::int64_t steps = ceil_div(k, 16);
  // Splits cost a kernel that adds them up, unless the head does that.
  const std::int64_t useful_splits =
      steps <= 2 * most_dense_warps ? 1 : std::min<std::int64_t>(steps / 8, most_head_partial_sums);
  const std::int64_t tiles = ceil_div(m, 32) * ceil_div(n, 32);
  product.method = Method::dense;
  product.splits = std::clamp<std::int64_t>(multiprocessors / tiles, 1, useful_splits);
  // All blocks should be on the card at once. Spare warps still help to write the results.
  const std::int64_t room = most_dense_warps / ceil_div(tiles * product.splits, multiprocessors);
  const std::int64_t wanted = std::min(std::max<std::int64_t>(ceil_div(steps, 2 * product.splits), 4), room);
  product.groups =
      static_cast<int>(std::max<std::int64_t>(wanted, product.conv.pass == Pass::grad_filter ? 1 : fewest_dense_warps));
}

/// Rough cycles on the busiest multiprocessor: a block waits for memory, copies, multiplies and writes in turn.
std::int64_t band_cycles(const Product& product, const BandLayout& layout, const Hardware& card) {
  constexpr std::int64_t latency = 1500;
  constexpr std::int64_t bytes_a_cycle = 24;  // When all multiprocessors use the cache at once.
  constexpr std::int64_t cycles_a_step = 64;  // Of one warp; four run at once.
  constexpr std::int64_t register_file = 65536;
  const auto [m, n, k] = product.size();
  const std::int64_t items = layout.images * layout.bands;
  const bool sums_pixels = product.conv.pass == Pass::grad_filter;
  const std::int64_t blocks =
      ceil_div((sums_pixels ? product.splits * product.filter_slices : items * product.conv.phases()) * ceil_div(n, 32),
               card.multiprocessors);
  const std::int64_t resident = std::min({blocks, card.shared_bytes / layout.shared_bytes(product),
                                          register_file / (32 * BandLayout::registers * layout.warps)});
  const std::int64_t copying =
      (layout.source.bytes() + (sums_pixels ? layout.dy.bytes() : layout.filter_bytes())) / bytes_a_cycle;
  const std::int64_t multiplying =
      ceil_div(resident * layout.tiles * product.groups, 4) * ceil_div(layout.steps, product.groups) * cycles_a_step;
  const std::int64_t result_bytes = layout.tiles * 32 * 32 * 4;
  if (!sums_pixels) {
    return ceil_div(blocks, resident) * (latency + multiplying) + blocks * (copying + result_bytes / 2 / bytes_a_cycle);
  }
  // Every part is also read again, by whoever adds them up.
  return ceil_div(items, product.splits) * (ceil_div(blocks, resident) * (latency + multiplying) + blocks * copying) +
         2 * blocks * result_bytes / bytes_a_cycle;
}

/// Fills in the groups and splits of a filter gradient that go with its band height and its slices.
void share_pixels(Product& product, std::int64_t blocks_wanted) {
  constexpr std::int64_t filter_warps = 10;  // Few, so that the block fits beside one of the input gradient.
  constexpr std::int64_t most_groups = 8;
  const BandLayout layout(product);
  const std::int64_t items = layout.images * layout.bands;
  const std::int64_t room = blocks_wanted / (ceil_div(product.size().n, 32) * product.filter_slices);
  product.splits = ceil_div(items, ceil_div(items, std::max<std::int64_t>(room, 1)));
  product.groups = static_cast<int>(
      std::clamp<std::int64_t>(std::min(filter_warps / layout.tiles, ceil_div(layout.steps, 2)), 1, most_groups));
}

/// The ways to cut up the product with this band height.
std::vector<Product> band_candidates(Product product, int rows, const Hardware& card) {
  product.method = Method::bands;
  product.band_rows = rows;
  if (product.conv.pass != Pass::grad_filter) return {product};
  const auto fewest_slices = static_cast<int>(ceil_div(BandLayout(product).tiles, most_band_warps));
  std::vector<Product> candidates;
  for (const int finer : {1, 2, 4}) {
    for (const int blocks_each : {1, 2}) {
      Product& candidate = candidates.emplace_back(product);
      candidate.filter_slices = fewest_slices * finer;
      share_pixels(candidate, std::int64_t{blocks_each} * card.multiprocessors);
    }
  }
  return candidates;
}

bool choose_bands(Product& product, const Hardware& card) {
  constexpr std::int64_t most_phases = 64;
  if (const std::int64_t phases = product.conv.phases(); phases > 1) {
    const Window& window = product.conv.window;
    if (phases > most_phases || !product.writes_packs() || window.dilation_h * window.dilation_w != 1 ||
        std::min(window.pad_top, window.pad_left) < 0) {
      return false;
    }
  }
  const Convolution conv = phase_of(product.conv);
  const BufferView& grid = conv.pass == Pass::grad_input ? conv.x : conv.y;
  // A band of a tiny image cannot fill one tile, and a band's filter slice is only worth copying for many pixels.
  if (grid.dims[1] * grid.dims[2] < 16 || product.size().n > 4096) return false;
  const Product unset = product;
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  const int step = product.pools() ? 2 : 1;
  for (int rows = step; rows <= std::min<std::int64_t>(grid.dims[1], 128); rows += step) {
    for (const Product& candidate : band_candidates(unset, rows, card)) {
      const BandLayout layout(candidate);
      if (layout.warps > most_band_warps || layout.shared_bytes(candidate) > card.shared_bytes) continue;
      const std::int64_t cycles = band_cycles(candidate, layout, card);
      if (cycles >= least) continue;
      least = cycles;
      product = candidate;
    }
  }
  return product.method == Method::bands;
}

}  // namespace

void choose_tiling(Product& product, const Hardware& card) {
  const Convolution& conv = product.conv;
  if (product.precision != Precision::fp32) {
    const bool is_dense = conv.x.dims[1] * conv.x.dims[2] * conv.window.height * conv.window.width == 1;
    if (is_dense) return choose_dense(product, card.multiprocessors);
    if (product.may_use_bands && choose_bands(product, card)) return;
  }
  choose_tiles(product, card.multiprocessors);
}

}  // namespace oribi::cuda
