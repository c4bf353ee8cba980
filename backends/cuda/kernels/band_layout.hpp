// How a block of Method::bands lays out its work and its shared memory. Lengths are in floats.
#pragma once

#include <algorithm>

#include "kernels/product.hpp"

namespace oribi::cuda {

/// A box cut from a (height, width, channels) array, as it lies in shared memory. Zeros fill it beyond the array.
struct Box {
  std::int64_t height = 0, width = 0, channels = 0;
  std::int64_t pitch = 0;  ///< Between cells; the gap keeps a warp's loads in different banks.

  std::int64_t floats() const { return ceil_div(height * width * pitch, 4) * 4; }
};

struct BandLayout {
  static constexpr int most_warps = 32;
  static constexpr int most_filter_tiles = 18;  ///< Of grad_filter, in one block.
  static constexpr int warp_results = 32 * 36;
  static constexpr int column_pitch = 40;  ///< Of an operand that has 32 entries of n for each k.

  std::int64_t images, height, width;  ///< The pixels that are computed, or summed over in grad_filter.
  std::int64_t rows, bands;            ///< Rows in a band; bands in an image.
  Box source;                          ///< What the window slides over: x, or dy in grad_input.
  Box other;                           ///< The filter as (taps, channels, filters), or dy in grad_filter.
  std::int64_t depth;                  ///< The k of one band.
  std::int64_t tiles;                  ///< Of 32 x 32 results, in a block.
  std::int64_t working_warps, warps;

  explicit BandLayout(const Product& product) {
    const Convolution& conv = product.conv;
    const Operand& grid = conv.pass == Pass::grad_input ? conv.x : conv.y;
    const std::int64_t channels = conv.left().dims[3];
    const std::int64_t cell = product.pools() ? 2 : 1;
    images = grid.dims[0];
    height = grid.dims[1] / cell * cell;
    width = grid.dims[2] / cell * cell;
    rows = product.band_rows;
    bands = ceil_div(height, rows);
    source.height = rows + conv.window.height - 1;
    source.width = width + conv.window.width - 1;
    if (conv.pass == Pass::grad_filter) {
      // k runs over the source's wider rows, with zeros in dy, so that a step in k is a fixed step in memory.
      depth = ceil_div(rows * source.width, 8) * 8;
      source.height += ceil_div(depth + conv.window.width - 1, source.width) - rows;
      source.channels = channels;
      source.pitch = channels % 16 == 0 ? channels + 8 : channels;
      other = {ceil_div(depth, source.width), source.width, 32, column_pitch};
      const std::int64_t all_tiles = ceil_div(product.size().m, 32);
      tiles = ceil_div(all_tiles, ceil_div(all_tiles, most_filter_tiles));
    } else {
      const std::int64_t taps = conv.window.height * conv.window.width;
      source.channels = ceil_div(channels, 8) * 8;
      source.pitch = source.channels + 4;
      other = conv.pass == Pass::forward ? Box{taps, source.channels, 32, column_pitch}
                                         : Box{taps, 32, source.channels, source.pitch};
      depth = taps * source.channels;
      tiles = ceil_div(rows * width, 32);
    }
    working_warps = tiles * product.groups;
    warps = std::max<std::int64_t>(working_warps, 16);  // Spare warps help to copy and to write.
  }

  /// The results, and a row of bias gradient from each group, later take the operands' place.
  std::int64_t shared_bytes() const {
    return 4 * std::max(source.floats() + other.floats(), working_warps * (warp_results + 32));
  }
};

}  // namespace oribi::cuda
