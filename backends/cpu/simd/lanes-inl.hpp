// Like the other -inl files, this is part of kernels.cpp, once for each instruction set.

// Arrays of vectors start with {}: their default constructor would be compiled for the wrong instruction set.

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
inline constexpr Index lanes = HWY_LANES(float);

/// Calls `body(tag, i)` on vectors that cover [0, count) exactly, the last ones narrower.
template <class Body>
HWY_INLINE void for_lanes(Index count, const Body& body) {
  Index i = 0;
  for (; i + lanes <= count; i += lanes) body(Floats(), i);
  if constexpr (lanes > 8) {
    for (; i + 8 <= count; i += 8) body(hn::CappedTag<float, 8>(), i);
  }
  if constexpr (lanes > 1) {
    for (; i < count; ++i) body(hn::CappedTag<float, 1>(), i);
  }
}

/// Likewise, for a body that may be repeated: the last vector overlaps the one before, which spares the scalars.
template <class Body>
HWY_INLINE void cover_lanes(Index count, const Body& body) {
  if (count >= lanes) {
    for (Index i = 0; i < count; i += lanes) body(Floats(), std::min(i, count - lanes));
  } else if (lanes > 8 && count >= 8) {
    for (Index i = 0; i < count; i += 8) body(hn::CappedTag<float, 8>(), std::min(i, count - 8));
  } else {
    for (Index i = 0; i < count; ++i) body(hn::CappedTag<float, 1>(), i);
  }
}

/// It passes a NaN.
template <class V>
HWY_INLINE V clamped(V x, V low, V high) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4
  return hn::Min(high, hn::Max(low, x));  // Only here do these give their second operand for a NaN.
#else
  return hn::IfThenElse(hn::Lt(x, low), low, hn::IfThenElse(hn::Gt(x, high), high, x));
#endif
}

template <class D>
HWY_INLINE hn::Vec<D> activated(D tag, hn::Vec<D> sum, const Activation& activation, Index column) {
  if (activation.bias != nullptr) sum = hn::Add(sum, hn::LoadU(tag, activation.bias + column));
  return activation.relu ? clamped(sum, hn::Zero(tag), hn::Set(tag, activation.ceiling)) : sum;
}

/// Sum i belongs to column `column + i * step`.
template <class D, std::size_t Count>
HWY_INLINE void activate(D tag, std::array<hn::Vec<D>, Count>& sums, const Activation& activation, Index column,
                         Index step) {
  if (activation.bias != nullptr) {
    ORIBI_UNROLLED for (Index i = 0; i < Index{Count}; ++i) {
      sums[i] = hn::Add(sums[i], hn::LoadU(tag, activation.bias + column + i * step));
    }
  }
  if (!activation.relu) return;
  const Activation relu{.relu = true, .ceiling = activation.ceiling};
  ORIBI_UNROLLED for (std::size_t i = 0; i < Count; ++i) sums[i] = activated(tag, sums[i], relu, 0);
}

/// `at += step`. Otherwise GCC keeps each multiple of the step in a register of its own, and spills them.
HWY_INLINE void advance(Index& at, Index step) {
  at += step;
#if defined(__GNUC__)
  asm("" : "+r"(at));
#endif
}

inline constexpr Index line_floats = 16;

HWY_INLINE void prefetch([[maybe_unused]] const void* line) {
#if defined(__GNUC__)
  __builtin_prefetch(line, 0, 2);  // Into the second-level cache.
#endif
}

/// For at least one vector.
bool is_zero(const float* x, Index count) {
  const Floats tag;
  for (Index i = 0; i < count; i += lanes) {
    if (!hn::AllTrue(tag, hn::Eq(hn::LoadU(tag, x + std::min(i, count - lanes)), hn::Zero(tag)))) return false;
  }
  return true;
}
