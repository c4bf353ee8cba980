// 3x3 convolutions with unit strides through Winograd's F(4x4, 3x3), which needs a quarter of the multiplications.
// A block of tiles is transformed, multiplied once for each of the 36 points, and transformed back, all in cache.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "conv/conv.hpp"

namespace oribi::cpu {
namespace {

using simd::tile_points;
using simd::tile_side;
using simd::tile_span;

/// An odd number of cache lines, so that things this far apart fall into different sets of the cache.
Index odd_lines(Index floats) { return (ceil_div(floats, 16) | 1) * 16; }

struct Tile {
  Index image, row, column;
};

/// Images under a grid of tiles.
struct Plane {
  Index height, width, channels;
  Index top = 0, left = 0;  ///< The padding.

  /// The `Side` x `Side` pixels of a tile, with `outside` for those beyond the image.
  template <Index Side, class T>
  std::array<T*, Side * Side> pixels_of(const Tile& tile, T* images, T* outside) const {
    std::array<T*, Side * Side> pixels;
    const Index y = tile.row * tile_side - top;
    const Index x = tile.column * tile_side - left;
    const bool is_inside = y >= 0 && x >= 0 && y + Side <= height && x + Side <= width;
    const Index corner = ((tile.image * height + y) * width + x) * channels;
    ORIBI_UNROLLED for (Index i = 0; i < Side; ++i) {
      const bool has_row = y + i >= 0 && y + i < height;
      ORIBI_UNROLLED for (Index j = 0; j < Side; ++j) {
        const bool has_pixel = is_inside || (has_row && x + j >= 0 && x + j < width);
        pixels[i * Side + j] = has_pixel ? images + (corner + (i * width + j) * channels) : outside;
      }
    }
    return pixels;
  }
};

/// The tiles of a pass, and the layout of a transformed block of them: by point, then tile, then channel.
struct TileGrid {
  TileGrid(const Geometry& geometry, bool is_gradient)
      : source{geometry.rows.input, geometry.columns.input, geometry.channels},
        target{geometry.rows.output, geometry.columns.output, geometry.filters} {
    if (is_gradient) std::swap(source, target);
    source.top = is_gradient ? 2 - geometry.rows.pad : geometry.rows.pad;
    source.left = is_gradient ? 2 - geometry.columns.pad : geometry.columns.pad;
    rows = ceil_div(target.height, tile_side);
    columns = ceil_div(target.width, tile_side);
  }

  Plane source, target;
  Index rows = 0, columns = 0;

  Index count() const { return rows * columns; }
  /// Calls `visit(tile, number within the block)`.
  template <class Visit>
  void for_each(Range block, const Visit& visit) const {
    Tile tile{block.begin / count(), block.begin / columns % rows, block.begin % columns};
    for (Index i = 0; i < block.size(); ++i) {
      visit(tile, i);
      if (++tile.column < columns) continue;
      tile = tile.row + 1 < rows ? Tile{tile.image, tile.row + 1, 0} : Tile{tile.image + 1, 0, 0};
    }
  }
  /// The tiles of a slice, whose parts are whole rows of tiles.
  Range tiles_of(const Slice& slice) const {
    const Range lines = slice.share(rows);
    return {lines.begin * columns, lines.end * columns};
  }
  /// The target's pixels above the row of this tile.
  Index pixels_before(Index tile) const {
    return (tile / count() * target.height + tile / columns % rows * tile_side) * target.width;
  }
};

/// Where a block's transformed tiles lie in scratch.
struct PointLayout {
  PointLayout(Index tiles, Index channels)
      : tile(channels > 64 ? odd_lines(channels) : round_up(channels, 16)), point(odd_lines(tiles * tile)) {}

  Index tile, point;
  Index floats() const { return tile_points * point; }
};

/// Small filters stay in cache beside a small block. Large ones come from further away, for as many tiles as may be.
Index block_tiles(const Geometry& geometry) { return geometry.channels * geometry.filters <= 32 * 48 ? 18 : 36; }

// In multiply-adds of the product kernel, as measured.
constexpr Index to_transform_a_tile = 300;
constexpr Index to_transform_a_filter = 300;
/// Large ones come from beyond the caches.
Index tiles_to_fetch_filters(const Geometry& geometry) {
  return geometry.channels * geometry.filters < 1 << 17 ? 4 : 12;
}

/// Without the last tiles, if they hold only pixels that the pool behind them leaves over.
TileGrid needed_tiles(const ProgramBuilder& builder, const ConvPass& pass) {
  TileGrid grid(pass.geometry, pass.is_gradient);
  const BufferView& y = pass.epilogue.output;
  if (pass.epilogue.rest || !builder.is_internal(y) || builder.readers(y).size() != 1) return grid;
  const Node& pool = *builder.readers(y).front();
  const std::array shape{pass.geometry.batch, grid.target.height, grid.target.width, grid.target.channels};
  if ((pool.op != Op::max_pool && pool.op != Op::average_pool) ||
      !std::ranges::equal(std::span(pool.inputs[0].dims).first(shape.size()), shape)) {
    return grid;
  }
  const Geometry windows(pool.inputs[0], pool.outputs[0], pool.attributes.as<Window>());
  const auto tiles = [](const Slide& slide) {
    return ceil_div(slide.origin(slide.output - 1) + slide.extent(), tile_side);
  };
  grid.rows = std::min(grid.rows, tiles(windows.rows));
  grid.columns = std::min(grid.columns, tiles(windows.columns));
  return grid;
}

class WinogradPass {
 public:
  WinogradPass(ProgramBuilder& builder, const Node& node, const ConvPass& pass)
      : pass_(pass),
        grid_(needed_tiles(builder, pass)),
        block_(std::min(block_tiles(pass.geometry), pass.geometry.batch * grid_.count())),
        inputs_(block_, grid_.source.channels),
        products_(block_, grid_.target.channels),
        depth_(multiples_of(1, grid_.source.channels)),
        zeros_(grid_.source.channels),
        filter_point_(odd_lines(grid_.source.channels * kernels_->packed_width(grid_.target.channels))),
        filters_(emit_filters(builder, node)),
        splits_columns_(gains_from_splitting_columns(threads_of(builder).count())) {}

  void describe(Stage& stage) const {
    stage.group = group_for(block_ * 2 / 3 + 1, grid_.count());
    stage.most_parts = splits_columns_ ? column_parts(grid_.target.channels) : grid_.rows;
    stage.scratch_floats = inputs_.floats() + products_.floats() + grid_.target.channels;
    stage.reads.push_back(filters_);
  }

  void operator()(const Slice& slice) const {
    const EpilogueRun<float> target(pass_.epilogue, slice);
    const Index width = grid_.target.channels;
    const Range columns = splits_columns_ ? columns_of(slice, width) : Range{0, width};
    const Range tiles = splits_columns_ ? Range{0, slice.samples.size() * grid_.count()} : grid_.tiles_of(slice);
    const Index blocks = ceil_div(tiles.size(), block_);
    for (Index i = 0; i < blocks; ++i) {
      const Range block = tiles.part(i, blocks);
      compute(slice, block, columns, target);
      target.finish_rest({grid_.pixels_before(block.begin), grid_.pixels_before(block.end)}, columns, width);
    }
  }

 private:
  using Inputs = std::array<const float*, tile_points>;
  using Outputs = std::array<float*, tile_side * tile_side>;

  /// Threads that share a sample by rows each fetch all the filters, and by columns each transform all the tiles.
  bool gains_from_splitting_columns(Index threads) const {
    const Index filters = grid_.target.channels;
    const Index row_tiles = ceil_div(grid_.rows, threads) * grid_.columns;
    const Index columns = ceil_div(filters, std::min(threads, column_parts(filters)));
    const Index fetch = tiles_to_fetch_filters(pass_.geometry);
    const Index by_rows = (row_tiles + fetch) * tile_points * filters + row_tiles * to_transform_a_tile;
    const Index by_columns = (grid_.count() + fetch) * tile_points * columns + grid_.count() * to_transform_a_tile;
    return by_columns < by_rows;
  }

  /// The transform treats each weight alone, so it can follow the packing.
  BufferView emit_filters(ProgramBuilder& builder, const Node& node) const {
    constexpr Index piece_floats = 512;
    const Index depth = grid_.source.channels;
    const Index stride = kernels_->packed_stride(grid_.target.channels);
    const Index pieces = ceil_div(depth * stride, piece_floats);
    const auto fill = [=, pass = pass_, kernels = kernels_, point = filter_point_](const float* from, float* to,
                                                                                   Index task) {
      const Index column = task / pieces * stride;
      const Range rows = Range{0, depth}.piece(task % pieces, ceil_div(depth, pieces));
      // A narrow last panel leaves gaps, and the stride need not divide a piece.
      std::array<std::array<float, piece_floats + 64>, simd::filter_taps> taps{};
      for (Index tap = 0; rows.size() > 0 && tap < simd::filter_taps; ++tap) {
        simd::Unpacked matrix = pass.tap_matrix(from, pass.is_gradient ? simd::filter_taps - 1 - tap : tap);
        matrix.data += matrix.transposed ? column * matrix.stride + rows.begin : rows.begin * matrix.stride + column;
        matrix.depth = rows.size();
        matrix.columns = std::min(stride, matrix.columns - column);
        kernels->pack(matrix, taps[tap].data(), stride, 0);
      }
      kernels->transform_filter(taps[0].data(), taps[0].size(), rows.size() * stride,
                                to + column * depth + rows.begin * stride, point);
    };
    return emit_packing(builder, node, "winograd", pass_.kernel, tile_points * filter_point_,
                        ceil_div(grid_.target.channels, stride) * pieces, fill);
  }

  void compute(const Slice& slice, Range block, Range columns, const EpilogueRun<float>& target) const {
    const float* const source = slice.data(pass_.source);
    const auto* const filters = slice.launch->data<float>(filters_) + columns.begin * grid_.source.channels;
    const Index channels = grid_.source.channels;
    const simd::Activation activation = target.activation().from(columns.begin);
    float* const inputs = slice.scratch;
    float* const products = inputs + inputs_.floats();
    float* const discarded = products + products_.floats();
    std::array<std::uint16_t, most_block_tiles> blanks{};

    grid_.for_each(block, [&](const Tile& tile, Index i) {
      const Inputs pixels = grid_.source.pixels_of<tile_span>(tile, source, zeros_.data());
      kernels_->transform_input(pixels.data(), channels, inputs + i * inputs_.tile, inputs_.point);
      if (!pass_.is_gradient) blanks[i] = blank_windows(pixels);
    });
    for (Index point = 0; point < tile_points; ++point) {
      kernels_->multiply({.rows = block.size(),
                          .columns = round_up(columns.size(), kernels_->lanes),
                          .depth = channels,
                          .a = inputs + point * inputs_.point,
                          .a_rows = {.stride = inputs_.tile},
                          .a_depth = depth_.data(),
                          .b = kernels_->packed(filters + point * filter_point_, channels, grid_.target.channels),
                          .c = products + point * products_.point,
                          .c_rows = {.stride = products_.tile}});
    }
    grid_.for_each(block, [&](const Tile& tile, Index i) {
      const Outputs pixels = grid_.target.pixels_of<tile_side>(tile, target.data() + columns.begin, discarded);
      kernels_->restore_output(products + i * products_.tile, products_.point, columns.size(), pixels.data(),
                               activation);
      if (blanks[i] != 0) clear_blanks(blanks[i], pixels, columns.size(), activation);
    });
  }

  /// A bit for each output whose window is all zeros, like a picture's background. Rounding would leave noise there,
  /// and a ReLU behind a zero bias would take half of it for signal and let a gradient through.
  std::uint16_t blank_windows(const Inputs& pixels) const {
    const auto is_blank = [&](Index pixel) { return kernels_->is_zero(pixels[pixel], grid_.source.channels); };
    // Every window holds one of the four pixels in the middle.
    if (!is_blank(14) && !is_blank(15) && !is_blank(20) && !is_blank(21)) return 0;
    std::uint64_t blank = 0;
    for (Index pixel = 0; pixel < tile_points; ++pixel) blank |= std::uint64_t{is_blank(pixel) ? 1U : 0U} << pixel;
    blank &= blank >> 1U & blank >> 2U;
    blank &= blank >> tile_span & blank >> (2 * tile_span);
    std::uint64_t windows = 0;
    for (Index row = 0; row < tile_side; ++row) windows |= (blank >> (row * tile_span) & 0xFU) << (row * tile_side);
    return static_cast<std::uint16_t>(windows);
  }

  void clear_blanks(std::uint16_t blanks, const Outputs& pixels, Index columns, simd::Activation activation) const {
    const float* cleared = nullptr;
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      if ((blanks >> i & 1U) == 0) continue;
      if (cleared != nullptr) {
        std::memmove(pixels[i], cleared, columns * sizeof(float));
        continue;
      }
      // The sum of no products.
      kernels_->multiply({.rows = 1, .columns = columns, .c = pixels[i], .activation = activation});
      cleared = pixels[i];
    }
  }

  static constexpr Index most_block_tiles = 36;

  const simd::Kernels* kernels_ = &simd::kernels();
  ConvPass pass_;
  TileGrid grid_;
  Index block_;
  PointLayout inputs_, products_;
  std::vector<Index> depth_;
  std::vector<float> zeros_;
  Index filter_point_;
  BufferView filters_;
  bool splits_columns_;
};

/// Sums the gradient of the transformed filters over a chunk's tiles, and transforms it back once.
class WinogradFilterGradient {
 public:
  explicit WinogradFilterGradient(const FilterPass& pass)
      : pass_(pass),
        grid_(pass.geometry, false),
        group_(group_for(most_block * 2 / 3, grid_.count())),
        block_(std::min(most_block, group_ * grid_.count())),
        inputs_(block_, grid_.source.channels),
        gradients_(block_, grid_.target.channels),
        sums_(grid_.source.channels, grid_.target.channels),
        depth_(multiples_of(inputs_.tile, block_)),
        zeros_(std::max(grid_.source.channels, grid_.target.channels)) {}

  void describe(Stage& stage) const {
    stage.group = group_;
    stage.scratch_floats = inputs_.floats() + gradients_.floats();
    stage.kept_floats = sums_.floats();
  }

  void operator()(const Slice& slice) const {
    const Range tiles = grid_.tiles_of(slice);
    bool is_first = slice.opens;
    // By its own groups, so that the order of the sum is the same in any chain.
    for (Index first = tiles.begin; first < tiles.end; first += group_ * grid_.count()) {
      const Range group{first, std::min(first + group_ * grid_.count(), tiles.end)};
      const Index blocks = ceil_div(group.size(), block_);
      for (Index i = 0; i < blocks; ++i, is_first = false) add_block(slice, group.part(i, blocks), is_first);
    }
    if (!slice.closes) return;
    const Index channels = grid_.source.channels;
    const Index filters = grid_.target.channels;
    for (Index c = 0; c < channels; ++c) {
      kernels_->restore_filter(slice.kept + c * sums_.tile, sums_.point, filters, pass_.partial(slice) + c * filters,
                               channels * filters);
    }
  }

 private:
  void add_block(const Slice& slice, Range block, bool is_first) const {
    const float* const x = slice.data(pass_.x);
    const float* const dy = slice.data(pass_.dy);
    float* const inputs = slice.scratch;
    float* const gradients = inputs + inputs_.floats();
    grid_.for_each(block, [&](const Tile& tile, Index i) {
      kernels_->transform_input(grid_.source.pixels_of<tile_span>(tile, x, zeros_.data()).data(), grid_.source.channels,
                                inputs + i * inputs_.tile, inputs_.point);
      kernels_->transform_gradient(grid_.target.pixels_of<tile_side>(tile, dy, zeros_.data()).data(),
                                   grid_.target.channels, gradients + i * gradients_.tile, gradients_.point);
    });
    pass_.add_to_bias(slice, {grid_.pixels_before(block.begin), grid_.pixels_before(block.end)}, is_first);
    // The columns past the last filter hold anything, and go where nothing reads them.
    for (Index point = 0; point < tile_points; ++point) {
      kernels_->multiply({.rows = grid_.source.channels,
                          .columns = round_up(grid_.target.channels, kernels_->lanes),
                          .depth = block.size(),
                          .a = inputs + point * inputs_.point,
                          .a_rows = {.stride = 1},
                          .a_depth = depth_.data(),
                          .b = kernels_->in_place(gradients + point * gradients_.point, gradients_.tile),
                          .c = slice.kept + point * sums_.point,
                          .c_rows = {.stride = sums_.tile},
                          .accumulate = !is_first});
    }
  }

  static constexpr Index most_block = 36;

  const simd::Kernels* kernels_ = &simd::kernels();
  FilterPass pass_;
  TileGrid grid_;
  Index group_, block_;
  PointLayout inputs_, gradients_, sums_;
  std::vector<Index> depth_;
  std::vector<float> zeros_;
};

void mark_as_winograd(Stage& stage) {
  stage.name.insert(0, "winograd ");
  stage.cycles /= 2;
}

}  // namespace

bool winograd_wins(const Geometry& geometry, bool is_input_gradient, Index filter_transforms) {
  const auto fits = [](const Slide& slide) { return slide.taps == 3 && slide.stride == 1 && slide.dilation == 1; };
  if (!fits(geometry.rows) || !fits(geometry.columns)) return false;
  if (std::min(geometry.channels, geometry.filters) < simd::least_tile_channels) return false;

  const auto pairs = static_cast<double>(geometry.channels * geometry.filters);
  const TileGrid grid(geometry, is_input_gradient);
  const auto tiles = static_cast<double>(geometry.batch * grid.count());
  const double winograd = (tiles + static_cast<double>(tiles_to_fetch_filters(geometry))) * tile_points * pairs +
                          tiles * to_transform_a_tile * static_cast<double>(geometry.channels + geometry.filters) +
                          static_cast<double>(filter_transforms) * to_transform_a_filter * pairs;
  const auto pixels = static_cast<double>(geometry.batch * grid.target.height * grid.target.width);
  return winograd < pixels * simd::filter_taps * pairs;
}

void plan_winograd(ProgramBuilder& builder, const Node& node, const ConvPass& pass, Stage& stage) {
  WinogradPass winograd(builder, node, pass);
  winograd.describe(stage);
  mark_as_winograd(stage);
  stage.run = std::move(winograd);
}

void plan_winograd(const FilterPass& pass, Stage& stage) {
  WinogradFilterGradient winograd(pass);
  mark_as_winograd(stage);
  winograd.describe(stage);
  stage.run = std::move(winograd);
}

}  // namespace oribi::cpu
