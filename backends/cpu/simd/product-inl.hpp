// The register-blocked product, and the packing of its right side.

inline constexpr int most_rows = 6;
/// As many as leave room for a row of b beside the sums: 16 registers hold 6x2, and 32 hold 6x4.
inline constexpr int panel_vectors = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64 ? 4 : 2;
inline constexpr Index panel_columns = panel_vectors * lanes;
/// Of a fraction of a byte.
inline constexpr int share_bits = 8;
/// A single row needs this many sums to hide the latency of a multiply-add.
inline constexpr int wide_vectors = 8;

template <int Height, int Width>
using Sums = std::array<std::array<Vector, Width>, Height>;

/// The slow ways in and out, for a tile whose last vector reaches past the last column.
HWY_NOINLINE void load_ragged(const Block& block, Range rows, Index column, Index width, float* sums) {
  std::fill_n(sums, rows.size() * width, 0.0F);
  for (Index row = rows.begin; row < rows.end; ++row, sums += width)
    std::copy_n(block.c + block.c_rows[row] + column, block.columns - column, sums);
}

HWY_NOINLINE void store_ragged(const Block& block, Range rows, Index column, Index width, float* sums) {
  const Index count = block.columns - column;
  const Activation activation = block.activation.from(column);
  for (Index row = rows.begin; row < rows.end; ++row, sums += width) {
    float* const c = block.c + block.c_rows[row] + column;
    for (Index j = 0; block.accumulate && j < count; ++j) sums[j] += c[j];
    cover_lanes(count, [&](auto tag, Index j) HWY_ATTR {
      hn::StoreU(activated(tag, hn::LoadU(tag, sums + j), activation, j), tag, c + j);
    });
  }
}

/// Calls `change(sum, its row, its column)`.
template <std::size_t Height, std::size_t Width, class Change>
HWY_INLINE void for_sums(std::array<std::array<Vector, Width>, Height>& sums, const Change& change) {
  ORIBI_UNROLLED for (int i = 0; i < int{Height}; ++i) {
    ORIBI_UNROLLED for (int j = 0; j < int{Width}; ++j) change(sums[i][j], i, j * lanes);
  }
}

template <int Height, class T>
HWY_INLINE std::array<T*, Height> row_starts(T* data, const Rows& rows, Index first) {
  std::array<T*, Height> starts;
  if (rows.table != nullptr) {
    ORIBI_UNROLLED for (int i = 0; i < Height; ++i) starts[i] = data + rows.table[first + i];
  } else {
    starts[0] = data + first * rows.stride;
    ORIBI_UNROLLED for (int i = 1; i < Height; ++i) starts[i] = starts[i - 1] + rows.stride;
  }
  return starts;
}

template <int Height, int Width>
HWY_INLINE void finish_tile(const Block& block, Sums<Height, Width>& sums, Index row, Index column) {
  const Floats tag;
  const std::array<float*, Height> c = row_starts<Height>(block.c + column, block.c_rows, row);
  if (HWY_UNLIKELY(block.accumulate))
    for_sums(sums, [&](Vector& sum, int i, Index j) HWY_ATTR { sum = hn::Add(hn::LoadU(tag, c[i] + j), sum); });
  const Activation activation = block.activation.from(column);
  std::array<Vector, Width> bias{};
  ORIBI_UNROLLED for (int j = 0; j < Width; ++j) {
    bias[j] = activation.bias != nullptr ? hn::LoadU(tag, activation.bias + j * lanes) : hn::Zero(tag);
  }
  if (activation.relu) {
    // Each sum in turn, so that the stores start early.
    return for_sums(sums, [&](Vector& sum, int i, Index j) HWY_ATTR {
      hn::StoreU(clamped(hn::Add(sum, bias[j / lanes]), hn::Zero(tag), hn::Set(tag, activation.ceiling)), tag,
                 c[i] + j);
    });
  }
  if (activation.bias != nullptr)
    for_sums(sums, [&](Vector& sum, int /*i*/, Index j) HWY_ATTR { sum = hn::Add(sum, bias[j / lanes]); });
  for_sums(sums, [&](Vector& sum, int i, Index j) HWY_ATTR { hn::StoreU(sum, tag, c[i] + j); });
}

/// `count` tiles, one below the other. At each step they fetch `share` bytes of the next panel for each of their rows.
/// If it `resumes`, the sums go on from what c holds.
template <int Height, int Width>
HWY_NOINLINE void multiply_tiles(const Block& given, Index row, Index count, Index column, Index share, bool resumes) {
  const Block block = given;  // Vector stores may alias anything, so the original would be read again after each.
  constexpr Index width = Width * lanes;
  const Floats tag;
  const float* const first_b = block.b.data + column / panel_columns * block.b.panel;
  const bool is_ragged = column + width > block.columns;
  const Index ahead_step =
      block.next != nullptr ? block.next_stride * Index{sizeof(float)} : share * Height >> share_bits;
  const char* ahead =
      reinterpret_cast<const char*>(first_b + block.b.panel) + (row * block.depth * share >> share_bits);
  for (; count > 0; --count, row += Height) {
    const std::array<const float*, Height> a = row_starts<Height>(block.a, block.a_rows, row);
    if (block.next != nullptr)  // Each tile takes one line of each row.
      ahead = reinterpret_cast<const char*>(block.next + column + (row / Height * line_floats % panel_columns));
    std::array<float, Height * width> spilled;
    Sums<Height, Width> sums{};
    for_sums(sums, [&](Vector& sum, int /*i*/, Index /*j*/) HWY_ATTR { sum = hn::Zero(tag); });
    if (HWY_UNLIKELY(resumes)) {
      if (is_ragged) load_ragged(given, {row, row + Height}, column, width, spilled.data());
      const std::array<float*, Height> c = is_ragged ? row_starts<Height>(spilled.data(), {.stride = width}, 0)
                                                     : row_starts<Height>(block.c + column, block.c_rows, row);
      for_sums(sums, [&](Vector& sum, int i, Index j) HWY_ATTR { sum = hn::LoadU(tag, c[i] + j); });
    }
    const float* b = first_b;
    const auto add_step = [&](Index offset) HWY_ATTR {
      std::array<Vector, Width> right{};
      ORIBI_UNROLLED for (int j = 0; j < Width; ++j) {
        right[j] = hn::LoadU(tag, b + j / panel_vectors * block.b.panel + j % panel_vectors * lanes);
      }
      for_sums(sums, [&](Vector& sum, int i, Index j)
                         HWY_ATTR { sum = hn::MulAdd(hn::Set(tag, a[i][offset]), right[j / lanes], sum); });
      b += block.b.stride;
    };
    const Index* step = block.a_depth;
    if constexpr (HWY_TARGET == HWY_AVX2 && Height >= 5 && Width == 2) {  // Its full tiles are short of issue slots.
      for (; step + 1 < block.a_depth + block.depth; step += 2, ahead += 2 * ahead_step) {
        prefetch(ahead);
        add_step(step[0]);
        add_step(step[1]);
      }
    }
    for (; step != block.a_depth + block.depth; ++step, ahead += ahead_step) {
      if constexpr (Width > 1) prefetch(ahead);  // A tile of one vector is short of load slots.
      add_step(*step);
    }
    if (HWY_UNLIKELY(is_ragged)) {
      for_sums(sums, [&](Vector& sum, int i, Index j) HWY_ATTR { hn::StoreU(sum, tag, &spilled[i * width + j]); });
      store_ragged(given, {row, row + Height}, column, width, spilled.data());
    } else {
      finish_tile<Height, Width>(block, sums, row, column);
    }
  }
}

using TileFunction = void (*)(const Block&, Index row, Index count, Index column, Index share, bool resumes);
/// A panel and a half, where a last single vector would leave the multipliers waiting.
inline constexpr int most_vectors = std::max(panel_vectors, 3);
constexpr int most_rows_for(Index vectors) { return vectors > panel_vectors ? 4 : most_rows; }

template <int Width>
inline constexpr auto tiles_by_height = []<int... Less>(std::integer_sequence<int, Less...>) {
  return std::array<TileFunction, most_rows>{multiply_tiles<Less + 1, Width>...};
}(std::make_integer_sequence<int, most_rows_for(Width)>());
inline constexpr std::array<const TileFunction*, 4> tiles_by_width{tiles_by_height<1>.data(), tiles_by_height<2>.data(),
                                                                   tiles_by_height<3>.data(),
                                                                   tiles_by_height<most_vectors>.data()};

/// Tiles of nearly equal height, since a low one runs at a fraction of the rate.
struct Heights {
  HWY_INLINE Heights(Index rows, Index most)
      : tiles(ceil_div(rows, most)),
        height(tiles * most - rows < tiles ? most : ceil_div(rows, tiles)),
        low(tiles * height - rows) {}

  Index tiles, height, low;  ///< The last `low` have one row less.
};

/// A panel of b stays in the first-level cache while the rows pass it.
void multiply_shallow(const Block& block, bool resumes) {
  // Small or unpacked matrices are not fetched ahead.
  const bool streams = block.b.stride == panel_columns && block.columns > panel_columns && block.depth > 32;
  const Index share = streams ? (panel_columns * Index{sizeof(float)} << share_bits) / block.rows : 0;
  Index column = 0;
  for (; block.rows == 1 && column + wide_vectors * lanes <= block.columns; column += wide_vectors * lanes) {
    multiply_tiles<1, wide_vectors>(block, 0, 1, column, 0, resumes);
  }
  Heights cut(block.rows, most_rows);
  while (column < block.columns) {
    const Index rest = ceil_div(block.columns - column, lanes);
    const Index vectors = rest <= most_vectors ? rest : panel_vectors;
    if (vectors > panel_vectors) cut = Heights(block.rows, most_rows_for(most_vectors));
    const TileFunction* const by_height = tiles_by_width[vectors - 1];
    const Index high = cut.tiles - cut.low;
    by_height[cut.height - 1](block, 0, high, column, share, resumes);
    if (cut.low > 0) by_height[cut.height - 2](block, high * cut.height, cut.low, column, share, resumes);
    column += vectors * lanes;
  }
}

HWY_INLINE void multiply_dense(const Block& block) {
  constexpr Index most_depth = 320;
  if (block.depth <= most_depth) return multiply_shallow(block, false);
  const Index steps = ceil_div(block.depth, most_depth);
  for (Index step = 0; step < steps; ++step) {
    const Range depth = Range{0, block.depth}.part(step, steps);
    Block part = block;
    part.depth = depth.size();
    part.a_depth += depth.begin;
    part.b.data += depth.begin * block.b.stride;
    if (part.next != nullptr) part.next += depth.begin * block.next_stride;
    if (step + 1 < steps) part.activation = {};
    multiply_shallow(part, step > 0 && !block.accumulate);
  }
}

#if HWY_TARGET != HWY_SCALAR
/// Four values from each of the places `step` apart.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_fours(Tag tag, const float* from, [[maybe_unused]] Index step) {
  if constexpr (constexpr Index fours = hn::MaxLanes(Tag()) / 4; fours == 1) {
    return hn::LoadU(tag, from);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_fours(half, from + (fours / 2 * step), step), load_fours(half, from, step));
  }
}

/// As many rows as a vector has lanes. The loads do the moves between its blocks of four.
template <class Tag>
HWY_INLINE void transpose_rows(Tag tag, const float* from, Index from_stride, Index columns, float* to,
                               Index to_stride) {
  constexpr Index rows = hn::MaxLanes(Tag());
  for (Index j = 0; j < columns; j += 4) {
    const float* const corner = from + j;
    // Rows are too short for the processor to find by itself.
    ORIBI_UNROLLED for (Index i = 0; i < rows; i += 4) prefetch(corner + ((2 * rows + i + j / 4 % 4) * from_stride));
    const auto first = load_fours(tag, corner, 4 * from_stride);
    const auto second = load_fours(tag, corner + from_stride, 4 * from_stride);
    const auto third = load_fours(tag, corner + 2 * from_stride, 4 * from_stride);
    const auto fourth = load_fours(tag, corner + 3 * from_stride, 4 * from_stride);
    const auto low_even = hn::InterleaveLower(tag, first, third);
    const auto low_odd = hn::InterleaveLower(tag, second, fourth);
    const auto high_even = hn::InterleaveUpper(tag, first, third);
    const auto high_odd = hn::InterleaveUpper(tag, second, fourth);
    float* const out = to + j * to_stride;
    hn::StoreU(hn::InterleaveLower(tag, low_even, low_odd), tag, out);
    hn::StoreU(hn::InterleaveUpper(tag, low_even, low_odd), tag, out + to_stride);
    hn::StoreU(hn::InterleaveLower(tag, high_even, high_odd), tag, out + 2 * to_stride);
    hn::StoreU(hn::InterleaveUpper(tag, high_even, high_odd), tag, out + 3 * to_stride);
  }
}
#endif

void transpose(const float* from, Index from_stride, Index rows, Index columns, float* to, Index to_stride) {
  Index whole_rows = 0;
  const Index whole_columns = columns / 4 * 4;
#if HWY_TARGET != HWY_SCALAR
  for (; lanes > 4 && whole_rows + lanes <= rows; whole_rows += lanes)
    transpose_rows(Floats(), from + whole_rows * from_stride, from_stride, whole_columns, to + whole_rows, to_stride);
  for (; whole_rows + 4 <= rows; whole_rows += 4) {
    transpose_rows(hn::Full128<float>(), from + whole_rows * from_stride, from_stride, whole_columns, to + whole_rows,
                   to_stride);
  }
#endif
  for (Index i = 0; i < rows; ++i) {
    for (Index j = i < whole_rows ? whole_columns : 0; j < columns; ++j)
      to[j * to_stride + i] = from[i * from_stride + j];
  }
}

void pack(const Unpacked& given, float* to, Index stride, Index panel) {
  const Unpacked from = given;
  for (Index column = 0; column < from.columns; column += panel_columns, to += panel) {
    const Index width = std::min(panel_columns, from.columns - column);
    for (Index k = 0; width % lanes != 0 && k < from.depth; ++k) {
      hn::StoreU(hn::Zero(Floats()), Floats(), to + k * stride + width / lanes * lanes);
    }
    if (from.transposed) {
      transpose(from.data + column * from.stride, from.stride, width, from.depth, to, stride);
      continue;
    }
    for (Index k = 0; width == panel_columns && k < from.depth; ++k) {
      ORIBI_UNROLLED for (Index j = 0; j < panel_columns; j += line_floats)
          prefetch(from.data + ((k + 12) * from.stride) + column + j);
      ORIBI_UNROLLED for (Index j = 0; j < panel_columns; j += lanes)
          hn::StoreU(hn::LoadU(Floats(), from.data + k * from.stride + column + j), Floats(), to + k * stride + j);
    }
    for (Index k = 0; width < panel_columns && k < from.depth; ++k) {
      for_lanes(width, [&](auto tag, Index j) HWY_ATTR {
        hn::StoreU(hn::LoadU(tag, from.data + k * from.stride + column + j), tag, to + k * stride + j);
      });
    }
  }
}

void add_columns(const float* x, Index rows, Index columns, float* sums) {
  for_lanes(columns, [&](auto tag, Index j) HWY_ATTR {
    std::array parts{hn::Zero(tag), hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
    Index i = 0;
    for (; i + 4 <= rows; i += 4) {
      ORIBI_UNROLLED for (int r = 0; r < 4; ++r) parts[r] =
          hn::Add(parts[r], hn::LoadU(tag, x + (i + r) * columns + j));
    }
    for (; i < rows; ++i) parts[0] = hn::Add(parts[0], hn::LoadU(tag, x + i * columns + j));
    const auto total = hn::Add(hn::Add(parts[0], parts[1]), hn::Add(parts[2], parts[3]));
    hn::StoreU(hn::Add(hn::LoadU(tag, sums + j), total), tag, sums + j);
  });
}
