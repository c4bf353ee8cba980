// The innermost float32 loops. Highway compiles them once for each instruction set, and one set is chosen at run time.
// No sum's order depends on the width of the vectors, or on how a product is cut along its rows or columns.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "geometry.hpp"

// Arrays of vectors stay in registers only if every loop over them is unrolled.
#if defined(__GNUC__)
#define ORIBI_UNROLLED _Pragma("GCC unroll 20")
#else
#define ORIBI_UNROLLED
#endif

namespace oribi::cpu::simd {

/// The right side of a product. Element (k, j) lies at `k * stride + j / panel_columns * panel + j % panel_columns`,
/// and each row can be read up to a whole vector.
struct Panels {
  const float* data = nullptr;
  Index stride = 0;
  Index panel = 0;
};

/// Where row i starts: at `table[i]`, or without a table at `i * stride`.
struct Rows {
  const Index* table = nullptr;
  Index stride = 0;

  Index operator[](Index row) const { return table != nullptr ? table[row] : row * stride; }
};

/// What follows a sum, in this order.
struct Activation {
  const float* bias = nullptr;
  bool relu = false;
  float ceiling = std::numeric_limits<float>::infinity();  ///< Of that ReLU.

  Activation from(Index column) const { return {bias == nullptr ? nullptr : bias + column, relu, ceiling}; }
};

/// c = activation(a * b), or activation(c + a * b). Element (i, k) of a lies at `a_rows[i] + a_depth[k]`. With pixels
/// for rows and the cells of a window for depth, that is a convolution; the other way round, its filter gradient.
struct Block {
  Index rows = 0, columns = 0, depth = 0;
  const float* a = nullptr;
  Rows a_rows{};
  const Index* a_depth = nullptr;
  Panels b{};
  float* c = nullptr;
  Rows c_rows{};
  bool accumulate = false;
  Activation activation{};
  /// If not 0, `a_depth` counts up by ones for so many steps at a time, b is packed and finite, and `accumulate` is
  /// false. Zeros of a are then skipped where there are many, which changes no sum.
  Index run = 0;
  /// If not null, a row-major matrix of b's shape that is needed next. It is fetched meanwhile.
  const float* next = nullptr;
  Index next_stride = 0;
};

/// A matrix to copy into panels. Its stored rows are `stride` apart; they are its columns if it is transposed.
struct Unpacked {
  const float* data;
  Index depth, columns, stride;
  bool transposed = false;
};

/// Channel c of tap t of pixel i lies at `x[pixels[i] + taps[t] + c]`.
struct ChannelWindows {
  const float* x;
  Index channels;
  const Index* pixels;
  Index pixel_count;
  const Index* taps;
  Index tap_count;
};

/// A depthwise convolution of one image. Steps are along its rows and then its columns.
struct Depthwise {
  Slide rows, columns;
  Index channels;
  const float* x;
  const float* weights;
  std::array<Index, 2> weight_steps;
  float* y;
  std::array<Index, 2> y_steps;
  Activation activation;
};

/// Values to combine, or with a step of 0 a vector of one constant.
struct Terms {
  const float* values;
  Index step = 1;
};

/// Winograd's F(4x4, 3x3) turns a tile of 6x6 inputs into 4x4 outputs through 36 products.
inline constexpr Index tile_side = 4;
inline constexpr Index tile_span = 6;
inline constexpr Index tile_points = tile_span * tile_span;
inline constexpr Index filter_taps = 9;
/// The transforms take no fewer channels: the widest vector.
inline constexpr Index least_tile_channels = 16;

/// One row of windows over one or more rows of an image.
struct PoolLine {
  Slide columns;
  Index channels;
  Index first_tap;     ///< The number of the first cell in that row of a window.
  bool wide_argmaxes;  ///< int32, not uint8.
};

/// A row for each sample.
struct Strided {
  float* data = nullptr;
  Index stride = 0;

  float* operator[](Index row) const { return data + row * stride; }
  Strided from(Index column) const { return {data + column, stride}; }
};

/// One step of a recurrence, for some samples and units. Those that the mask leaves out are not touched.
struct CellStep {
  backend::Recurrence form;
  Index units;
  Range samples, columns;
  Strided mask{}, saved{};
  Strided h{}, c{};    ///< Before the step.
  Strided products{};  ///< With the recurrent kernel, or their gradients.
  Strided x{}, y{};
  Strided dy{}, dx{}, dthird{};
  Strided dh{}, dc{};  ///< They move back over the step, but for what passes through its products.
  Index ahead = 0;     ///< How many steps on lies what it prefetches. The hardware loses track of so many rows.

  bool is_masked(Index sample) const { return mask.data != nullptr && *mask[sample] == 0; }
};

/// One sample's gradient behind a max pool: for each cell and filter a value, and the tap of the pool that gets it. The
/// convolution's window for that pixel starts at `cell_places[cell] + tap_places[tap]` in a padded image.
struct Winners {
  static constexpr Index most_taps = 256, short_row = 16;

  const float* values;
  const std::uint8_t* argmaxes;
  Index cells, filters, taps;
  const std::int32_t *cell_places, *tap_places;
  Index window_rows;
  Index window_row, image_row;  ///< In floats. The first is a multiple of 32, or for a filter gradient `short_row`.
};

/// A dense matrix with a row for each key, of whole vectors.
struct Scores {
  float* values;
  Index keys, queries;
};

constexpr bool has_function(Unary kind) {
  using enum Unary;
  return kind == exp || kind == expm1 || kind == tanh || kind == erf || kind == sigmoid || kind == sqrt || kind == relu;
}

struct Kernels {
  const char* name;
  Index lanes;
  Index panel_columns;

  void (*multiply)(const Block& block);
  /// Pads each row with zeros to a whole vector.
  void (*pack)(const Unpacked& from, float* to, Index stride, Index panel);
  void (*transpose)(const float* from, Index from_stride, Index rows, Index columns, float* to, Index to_stride);
  /// sums[j] += the sum of column j of a dense matrix.
  void (*add_columns)(const float* x, Index rows, Index columns, float* sums);
  bool (*is_zero)(const float* x, Index count);

  void (*depthwise)(const Depthwise& pass, Range lines);
  /// Adds to `dweights`, which like `dy` is dense.
  void (*depthwise_filter_gradient)(const ChannelWindows& windows, const float* dy, float* dweights);

  // Point p of a transformed tile lies `p * point_stride` after the first. Pixels and taps are in row-major order.
  void (*transform_input)(const float* const* pixels, Index channels, float* points, Index point_stride);
  void (*transform_gradient)(const float* const* pixels, Index channels, float* points, Index point_stride);
  void (*restore_output)(const float* points, Index point_stride, Index channels, float* const* pixels,
                         Activation activation);
  void (*transform_filter)(const float* taps, Index tap_stride, Index count, float* points, Index point_stride);
  void (*restore_filter)(const float* points, Index point_stride, Index count, float* taps, Index tap_stride);

  void (*average_pool)(const PoolLine& line, const float* x, Index rows, float* y);
  /// `argmaxes` may be null.
  void (*max_pool)(const PoolLine& line, const float* x, Index rows, float* y, void* argmaxes);
  /// Into one row of dx. Without `add`, it only writes the cells under the windows.
  void (*max_pool_gradient)(const PoolLine& line, const float* dy, const void* argmaxes, float* dx, bool add);

  /// For the kinds that `has_function` names.
  void (*apply_function)(Unary kind, const float* x, Index count, float* y);
  /// In one pass, but rounded as their steps are.
  void (*silu)(const float* x, Index count, float* y);
  void (*hard_silu)(const float* x, Index count, float* y);

  /// For any kind but `power`.
  void (*combine)(Binary kind, Terms a, Terms b, Index count, float* y);
  /// condition != 0 ? a : b, and signs > 0 ? x : 0.
  void (*select)(const float* condition, const float* a, const float* b, Index count, float* y);
  void (*mask)(const float* x, const float* signs, Index count, float* y);

  /// Saves these gates of an LSTM, or the first two of a GRU. `advance_cell` does the rest of the step.
  void (*activate_gates)(const CellStep& step, Range gates);
  void (*advance_cell)(const CellStep& step);
  void (*cell_gradient)(const CellStep& step);
  /// What that leaves of a GRU that resets before its product, from the gradient of what the product reads.
  void (*reset_gate_gradient)(const CellStep& step, Strided dreset);

  /// Makes minus infinity of the scores at the zeros of `seen`.
  void (*hide_scores)(const Scores& scores, const float* seen);
  /// Leaves the division by the totals undone.
  void (*softmax_scores)(const Scores& scores, float* highests, float* totals);
  /// Makes weights of the scores, and of the weights' gradients the scores', times `scale`.
  void (*scores_gradient)(const Scores& scores, const float* logsumexps, float scale, float* gradients);

  // These two are null but with AVX2 and AVX-512, where they have been measured to gain. They take whole vectors of
  // filters, and add to their last operand. `by_filter` has a window for each filter.
  void (*winners_input_gradient)(const Winners& dy, const float* by_filter, float* dx);
  void (*winners_filter_gradient)(const Winners& dy, const float* x, float* by_filter);

  /// The stride of the panels that `pack` should make of this many columns.
  Index packed_stride(Index columns) const { return std::min(panel_columns, round_up(columns, lanes)); }
  /// Their floats for each step of depth.
  Index packed_width(Index columns) const { return round_up(columns, packed_stride(columns)); }
  /// A row-major matrix whose rows can be read up to a whole vector.
  Panels in_place(const float* data, Index stride) const { return {data, stride, panel_columns}; }
  Panels packed(const float* data, Index depth, Index columns) const {
    return {data, packed_stride(columns), depth * packed_stride(columns)};
  }
  Panels pack_all(const Unpacked& from, float* to) const {
    const Panels panels = packed(to, from.depth, from.columns);
    pack(from, to, panels.stride, panels.panel);
    return panels;
  }
};

/// For the best instruction set of this processor, or the one that ORIBI_CPU_TARGET names. Throws if that cannot run.
const Kernels& kernels();

}  // namespace oribi::cpu::simd
