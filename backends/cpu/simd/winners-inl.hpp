// A convolution's gradients from those of the max pool behind it. Bits mark the values that are not 0, and each of
// those multiplies a piece of a window, whose sums stay in registers. The wider the piece, the better its multiply-adds
// hide that no loop's end can be predicted.

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
using Marks = std::uint32_t;
inline constexpr Index most_marks = 32;

/// Calls `visit.operator()<Rows, Width>(row, column)` for pieces that cover a window. The width counts vectors.
template <class Visit>
HWY_INLINE void for_pieces(const Winners& winners, const Visit& visit) {
  constexpr int tall = HWY_TARGET == HWY_AVX3 ? 3 : 1;
  const auto along = [&]<int Rows>(Index row) HWY_ATTR {
    Index column = 0;
    for (; column + 96 <= winners.window_row; column += 96) visit.template operator()<Rows, 96 / lanes>(row, column);
    for (; column < winners.window_row; column += 32) visit.template operator()<Rows, 32 / lanes>(row, column);
  };
  Index row = 0;
  for (; tall > 1 && row + tall <= winners.window_rows; row += tall) along.template operator()<tall>(row);
  for (; row < winners.window_rows; ++row) along.template operator()<1>(row);
}

struct Term {
  float value;
  const float* piece;
};

/// Adds to `to` each `term(k)` that is marked. The rows of their pieces are `stride` apart.
template <int Rows, int Width, class TermOf>
HWY_INLINE void add_marked(Marks marks, const TermOf& term, Index stride, Strided to) {
  const Floats tag;
  Sums<Rows, Width> sums{};
  for_sums(sums, [&](Vector& sum, int /*i*/, Index /*j*/) HWY_ATTR { sum = hn::Zero(tag); });
  for (; marks != 0; marks &= marks - 1) {
    const Term next = term(static_cast<Index>(hwy::Num0BitsBelowLS1Bit_Nonzero32(marks)));
    const Vector value = hn::Set(tag, next.value);
    const std::array<const float*, Rows> rows = row_starts<Rows>(next.piece, {.stride = stride}, 0);
    for_sums(sums,
             [&](Vector& sum, int i, Index j) HWY_ATTR { sum = hn::MulAdd(value, hn::LoadU(tag, rows[i] + j), sum); });
  }
  // Last, since the pixel before has only just stored most of them.
  for_sums(sums, [&](Vector& sum, int i, Index j)
                     HWY_ATTR { hn::StoreU(hn::Add(sum, hn::LoadU(tag, to[i] + j)), tag, to[i] + j); });
}

/// Of up to 32 filters, those whose gradient goes to one pixel.
struct Pixel {
  Marks filters;
  std::int32_t values, place;
};

template <int Rows, int Width>
HWY_NOINLINE void spread_pixels(const Winners winners, std::span<const Pixel> pixels, const float* weights, float* dx) {
  const Index window = winners.window_rows * winners.window_row;
  for (const Pixel& pixel : pixels) {
    const auto term = [&, values = winners.values + pixel.values](Index k) {
      return Term{values[k], weights + (k * window)};
    };
    add_marked<Rows, Width>(pixel.filters, term, winners.window_row, {dx + pixel.place, winners.image_row});
  }
}

/// Lists the pixels under some cells that any of these filters reach, without branches. Returns how many they are.
Index list_pixels(const Winners winners, Range cells, Range filters, Pixel* pixels) {
  const hn::RebindToSigned<Floats> integers;
  const hn::Rebind<std::uint8_t, Floats> bytes;
  Index count = 0;
  for (Index cell = cells.begin; cell < cells.end; ++cell) {
    const Index first = (cell * winners.filters) + filters.begin;
    std::array<hn::Vec<decltype(integers)>, most_marks / lanes> taps{};
    ORIBI_UNROLLED for (Index i = 0; i < most_marks; i += lanes) {
      taps[i / lanes] = hn::Set(integers, -1);
      if (i >= filters.size()) continue;
      const auto is_zero = hn::Eq(hn::LoadU(Floats(), winners.values + first + i), hn::Zero(Floats()));
      taps[i / lanes] = hn::IfThenElse(hn::RebindMask(integers, is_zero), taps[i / lanes],
                                       hn::PromoteTo(integers, hn::LoadU(bytes, winners.argmaxes + first + i)));
    }
    for (std::int32_t tap = 0; tap < winners.taps; ++tap) {
      Marks marks = 0;
      ORIBI_UNROLLED for (Index i = 0; i < most_marks; i += lanes) {
        std::uint64_t bits = 0;
        hn::StoreMaskBits(integers, hn::Eq(taps[i / lanes], hn::Set(integers, tap)),
                          reinterpret_cast<std::uint8_t*>(&bits));
        marks |= static_cast<Marks>(bits << i);
      }
      pixels[count] = {marks, static_cast<std::int32_t>(first), winners.cell_places[cell] + winners.tap_places[tap]};
      count += marks != 0 ? 1 : 0;
    }
  }
  return count;
}

void winners_input_gradient(const Winners& winners, const float* by_filter, float* dx) {
  std::array<Pixel, Winners::most_taps> pixels;
  const Index step = Winners::most_taps / winners.taps;
  for (Index filter = 0; filter < winners.filters; filter += most_marks) {
    const float* const weights = by_filter + (filter * winners.window_rows * winners.window_row);
    for (Index cell = 0; cell < winners.cells; cell += step) {
      const std::span listed(pixels.data(),
                             list_pixels(winners, {cell, std::min(cell + step, winners.cells)},
                                         {filter, std::min(filter + most_marks, winners.filters)}, pixels.data()));
      for_pieces(winners, [&]<int Rows, int Width>(Index row, Index column) HWY_ATTR {
        spread_pixels<Rows, Width>(winners, listed, weights + (row * winners.window_row) + column,
                                   dx + (row * winners.image_row) + column);
      });
    }
  }
}

/// For a vector of filters, whose marks count from the first cell of `winners`.
template <int Rows, int Width>
HWY_NOINLINE void gather_cells(const Winners winners, const Marks* marks, const float* x, float* sums) {
  for (Index filter = 0; filter < lanes; ++filter, sums += winners.window_rows * winners.window_row) {
    const auto term = [&, values = winners.values + filter, argmaxes = winners.argmaxes + filter](Index cell) {
      const Index at = cell * winners.filters;
      return Term{values[at], x + (winners.cell_places[cell] + winners.tap_places[argmaxes[at]])};
    };
    add_marked<Rows, Width>(marks[filter], term, winners.image_row, {sums, winners.window_row});
  }
}

void winners_filter_gradient(const Winners& winners, const float* x, float* by_filter) {
  const hn::RebindToUnsigned<Floats> words;
  const Index bands = ceil_div(winners.cells, most_marks);
  for (Index band = 0; band < bands; ++band) {
    const Range cells = Range{0, winners.cells}.part(band, bands);
    for (Index filter = 0; filter < winners.filters; filter += lanes) {
      Winners some = winners;
      some.values += (cells.begin * winners.filters) + filter;
      some.argmaxes += (cells.begin * winners.filters) + filter;
      some.cell_places += cells.begin;
      auto bits = hn::Zero(words);
      for (Index cell = 0; cell < cells.size(); ++cell) {
        const auto is_zero = hn::Eq(hn::LoadU(Floats(), some.values + (cell * winners.filters)), hn::Zero(Floats()));
        bits = hn::Or(bits, hn::IfThenZeroElse(hn::RebindMask(words, is_zero), hn::Set(words, Marks{1} << cell)));
      }
      std::array<Marks, lanes> marks;
      hn::StoreU(bits, words, marks.data());
      float* const sums = by_filter + (filter * winners.window_rows * winners.window_row);
      const auto gather = [&]<int Rows, int Width>(Index row, Index column) HWY_ATTR {
        gather_cells<Rows, Width>(some, marks.data(), x + (row * winners.image_row) + column,
                                  sums + (row * winners.window_row) + column);
      };
      if (winners.window_row != Winners::short_row) {
        for_pieces(winners, gather);
        continue;
      }
      constexpr int width = Winners::short_row / lanes;
      Index row = 0;
      for (; row + 3 <= winners.window_rows; row += 3) gather.template operator()<3, width>(row, 0);
      for (; row < winners.window_rows; ++row) gather.template operator()<1, width>(row, 0);
    }
  }
}
#else
inline constexpr std::nullptr_t winners_input_gradient = nullptr, winners_filter_gradient = nullptr;
#endif
