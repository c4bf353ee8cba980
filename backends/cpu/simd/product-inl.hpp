// The register-blocked product, and the packing of its right side.

inline constexpr int most_rows = 6;
/// As many as leave room for a row of b beside the sums: 16 registers hold 6x2, and 32 hold 6x4.
inline constexpr int panel_vectors = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64 ? 4 : 2;
inline constexpr Index panel_columns = panel_vectors * lanes;
/// A single row needs this many sums to hide the latency of a multiply-add.
inline constexpr int wide_vectors = 8;

/// The slow way out, for a tile whose last vector reaches past the last column.
HWY_NOINLINE void store_ragged_row(const Block& block, const float* sums, float* c, Index column) {
  for_lanes(block.columns - column, [&](auto tag, Index j) HWY_ATTR {
    const auto sum = hn::LoadU(tag, sums + j);
    hn::StoreU(
        activated(tag, block.accumulate ? hn::Add(hn::LoadU(tag, c + j), sum) : sum, block.activation, column + j), tag,
        c + j);
  });
}

/// `tiles` tiles, one below the other.
template <int Height, int Width>
HWY_NOINLINE void multiply_tiles(const Block& given, Index row, Index tiles, Index column) {
  const Floats tag;
  const Block block = given;  // Vector stores may alias anything, so the original would be read again after each.
  const float* const first_b = block.b.data + column / panel_columns * block.b.panel;
  const bool is_ragged = column + Width * lanes > block.columns;
  for (; tiles > 0; --tiles, row += Height) {
    std::array<const float*, Height> a;
    std::array<std::array<Vector, Width>, Height> sums{};
    ORIBI_UNROLLED for (int i = 0; i < Height; ++i) {
      a[i] = block.a + block.a_rows[row + i];
      ORIBI_UNROLLED for (int j = 0; j < Width; ++j) sums[i][j] = hn::Zero(tag);
    }
    const float* b = first_b;
    for (Index k = 0; k < block.depth; ++k, b += block.b.stride) {
      const Index offset = block.a_depth[k];
      std::array<Vector, Width> right{};
      ORIBI_UNROLLED for (int j = 0; j < Width; ++j) {
        right[j] = hn::LoadU(tag, b + j / panel_vectors * block.b.panel + j % panel_vectors * lanes);
      }
      ORIBI_UNROLLED for (int i = 0; i < Height; ++i) {
        const Vector left = hn::Set(tag, a[i][offset]);
        ORIBI_UNROLLED for (int j = 0; j < Width; ++j) sums[i][j] = hn::MulAdd(left, right[j], sums[i][j]);
      }
    }

    if (HWY_UNLIKELY(is_ragged)) {
      std::array<std::array<float, Width * lanes>, Height> spilled;
      ORIBI_UNROLLED for (int i = 0; i < Height; ++i) {
        ORIBI_UNROLLED for (int j = 0; j < Width; ++j) hn::StoreU(sums[i][j], tag, &spilled[i][j * lanes]);
      }
      for (int i = 0; i < Height; ++i) {
        store_ragged_row(given, spilled[i].data(), block.c + block.c_rows[row + i] + column, column);
      }
      continue;
    }
    std::array<float*, Height> c;
    ORIBI_UNROLLED for (int i = 0; i < Height; ++i) c[i] = block.c + block.c_rows[row + i] + column;
    const auto for_sums = [&](const auto& change) HWY_ATTR {
      ORIBI_UNROLLED for (int i = 0; i < Height; ++i) {
        ORIBI_UNROLLED for (int j = 0; j < Width; ++j) change(sums[i][j], c[i] + j * lanes, column + j * lanes);
      }
    };
    if (block.accumulate) {
      for_sums([&](Vector& sum, float* to, Index /*j*/) HWY_ATTR { sum = hn::Add(hn::LoadU(tag, to), sum); });
    }
    if (block.activation.bias != nullptr) {
      for_sums([&](Vector& sum, float* /*to*/, Index j)
                   HWY_ATTR { sum = hn::Add(sum, hn::LoadU(tag, block.activation.bias + j)); });
    }
    if (block.activation.relu) {
      const Activation relu{.relu = true, .ceiling = block.activation.ceiling};
      for_sums([&](Vector& sum, float* /*to*/, Index j) HWY_ATTR { sum = activated(tag, sum, relu, j); });
    }
    for_sums([&](Vector& sum, float* to, Index /*j*/) HWY_ATTR { hn::StoreU(sum, tag, to); });
  }
}

using TileFunction = void (*)(const Block&, Index row, Index tiles, Index column);
template <int Width>
inline constexpr std::array<TileFunction, most_rows> tiles_by_height{
    multiply_tiles<1, Width>, multiply_tiles<2, Width>, multiply_tiles<3, Width>,
    multiply_tiles<4, Width>, multiply_tiles<5, Width>, multiply_tiles<6, Width>};
inline constexpr std::array<const TileFunction*, 4> tiles_by_width{tiles_by_height<1>.data(), tiles_by_height<2>.data(),
                                                                   tiles_by_height<std::min(3, panel_vectors)>.data(),
                                                                   tiles_by_height<panel_vectors>.data()};

/// A panel of b stays in the first-level cache while the rows pass it.
void multiply_shallow(const Block& block) {
  Index column = 0;
  for (; block.rows == 1 && column + wide_vectors * lanes <= block.columns; column += wide_vectors * lanes) {
    multiply_tiles<1, wide_vectors>(block, 0, 1, column);
  }
  // Tiles of nearly equal height, since a low one runs at a fraction of the rate.
  const Index tiles = ceil_div(block.rows, most_rows);
  const Index missing = tiles * most_rows - block.rows;
  const Index height = missing < tiles ? most_rows : ceil_div(block.rows, tiles);
  const Index low_tiles = tiles * height - block.rows;
  const Index high_tiles = tiles - low_tiles;
  for (; column < block.columns; column += panel_columns) {
    const TileFunction* by_height =
        tiles_by_width[ceil_div(std::min(block.columns - column, panel_columns), lanes) - 1];
    by_height[height - 1](block, 0, high_tiles, column);
    if (low_tiles > 0) by_height[height - 2](block, high_tiles * height, low_tiles, column);
  }
}

void multiply(const Block& block) {
  constexpr Index most_depth = 320;
  if (block.rows == 0) return;
  if (block.depth <= most_depth) return multiply_shallow(block);
  const Index steps = ceil_div(block.depth, most_depth);
  for (Index step = 0; step < steps; ++step) {
    const Range depth = Range{0, block.depth}.part(step, steps);
    Block part = block;
    part.depth = depth.size();
    part.a_depth += depth.begin;
    part.b.data += depth.begin * block.b.stride;
    part.accumulate = block.accumulate || step > 0;
    if (step + 1 < steps) part.activation = {};
    multiply_shallow(part);
  }
}

void transpose(const float* from, Index from_stride, Index rows, Index columns, float* to, Index to_stride) {
  Index whole_rows = 0;
  const Index whole_columns = columns / 4 * 4;
#if HWY_TARGET != HWY_SCALAR
  const hn::Full128<float> four;
  for (; whole_rows + 4 <= rows; whole_rows += 4) {
    for (Index j = 0; j < whole_columns; j += 4) {
      const float* const corner = from + whole_rows * from_stride + j;
      const auto first = hn::LoadU(four, corner);
      const auto second = hn::LoadU(four, corner + from_stride);
      const auto third = hn::LoadU(four, corner + 2 * from_stride);
      const auto fourth = hn::LoadU(four, corner + 3 * from_stride);
      const auto low_even = hn::InterleaveLower(four, first, third);
      const auto low_odd = hn::InterleaveLower(four, second, fourth);
      const auto high_even = hn::InterleaveUpper(four, first, third);
      const auto high_odd = hn::InterleaveUpper(four, second, fourth);
      float* const out = to + j * to_stride + whole_rows;
      hn::StoreU(hn::InterleaveLower(four, low_even, low_odd), four, out);
      hn::StoreU(hn::InterleaveUpper(four, low_even, low_odd), four, out + to_stride);
      hn::StoreU(hn::InterleaveLower(four, high_even, high_odd), four, out + 2 * to_stride);
      hn::StoreU(hn::InterleaveUpper(four, high_even, high_odd), four, out + 3 * to_stride);
    }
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
    for (Index k = 0; k < from.depth; ++k) {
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
