// Products whose left side is so sparse that it pays to list its entries first.

#if HWY_TARGET == HWY_AVX2
/// Calls `visit(column)` for each value that is not 0.
template <class Visit>
HWY_INLINE void for_nonzeros(const float* row, Index columns, const Visit& visit) {
  for (Index first = 0; first < columns; first += 64) {
    for (std::uint64_t bits = nonzeros(row + first, std::min<Index>(columns - first, 64)); bits != 0; bits &= bits - 1)
      visit(first + static_cast<Index>(hwy::Num0BitsBelowLS1Bit_Nonzero64(bits)));
  }
}

void list_by_row(const float* x, Index rows, Index columns, Index step, Lists lists) {
  for (Index row = 0; row < rows; ++row, x += columns) {
    Entry* const first = lists.entries + (row * lists.capacity);
    Entry* next = first;
    for_nonzeros(x, columns,
                 [&](Index column) HWY_ATTR { *next++ = {static_cast<std::int32_t>(column * step), x[column]}; });
    lists.counts[row] = static_cast<std::int32_t>(next - first);
  }
}

void list_by_column(const float* x, Index rows, Index columns, Index offset, Index step, Lists lists) {
  for (; rows > 0; --rows, x += columns, offset += step) {
    for_nonzeros(x, columns, [&](Index column) HWY_ATTR {
      lists.entries[(column * lists.capacity) + lists.counts[column]++] = {static_cast<std::int32_t>(offset),
                                                                           x[column]};
    });
  }
}

template <int Width>
HWY_NOINLINE void add_listed(Lists lists, Range which, const float* b, Strided c) {
  const Floats tag;
  float* to = c.data;
  for (Index list = which.begin; list < which.end; ++list, to += c.stride) {
    const Entry* entry = lists.entries + (list * lists.capacity);
    const Entry* const end = entry + lists.counts[list];
    if (entry == end) continue;
    std::array<Vector, Width> sums{};
    ORIBI_UNROLLED for (int j = 0; j < Width; ++j) sums[j] = hn::LoadU(tag, to + (j * lanes));
    for (; entry != end; ++entry) {
      const Vector value = hn::Set(tag, entry->value);
      const float* const row = b + entry->offset;
      ORIBI_UNROLLED for (int j = 0; j < Width; ++j) sums[j] =
          hn::MulAdd(value, hn::LoadU(tag, row + (j * lanes)), sums[j]);
    }
    ORIBI_UNROLLED for (int j = 0; j < Width; ++j) hn::StoreU(sums[j], tag, to + (j * lanes));
  }
}

void add_sparse_product(Lists lists, Range which, const float* b, Index columns, Strided c) {
  Index done = 0;
  for (; done + (12 * lanes) <= columns; done += 12 * lanes) add_listed<12>(lists, which, b + done, c.from(done));
  for (; done < columns; done += 4 * lanes) add_listed<4>(lists, which, b + done, c.from(done));
}
#else
inline constexpr std::nullptr_t list_by_row = nullptr, list_by_column = nullptr, add_sparse_product = nullptr;
#endif
