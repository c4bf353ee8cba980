#include "conv/sweep.hpp"

#include <algorithm>

namespace oribi::cpu {

SweepAxis::SweepAxis(const Slide& slide, bool is_gradient)
    : source(is_gradient ? slide.output : slide.input),
      target(is_gradient ? slide.input : slide.output),
      source_step(is_gradient ? 1 : slide.stride),
      target_step(is_gradient ? slide.stride : 1),
      taps(slide.taps),
      phases(std::min(target_step, target)) {
  for (Index phase = 0; phase < std::ssize(phases); ++phase) {
    for (Index tap = 0; tap < taps; ++tap) {
      const Index reach = tap * slide.dilation - slide.pad;
      if (is_gradient && (phase - reach) % target_step != 0) continue;
      // A tap that never meets the image may as well lie just outside it, which bounds the padding.
      const Index offset =
          std::clamp(is_gradient ? (phase - reach) / target_step : reach, -(cells() - 1) * source_step - 1, source);
      phases[phase].push_back({tap, offset});
      lowest = std::min(lowest, offset);
      highest = std::max(highest, offset);
    }
  }
}

Sweep::Sweep(const Geometry& geometry, bool is_gradient, Index cached_floats)
    : rows_(geometry.rows, is_gradient),
      columns_(geometry.columns, is_gradient),
      channels_(is_gradient ? geometry.filters : geometry.channels),
      is_padded_(rows_.needs_padding() || columns_.needs_padding()) {
  constexpr Index least_pixels = 48;  // To repay fetching the weights.
  const Index pixels = std::max(cached_floats / (geometry.channels + geometry.filters), least_pixels);
  band_cells_ = std::min(ceil_div(pixels, columns_.cells()), rows_.cells());
  band_images_ = group_for(least_pixels, rows_.cells() * columns_.cells());
  row_floats_ = (is_padded_ ? columns_.span(columns_.cells()) : columns_.source) * channels_;
  image_floats_ = (is_padded_ ? rows_.span(band_cells_) : rows_.source) * row_floats_;
  for (Index row = 0; row < std::ssize(rows_.phases); ++row) {
    for (Index column = 0; column < std::ssize(columns_.phases); ++column) {
      phases_.push_back(make_phase(row, column, is_gradient ? geometry.channels : geometry.filters));
    }
  }
}

Sweep::Phase Sweep::make_phase(Index row, Index column, Index target_channels) const {
  Phase phase{row, column};
  for (const SweepAxis::Tap& down : rows_.phases[row]) {
    for (const SweepAxis::Tap& across : columns_.phases[column]) {
      phase.tap_numbers.push_back(down.number * columns_.taps + across.number);
      phase.tap_offsets.push_back((down.offset - rows_.lowest) * row_floats_ +
                                  (across.offset - columns_.lowest) * channels_);
    }
  }
  const bool is_dense = rows_.phases.size() * columns_.phases.size() == 1;
  for (Index image = 0; image < band_images_; ++image) {
    for (Index i = 0; i < std::min(band_cells_, rows_.cells(row)); ++i) {
      for (Index j = 0; j < columns_.cells(column); ++j) {
        phase.sources.push_back(image * image_floats_ + i * rows_.source_step * row_floats_ +
                                j * columns_.source_step * channels_);
        const Index line = image * rows_.target + i * rows_.target_step + row;
        if (!is_dense)
          phase.targets.push_back((line * columns_.target + j * columns_.target_step + column) * target_channels);
      }
    }
  }
  return phase;
}

const float* Sweep::source_of(const Band& band, const float* images, float* scratch) const {
  const Index line_floats = columns_.source * channels_;
  const Index top = band.cells.begin * rows_.source_step + rows_.lowest;
  if (!is_padded_) return images + (band.images.begin * rows_.source + top) * line_floats;

  const Index before = -columns_.lowest * channels_;
  const Index copied = std::min(line_floats, row_floats_ - before);
  const Index lines = rows_.span(band.cells.size());
  for (Index image = 0; image < band.images.size(); ++image) {
    float* const first = scratch + image * image_floats_;
    float* written = first;
    for (Index line = std::max<Index>(top, 0); line < std::min(top + lines, rows_.source); ++line) {
      float* const to = first + (line - top) * row_floats_ + before;
      std::fill(written, to, 0.0F);
      written = std::copy_n(images + ((band.images.begin + image) * rows_.source + line) * line_floats, copied, to);
    }
    std::fill(written, first + lines * row_floats_, 0.0F);
  }
  return scratch;
}

Range Sweep::target_pixels(const Band& band) const {
  const Index last_line = std::min(band.cells.end * rows_.target_step, rows_.target);
  return {(band.images.begin * rows_.target + band.cells.begin * rows_.target_step) * columns_.target,
          ((band.images.end - 1) * rows_.target + last_line) * columns_.target};
}

Index Sweep::pixel_count(const Band& band, const Phase& phase) const {
  const Index lines = std::min(band.cells.end, rows_.cells(phase.row)) - band.cells.begin;
  return band.images.size() * lines * columns_.cells(phase.column);
}

}  // namespace oribi::cpu
