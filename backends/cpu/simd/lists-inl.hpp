// Products whose left side is so sparse that it pays to list its entries first.

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
/// The lanes that the mask names, moved to the front.
template <class Tag>
HWY_INLINE hn::Vec<Tag> compressed(Tag tag, hn::Vec<Tag> values, hn::Mask<Floats> mask) {
#if HWY_TARGET == HWY_AVX3
  return hn::Compress(values, hn::RebindMask(tag, mask));
#else
  // Highway 1.0 builds its own table on the stack, in each call.
  static constexpr auto orders = [] {
    std::array<std::array<std::uint8_t, lanes>, 1U << lanes> all{};
    for (unsigned bits = 0; bits < all.size(); ++bits) {
      for (unsigned rest = bits, i = 0; rest != 0; rest &= rest - 1)
        all[bits][i++] = static_cast<std::uint8_t>(std::countr_zero(rest));
    }
    return all;
  }();
  std::uint8_t bits = 0;
  hn::StoreMaskBits(Floats(), mask, &bits);
  const auto order =
      hn::PromoteTo(hn::RebindToSigned<Floats>(), hn::LoadU(hn::Rebind<std::uint8_t, Floats>(), orders[bits].data()));
  return hn::TableLookupLanes(values, hn::IndicesFromVec(tag, order));
#endif
}

/// Without branches, which would be mispredicted. It may write a vector beyond what it lists.
HWY_INLINE Index list_nonzeros(const float* x, Index count, std::int32_t step, std::int32_t* offsets, float* values) {
  const Floats tag;
  const hn::RebindToSigned<Floats> integers;
  auto places = hn::Mul(hn::Iota(integers, 0), hn::Set(integers, step));
  Index listed = 0;
  for (Index i = 0; i < count;
       i += lanes, places = hn::Add(places, hn::Set(integers, static_cast<std::int32_t>(lanes * step)))) {
    const Vector some = hn::LoadU(tag, x + i);
    const auto is_listed = hn::Not(hn::Eq(some, hn::Zero(tag)));
    hn::StoreU(compressed(tag, some, is_listed), tag, values + listed);
    hn::StoreU(compressed(integers, places, is_listed), integers, offsets + listed);
    listed += static_cast<Index>(hn::CountTrue(tag, is_listed));
  }
  return listed;
}

void list_by_row(const float* x, Index rows, Index columns, Index step, Lists lists) {
  Index first = 0;
  for (Index row = 0; row < rows; ++row, x += columns) {
    lists.starts[row] = static_cast<std::int32_t>(first);
    first += list_nonzeros(x, columns, static_cast<std::int32_t>(step), lists.offsets + first, lists.values + first);
    lists.ends[row] = static_cast<std::int32_t>(first);
  }
}

void list_by_column(const float* x, Index rows, Index columns, Index offset, Index step, Lists lists) {
  constexpr Index piece = 1024;
  std::array<std::int32_t, piece + lanes> places;
  std::array<float, piece + lanes> values;
  const std::uint64_t reciprocal = ((std::uint64_t{1} << 40U) / columns) + 1;
  for (Index first = 0; first < rows * columns; first += piece) {
    const Index count =
        list_nonzeros(x + first, std::min(piece, (rows * columns) - first), 1, places.data(), values.data());
    for (Index i = 0; i < count; ++i) {
      const auto row = static_cast<Index>((first + places[i]) * reciprocal >> 40U);
      const std::int32_t end = lists.ends[first + places[i] - (row * columns)]++;
      lists.offsets[end] = static_cast<std::int32_t>(offset + (row * step));
      lists.values[end] = values[i];
    }
  }
}

template <int Width>
HWY_NOINLINE void add_listed(Lists lists, Range which, const float* b, Strided c) {
  const Floats tag;
  float* to = c.data;
  for (Index list = which.begin; list < which.end; ++list, to += c.stride) {
    const Index end = lists.ends[list];
    Index entry = lists.starts[list];
    if (entry == end) continue;
    std::array<Vector, Width> sums{};
    for (; entry != end; ++entry) {
      const Vector value = hn::Set(tag, lists.values[entry]);
      const float* const row = b + lists.offsets[entry];
      ORIBI_UNROLLED for (int j = 0; j < Width; ++j) sums[j] =
          hn::MulAdd(value, hn::LoadU(tag, row + (j * lanes)), sums[j]);
    }
    // Last, since the list before has only just stored most of them.
    ORIBI_UNROLLED for (int j = 0; j < Width; ++j)
        hn::StoreU(hn::Add(sums[j], hn::LoadU(tag, to + (j * lanes))), tag, to + (j * lanes));
  }
}

void add_sparse_product(Lists lists, Range which, const float* b, Index columns, Strided c) {
  Index done = 0;
  for (; done + (12 * lanes) <= columns; done += 12 * lanes) add_listed<12>(lists, which, b + done, c.from(done));
  for (; done + 96 <= columns; done += 96) add_listed<96 / lanes>(lists, which, b + done, c.from(done));
  for (; done < columns; done += 32) add_listed<32 / lanes>(lists, which, b + done, c.from(done));
}
#else
inline constexpr std::nullptr_t list_by_row = nullptr, list_by_column = nullptr, add_sparse_product = nullptr;
#endif
