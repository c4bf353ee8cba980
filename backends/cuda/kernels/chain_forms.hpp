// The shapes of a chain's work. Its kernel is compiled for them, and is given each as a list of all its ints.
#pragma once

namespace oribi::cuda {

inline constexpr int most_chain_blocks = 8;

/// Some rows of a picture in shared memory, as (row, chunk of channels, cell), with zeros around the picture.
struct PictureBox {
  int start;
  int height, width, channels;  ///< Of the picture.
  int rows, cells;
  int left;          ///< The first cell's pixel; negative in the padding.
  int values, step;  ///< In a cell, and pixels between cells. A cell may hold a window's whole row.
  int plane_bytes, row_bytes;
  int tops[most_chain_blocks];  // NOLINT(modernize-avoid-c-arrays): NVRTC has no standard library.

  constexpr int chunks() const { return (values + 7) / 8; }
  /// A byte for each of four blocks from `first` on: how far its top is below the first block's.
  constexpr unsigned top_bytes(int first) const {
    unsigned bytes = 0;
    for (int i = 0; i < 4; ++i) bytes |= (static_cast<unsigned>(tops[first + i] - tops[0]) & 0xFFU) << (8 * i);
    return bytes;
  }
};

/// How windows slide over a box. A window is a list of chunks, by taps and then channels.
struct BoxWindows {
  PictureBox box;
  int down = 1, across = 1;  ///< Taps.
  int dilation_y = 1, dilation_x = 1, stride_y = 1, stride_x = 1;
  int top = 0, left = 0;  ///< The first window's pixel.

  constexpr int chunks() const { return down * across * box.chunks(); }
  constexpr int steps() const { return (chunks() + 1) / 2; }
};

/// A pass of a convolution over one picture. The blocks share it by outputs and by slices: of the columns, or in a
/// filter gradient of the rows.
struct StageForm {
  BoxWindows source;
  BoxWindows gradient;  ///< dy, in a filter gradient.
  int is_backward, pools, has_bias, fetches_early, is_long_epilogue, totals;
  int height, width;  ///< Of the outputs: pixels, or a pool's windows.
  int n;
  int share, slices;            ///< A block's outputs, and the blocks that have the same ones.
  int row_tiles, column_tiles;  ///< A block's. Each tile is a warp's work.
  int sixteens, eights;         ///< Of a tile's rows, and of its columns.
  int groups;                   ///< Of warps that share the pixels of a filter gradient's tile.
  int counter;                  ///< Which one deals out the tiles.
  int leads_phase;
  int filter_start, scratch_start;

  constexpr int rows() const { return 16 * sixteens * row_tiles; }
  constexpr int columns() const { return 8 * eights * column_tiles; }
  constexpr int tiles() const { return row_tiles * column_tiles * groups; }
  constexpr int filter_bytes() const { return 32 * columns() * source.steps(); }
  constexpr int scratch_pitch() const { return columns() + 8; }
};

}  // namespace oribi::cuda
