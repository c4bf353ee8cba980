// The slow functions of one value. Highway's hold only within a range, so the ends and NaN are set here.

HWY_INLINE Vector splat(float value) { return hn::Set(Floats(), value); }

HWY_INLINE Vector exponential(Vector x) { return hn::Exp(Floats(), hn::Min(hn::Max(x, splat(-104)), splat(89))); }

/// Past 17, 1 is below the last bit of either term.
HWY_INLINE Vector exponential_minus_one(Vector x) {
  const Vector small = hn::Expm1(Floats(), hn::Min(hn::Max(x, splat(-18)), splat(17)));
  const auto is_large = hn::Gt(x, splat(17));
  return hn::AllFalse(Floats(), is_large) ? small : hn::IfThenElse(is_large, exponential(x), small);
}

HWY_INLINE Vector hyperbolic_tangent(Vector x) {
  const Vector t = exponential_minus_one(hn::Mul(splat(-2), hn::Abs(x)));
  return hn::CopySign(hn::Div(t, hn::Add(t, splat(2))), x);
}

template <std::size_t Count>
HWY_INLINE Vector polynomial(Vector x, const std::array<float, Count>& from_highest) {
  Vector sum = splat(from_highest[0]);
  ORIBI_UNROLLED for (std::size_t i = 1; i < Count; ++i) sum = hn::MulAdd(sum, x, splat(from_highest[i]));
  return sum;
}

/// The Taylor series near zero, and Abramowitz and Stegun's 7.1.26 beyond, which errs by 1.5e-7 at most.
HWY_INLINE Vector error_function(Vector x) {
  constexpr float slope = 1.1283791671F;
  constexpr std::array series{slope / 9360, -slope / 1320, slope / 216, -slope / 42, slope / 10, -slope / 3, slope};
  constexpr std::array tail{1.061405429F, -1.453152027F, 1.421413741F, -0.284496736F, 0.254829592F, 0.0F};
  const Vector square = hn::Mul(x, x);
  const Vector t = hn::Div(splat(1), hn::MulAdd(hn::Abs(x), splat(0.3275911F), splat(1)));
  const Vector far = hn::NegMulAdd(polynomial(t, tail), exponential(hn::Neg(square)), splat(1));
  return hn::IfThenElse(hn::Lt(square, splat(0.36F)), hn::Mul(x, polynomial(square, series)), hn::CopySign(far, x));
}

HWY_INLINE Vector function_of(Unary kind, Vector x) {
  switch (kind) {
    case Unary::exp:
      return exponential(x);
    case Unary::expm1:
      return exponential_minus_one(x);
    case Unary::tanh:
      return hyperbolic_tangent(x);
    case Unary::erf:
      return error_function(x);
    case Unary::sigmoid:
      return hn::Div(splat(1), hn::Add(splat(1), exponential(hn::Neg(x))));
    default:
      return hn::Sqrt(x);
  }
}

// The last values fill up a vector, so that a result does not depend on where a task ends.
void apply_function(Unary kind, const float* x, Index count, float* y) {
  if (kind == Unary::relu) {
    return for_lanes(count, [&](auto own, Index i) HWY_ATTR {
      hn::StoreU(activated(own, hn::LoadU(own, x + i), {.relu = true}, 0), own, y + i);
    });
  }
  const Floats tag;
  std::array<float, lanes> rest{};
  for (Index i = 0; i < count; i += lanes) {
    const bool is_whole = i + lanes <= count;
    if (!is_whole) std::copy(x + i, x + count, rest.begin());
    const Vector value = hn::LoadU(tag, is_whole ? x + i : rest.data());
    hn::StoreU(hn::IfThenElse(hn::IsNaN(value), value, function_of(kind, value)), tag, is_whole ? y + i : rest.data());
    if (!is_whole) std::copy_n(rest.begin(), count - i, y + i);
  }
}
