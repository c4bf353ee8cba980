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

template <class D>
HWY_INLINE hn::Vec<D> activated(D tag, hn::Vec<D> sum, const Activation& activation, Index column) {
  if (activation.bias != nullptr) sum = hn::Add(sum, hn::LoadU(tag, activation.bias + column));
  if (!activation.relu) return sum;
  const auto ceiling = hn::Set(tag, activation.ceiling);
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4
  return hn::Min(ceiling, hn::Max(hn::Zero(tag), sum));  // Only here do these pass a NaN, as their second operand.
#else
  return hn::IfThenZeroElse(hn::Lt(sum, hn::Zero(tag)), hn::IfThenElse(hn::Gt(sum, ceiling), ceiling, sum));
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
