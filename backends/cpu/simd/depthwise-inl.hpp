// Depthwise convolutions. A row of the window slides over several neighbouring results, whose sums stay in registers.

inline constexpr int most_cells = 8;

/// Some neighbouring cells of some lines, for some channels.
struct DepthwiseTile {
  Range lines, cells, channels;
};

/// A bit for each of `count` cells, `step` apart, that lies in the image.
HWY_INLINE unsigned cells_inside(const Slide& columns, Index first, Index step, int count) {
  unsigned inside = 0;
  for (int i = 0; i < count; ++i, first += step) inside |= first >= 0 && first < columns.input ? 1U << i : 0;
  return inside;
}

/// Adds `Taps` neighbouring taps. Only the `Checked` inputs at each end may lie outside the image.
template <int Taps, int Stride, int Checked, class D, std::size_t Cells>
HWY_INLINE void add_taps(D tag, const float* x, Index at, Index step, unsigned inside, const float* weights,
                         Index weight_step, std::array<hn::Vec<D>, Cells>& sums) {
  constexpr int span = (int{Cells} - 1) * Stride + Taps;
  std::array<hn::Vec<D>, Taps> factors{};
  ORIBI_UNROLLED for (int t = 0; t < Taps; ++t) factors[t] = hn::LoadU(tag, weights + t * weight_step);
  ORIBI_UNROLLED for (int i = 0; i < span; ++i, advance(at, step)) {
    const bool is_first = i < Checked;
    const bool is_last = i >= span - Checked;
    if ((is_first || is_last) && HWY_UNLIKELY((inside & 1U << i) == 0)) continue;
    const auto value = hn::LoadU(tag, x + at);
    ORIBI_UNROLLED for (int t = i % Stride; t < Taps; t += Stride) {
      const int cell = (i - t) / Stride;
      if (cell >= 0 && cell < int{Cells}) sums[cell] = hn::MulAdd(value, factors[t], sums[cell]);
    }
  }
}

/// One vector of channels of a tile's line. `add_row(input row's start, its weights, sums)` is the window's row.
template <int Cells, bool is_whole, class D, class AddRow>
HWY_INLINE void sum_rows(D tag, const Depthwise& pass, Range taps, Index line, Range cells, Index c,
                         const AddRow& add_row) {
  std::array<hn::Vec<D>, Cells> sums{};
  ORIBI_UNROLLED for (int i = 0; i < Cells; ++i) sums[i] = hn::Zero(tag);
  const Index row_size = pass.columns.input * pass.channels;
  for (Index r = taps.begin; r < taps.end; ++r) {
    add_row((pass.rows.origin(line) + r * pass.rows.dilation) * row_size + c,
            pass.weights + r * pass.weight_steps[0] + c, sums);
  }
  activate(tag, sums, pass.activation, c, 0);
  Index at = line * pass.y_steps[0] + cells.begin * pass.y_steps[1] + c;
  ORIBI_UNROLLED for (int i = 0; i < Cells; ++i, advance(at, pass.y_steps[1])) {
    if (is_whole || i < cells.size()) hn::StoreU(sums[i], tag, pass.y + at);
  }
}

/// For windows whose width and stride are known. The last vector of channels may overlap the one before.
template <int Taps, int Stride, int Cells, bool is_whole>
HWY_NOINLINE void slide_along(const Depthwise& given, const DepthwiseTile tile) {
  constexpr int span = (Cells - 1) * Stride + Taps;
  const Depthwise pass = given;
  const Index origin = pass.columns.origin(tile.cells.begin);
  const unsigned inside = cells_inside(pass.columns, origin, 1, span);
  const auto add_row = [&](Index row, const float* weights, auto& sums) HWY_ATTR {
    add_taps<Taps, Stride, is_whole ? Taps / 2 : span>(Floats(), pass.x, row + origin * pass.channels, pass.channels,
                                                       inside, weights, pass.weight_steps[1], sums);
  };
  for (Index line = tile.lines.begin; line < tile.lines.end; ++line) {
    const Range taps = pass.rows.taps_inside(line);
    for (Index c = tile.channels.begin; c < tile.channels.end; c += lanes) {
      sum_rows<Cells, is_whole>(Floats(), pass, taps, line, tile.cells, std::min(c, pass.channels - lanes), add_row);
    }
  }
}

/// For any window, one tap at a time.
HWY_NOINLINE void slide_any(const Depthwise& given, const DepthwiseTile tile) {
  const Depthwise pass = given;
  const Slide& columns = pass.columns;
  for (Index line = tile.lines.begin; line < tile.lines.end; ++line) {
    const Range taps = pass.rows.taps_inside(line);
    cover_lanes(tile.channels.size(), [&](auto tag, Index c) HWY_ATTR {
      const auto add_row = [&](Index row, const float* weights, auto& sums) HWY_ATTR {
        for (Index t = 0; t < columns.taps; ++t) {
          const Index first = columns.origin(tile.cells.begin) + t * columns.dilation;
          const bool is_inside = first >= 0 && first + (most_cells - 1) * columns.stride < columns.input;
          add_taps<1, 1, most_cells>(tag, pass.x, row + first * pass.channels, columns.stride * pass.channels,
                                     is_inside ? ~0U : cells_inside(columns, first, columns.stride, most_cells),
                                     weights + t * pass.weight_steps[1], 0, sums);
        }
      };
      sum_rows<most_cells, false>(tag, pass, taps, line, tile.cells, tile.channels.begin + c, add_row);
    });
  }
}

using SlideFunction = void (*)(const Depthwise&, DepthwiseTile);

template <int Taps, int Stride>
SlideFunction slide_for(const Slide& columns, Range cells) {
  if constexpr (HWY_TARGET != HWY_SSE4) {  // Which does without, to save room.
    const bool is_inside =
        columns.origin(cells.begin) + Taps / 2 >= 0 && columns.origin(cells.end - 1) + Taps - Taps / 2 <= columns.input;
    if (is_inside && cells.size() == most_cells) return slide_along<Taps, Stride, most_cells, true>;
    if (is_inside && cells.size() == most_cells - 1) return slide_along<Taps, Stride, most_cells - 1, true>;
  }
  return slide_along<Taps, Stride, most_cells, false>;
}

SlideFunction slide_for(const Depthwise& pass, Range cells) {
  if (HWY_TARGET == HWY_EMU128 || HWY_TARGET == HWY_SCALAR) return slide_any;
  const Slide& columns = pass.columns;
  if (pass.channels < lanes || columns.dilation > 1 || columns.stride > 2) return slide_any;
  const bool is_strided = columns.stride == 2;
  if (columns.taps == 3) return is_strided ? slide_for<3, 2>(columns, cells) : slide_for<3, 1>(columns, cells);
  if (HWY_TARGET == HWY_SSE4 && columns.taps > 3) return slide_any;
  if (columns.taps == 5) return is_strided ? slide_for<5, 2>(columns, cells) : slide_for<5, 1>(columns, cells);
  if (is_strided) return columns.taps == 7 ? slide_along<7, 2, most_cells, false> : slide_any;
  if (columns.taps == 1) return slide_along<1, 1, most_cells, false>;
  if (columns.taps == 2) return slide_along<2, 1, most_cells, false>;
  return columns.taps == 7 ? slide_along<7, 1, most_cells, false> : slide_any;
}

/// On a small image, fetching them would take as long as using them.
HWY_INLINE void prefetch_weights(const Depthwise& pass, Range channels) {
  for (Index c = channels.begin; c < channels.end; c += line_floats) {
    for (Index r = 0; r < pass.rows.taps; ++r) {
      for (Index t = 0; t < pass.columns.taps; ++t)
        prefetch(pass.weights + r * pass.weight_steps[0] + t * pass.weight_steps[1] + c);
    }
  }
}

void depthwise(const Depthwise& pass, Range lines) {
  constexpr Index cached_channels = 64;  // The inputs that a line shares with the next stay in the first-level cache.
  const Index tiles = ceil_div(pass.columns.output, most_cells);
  for (Index tile = 0; tile < tiles; ++tile) {
    const Range cells = Range{0, pass.columns.output}.part(tile, tiles);
    const SlideFunction slide = slide_for(pass, cells);
    for (Index c = 0; c < pass.channels; c += cached_channels) {
      if (tile == 0) prefetch_weights(pass, Range{0, pass.channels}.piece(c / cached_channels + 1, cached_channels));
      slide(pass, {lines, cells, {c, std::min(c + cached_channels, pass.channels)}});
    }
  }
}

void depthwise_filter_gradient(const ChannelWindows& given, const float* dy, float* dweights) {
  constexpr int group = 5;
  const ChannelWindows windows = given;
  for (Index first = 0; first < windows.tap_count; first += group) {
    std::array<const float*, group> x;
    ORIBI_UNROLLED for (int t = 0; t < group; ++t) x[t] =
        windows.x + windows.taps[std::min(first + t, windows.tap_count - 1)];
    for_lanes(windows.channels, [&](auto tag, Index c) HWY_ATTR {
      std::array<hn::Vec<decltype(tag)>, group> sums{};
      ORIBI_UNROLLED for (int t = 0; t < group; ++t) sums[t] = hn::Zero(tag);
      for (Index i = 0; i < windows.pixel_count; ++i) {
        const auto gradient = hn::LoadU(tag, dy + i * windows.channels + c);
        const Index offset = windows.pixels[i] + c;
        ORIBI_UNROLLED for (int t = 0; t < group; ++t) sums[t] =
            hn::MulAdd(hn::LoadU(tag, x[t] + offset), gradient, sums[t]);
      }
      ORIBI_UNROLLED for (int t = 0; t < group; ++t) {
        if (first + t >= windows.tap_count) continue;
        float* const to = dweights + (first + t) * windows.channels + c;
        hn::StoreU(hn::Add(hn::LoadU(tag, to), sums[t]), tag, to);
      }
    });
  }
}
