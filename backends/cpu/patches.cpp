#include "patches.hpp"

#include <cstring>

#include "processor.hpp"

namespace oribi::cpu {
namespace {

/// Runs are copied in whole blocks, which is what makes few channels cheap. The next run overwrites the excess.
constexpr Index copy_block = 8;

void copy_blocks(const float* from, Index count, float* to) {
  for (Index i = 0; i < count; i += copy_block) std::memcpy(to + i, from + i, sizeof(float) * copy_block);
}

void add_run(const float* __restrict from, Index count, float* __restrict to) {
  for (Index i = 0; i < count; ++i) to[i] += from[i];
}

/// Calls `visit(image, output row, output columns)` for each stretch of `pixels` within one row.
template <class Visit>
void for_each_stretch(const Geometry& geometry, Range pixels, const Visit& visit) {
  const Index width = geometry.columns.output;
  for (Index line = pixels.begin / width; line * width < pixels.end; ++line) {
    visit(line / geometry.rows.output, line % geometry.rows.output,
          Range{std::max<Index>(pixels.begin - line * width, 0), std::min(pixels.end - line * width, width)});
  }
}

/// The patch of any output pixel, a cell at a time.
void gather_cells(const Geometry& geometry, const float* image, Index row, Index column, float* to) {
  const Slide& rows = geometry.rows;
  const Slide& columns = geometry.columns;
  const Index channels = geometry.channels;
  for (Index r = 0; r < rows.taps; ++r) {
    const Index i = rows.origin(row) + r * rows.dilation;
    for (Index s = 0; s < columns.taps; ++s, to += channels) {
      const Index j = columns.origin(column) + s * columns.dilation;
      if (i >= 0 && i < rows.input && j >= 0 && j < columns.input) {
        std::copy_n(image + (i * columns.input + j) * channels, channels, to);
      } else {
        std::fill_n(to, channels, 0.0F);
      }
    }
  }
}

/// The patches of `count` neighbouring pixels whose windows lie inside the image, from the corner of the first.
void gather_runs(const Geometry& geometry, const float* corner, Index count, float* to) {
  const Index run = geometry.columns.taps * geometry.channels;
  const Index taps = geometry.rows.taps;
  const Index down = geometry.rows.dilation * geometry.row_size();
  const Index across = geometry.columns.stride * geometry.channels;
  for (Index pixel = 0; pixel < count; ++pixel) {
    for (Index tap = 0; tap < taps; ++tap, to += run) copy_blocks(corner + pixel * across + tap * down, run, to);
  }
}

/// Those of these output columns that `gather_runs` can do.
Range plain_columns(const Geometry& geometry, Index image, Index row, Range columns) {
  const Slide& rows = geometry.rows;
  if (geometry.columns.dilation != 1 || rows.taps_inside(row).size() != rows.taps) return {columns.end, columns.end};
  // Whole blocks must not read past the end of the last image.
  const Index rows_after = (geometry.batch - image) * rows.input - rows.origin(row) - rows.extent();
  const Index margin = ceil_div(std::max<Index>(copy_block - rows_after * geometry.row_size(), 0), geometry.channels);
  const Range inside =
      geometry.columns.within(geometry.columns.input - (geometry.channels % copy_block == 0 ? 0 : margin));
  const Index begin = std::clamp(inside.begin, columns.begin, columns.end);
  return {begin, std::clamp(inside.end, begin, columns.end)};
}

void scatter_window_row(const Geometry& geometry, const float* from, Index column, float* row) {
  const Slide& columns = geometry.columns;
  const Index channels = geometry.channels;
  const Range taps = columns.taps_inside(column);
  const Index together = columns.dilation == 1 ? taps.size() : 1;
  for (Index tap = taps.begin; tap < taps.end; tap += together) {
    add_run(from + tap * channels, together * channels,
            row + (columns.origin(column) + tap * columns.dilation) * channels);
  }
}

}  // namespace

Index patch_scratch(const Geometry& geometry, Index pixels) {
  return round_up(pixels * geometry.patch_size() + copy_block, 16);
}

const float* gather_patches(const Geometry& geometry, const float* x, Range pixels, float* scratch) {
  if (geometry.is_pointwise()) return x + pixels.begin * geometry.channels;
  vectorized([=] {
    const Index patch = geometry.patch_size();
    float* to = scratch;
    for_each_stretch(geometry, pixels, [&](Index image, Index row, Range columns) {
      const float* const from = x + image * geometry.image_size();
      const Range plain = plain_columns(geometry, image, row, columns);
      const auto gather_edge = [&](Index begin, Index end) {
        for (Index column = begin; column < end; ++column, to += patch) gather_cells(geometry, from, row, column, to);
      };
      gather_edge(columns.begin, plain.begin);
      if (plain.size() > 0) {
        const Index corner = geometry.rows.origin(row) * geometry.columns.input + geometry.columns.origin(plain.begin);
        gather_runs(geometry, from + corner * geometry.channels, plain.size(), to);
        to += plain.size() * patch;
      }
      gather_edge(plain.end, columns.end);
    });
  });
  return scratch;
}

void scatter_patches(const Geometry& geometry, const float* patches, Range pixels, Range rows, float* dx) {
  vectorized([=] {
    const Slide& slide = geometry.rows;
    const Index run = geometry.columns.taps * geometry.channels;
    const Index patch = geometry.patch_size();
    const float* from = patches;
    for_each_stretch(geometry, pixels, [&](Index image, Index row, Range columns) {
      const Range taps = slide.taps_on(row, rows);
      for (Index column = columns.begin; column < columns.end; ++column, from += patch) {
        for (Index tap = taps.begin; tap < taps.end; ++tap) {
          const Index line = image * slide.input + slide.origin(row) + tap * slide.dilation;
          scatter_window_row(geometry, from + tap * run, column, dx + line * geometry.row_size());
        }
      }
    });
  });
}

}  // namespace oribi::cpu
