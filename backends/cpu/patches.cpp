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

/// One row of the window of an output column. `room` is how many values can be read from `row` on.
void gather_window_row(const Geometry& geometry, const float* row, Index room, Index column, float* to) {
  const Slide& columns = geometry.columns;
  const Index channels = geometry.channels;
  const Index origin = columns.origin(column);
  const Index count = columns.taps * channels;
  if (columns.dilation == 1 && origin >= 0 && origin + columns.taps <= columns.input &&
      origin * channels + count + copy_block <= room) {
    copy_blocks(row + origin * channels, count, to);
    return;
  }
  for (Index tap = 0; tap < columns.taps; ++tap, to += channels) {
    const Index cell = origin + tap * columns.dilation;
    if (cell >= 0 && cell < columns.input) {
      std::copy_n(row + cell * channels, channels, to);
    } else {
      std::fill_n(to, channels, 0.0F);
    }
  }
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
    const Slide& rows = geometry.rows;
    const Index run = geometry.columns.taps * geometry.channels;
    const Index size = geometry.batch * geometry.image_size();
    float* to = scratch;
    for_each_stretch(geometry, pixels, [&](Index image, Index row, Range columns) {
      const Range taps = rows.taps_inside(row);
      for (Index column = columns.begin; column < columns.end; ++column) {
        for (Index tap = 0; tap < rows.taps; ++tap, to += run) {
          if (tap < taps.begin || tap >= taps.end) {
            std::fill_n(to, run, 0.0F);
            continue;
          }
          const Index start = (image * rows.input + rows.origin(row) + tap * rows.dilation) * geometry.row_size();
          gather_window_row(geometry, x + start, size - start, column, to);
        }
      }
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
