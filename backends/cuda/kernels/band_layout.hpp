// How a block of Method::bands lays out its work and its shared memory.
//
// The unit is a chunk: 16 bytes of one cell's channels, so 8 bfloat16 values or 4 floats. A window is a list of chunks,
// each at a fixed distance from its corner. A matrix instruction takes two chunks, which need not be of one cell.
#pragma once

#include <algorithm>

#include "kernels/product.hpp"

namespace oribi::cuda {

/// A box cut from a (height, width, channels) array, as it lies in shared memory. Zeros fill it beyond the array.
struct Box {
  std::int64_t height = 0, width = 0;
  std::int64_t values = 0, chunks = 0;  ///< Of a cell.
  std::int64_t step = 0;                ///< Values between cells in the array; fewer than `values` if they overlap.
  std::int64_t row_bytes = 0;

  /// An odd number of chunks, which puts eight neighbouring cells in different banks.
  std::int64_t pitch() const { return (chunks | 1) * chunk_bytes; }
  std::int64_t bytes() const { return height * row_bytes; }
};

struct BandLayout {
  static constexpr int registers = 80;  ///< Of a thread, which is what `most_band_warps` leaves.
  static constexpr int warp_results = 32 * 36;

  std::int64_t chunk_values;
  std::int64_t images, height, width;  ///< The pixels that are computed, or summed over in grad_filter.
  std::int64_t rows, bands;            ///< Rows in a band; bands in an image.
  Box source;                          ///< What the window slides over: x, or dy in grad_input.
  Box dy;                              ///< grad_filter only.
  std::int64_t taps_across;            ///< 1 if each cell of the source holds a whole row of the window.
  std::int64_t pixel_bytes;            ///< Between the windows of neighbouring pixels.
  std::int64_t chunks;                 ///< Of a window.
  std::int64_t steps;                  ///< Of k, in one band.
  std::int64_t tiles;                  ///< Of 32 x 32 results, in a block.
  std::int64_t warps;

  explicit BandLayout(const Product& product) : chunk_values(product.precision == Precision::bf16 ? 8 : 4) {
    const Convolution conv = phase_of(product.conv);
    const BufferView& grid = conv.pass == Pass::grad_input ? conv.x : conv.y;
    const std::int64_t cell = product.pools() ? 2 : 1;
    images = grid.dims[0];
    height = grid.dims[1] / cell * cell;
    width = grid.dims[2] / cell * cell;
    rows = product.band_rows;
    bands = ceil_div(height, rows);
    lay_out_source(conv.window, conv.left().dims[3], cell);
    chunks = conv.window.height * taps_across * source.chunks;
    if (conv.pass == Pass::grad_filter) {
      steps = ceil_div(rows * width, 2 * chunk_values);
      dy = {ceil_div(steps * 2 * chunk_values, width), width, 32, 32 / chunk_values, conv.y.dims[3]};
      dy.row_bytes = width * dy.pitch();
      // The bias gradient is the product with one more chunk, of ones.
      tiles = ceil_div(ceil_div((chunks + (product.sums_bias ? 1 : 0)) * chunk_values, 32), product.filter_slices);
    } else {
      steps = ceil_div(chunks, 2);
      tiles = ceil_div(rows * width, 32);
    }
    // Spare warps help to copy, which is slow where a chunk has to be put together from single values.
    const std::int64_t copies = source.height * source.width * source.chunks;
    const std::int64_t copiers = ceil_div(copies, source.values % chunk_values == 0 ? 32 * 8 : 32 * 2);
    warps = std::max(tiles * product.groups, std::clamp<std::int64_t>(copiers, 4, 16));
  }

  std::int64_t filter_bytes() const { return steps * band_step_bytes; }
  /// The table of the chunks' offsets has a step to spare, which the main loop reads ahead.
  std::int64_t table_bytes() const { return ceil_div(steps + 1, 2) * chunk_bytes; }

  /// Results that go through shared memory take the operands' place there.
  std::int64_t shared_bytes(const Product& product) const {
    const std::int64_t results = 4 * tiles * product.groups * warp_results;
    if (product.conv.pass == Pass::grad_filter) return std::max(chunk_bytes + source.bytes() + dy.bytes(), results);
    return std::max(filter_bytes() + table_bytes() + source.bytes(), results);
  }

 private:
  void lay_out_source(const Window& window, std::int64_t channels, std::int64_t pool_cell) {
    // Few channels would leave most of each chunk empty, but a row of the window is one run of values too.
    const bool folds = window.dilation_w == 1 && channels < chunk_values &&
                       ceil_div(window.width * channels, chunk_values) < window.width;
    taps_across = folds ? 1 : window.width;
    source.height = (rows - 1) * window.stride_h + (window.height - 1) * window.dilation_h + 1;
    source.width = folds ? width : (width - 1) * window.stride_w + (window.width - 1) * window.dilation_w + 1;
    source.values = folds ? window.width * channels : channels;
    source.step = folds ? window.stride_w * channels : channels;
    source.chunks = ceil_div(source.values, chunk_values);
    pixel_bytes = source.pitch() * (folds ? 1 : window.stride_w);
    // The banks carry on from the last pixel of a row to the first of the next.
    constexpr std::int64_t all_banks = 128;
    source.row_bytes = source.width * source.pitch();
    source.row_bytes += ((width / pool_cell * pixel_bytes - source.row_bytes) % all_banks + all_banks) % all_banks;
  }
};

}  // namespace oribi::cuda
