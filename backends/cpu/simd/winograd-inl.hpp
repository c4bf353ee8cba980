// The transforms of Winograd's F(4x4, 3x3), at the points 0, +-near, +-far and infinity. They round less than the usual
// 1 and 2, and multiply-adds make their factors free.

inline constexpr float near_point = 0.625F;
inline constexpr float far_point = 1.5F;
inline constexpr float near_squared = near_point * near_point;
inline constexpr float far_squared = far_point * far_point;
// Lagrange's divisors. The filter's side takes them, since it is transformed least often.
inline constexpr float zero_share = 1 / (near_squared * far_squared);
inline constexpr float near_share = 1 / (2 * near_squared * (near_squared - far_squared));
inline constexpr float far_share = 1 / (2 * far_squared * (far_squared - near_squared));

template <std::size_t Count>
using Line = std::array<Vector, Count>;

HWY_INLINE Vector times(float factor, Vector x) { return hn::Mul(hn::Set(Floats(), factor), x); }
/// factor * x + y.
HWY_INLINE Vector plus(float factor, Vector x, Vector y) { return hn::MulAdd(hn::Set(Floats(), factor), x, y); }
/// y - factor * x.
HWY_INLINE Vector minus(float factor, Vector x, Vector y) { return hn::NegMulAdd(hn::Set(Floats(), factor), x, y); }

HWY_INLINE Line<6> input_points(const Line<6>& d) {
  const Vector near_even = minus(far_squared, d[2], d[4]);
  const Vector near_odd = minus(far_squared, d[1], d[3]);
  const Vector far_even = minus(near_squared, d[2], d[4]);
  const Vector far_odd = minus(near_squared, d[1], d[3]);
  return {minus(near_squared, minus(far_squared, d[0], d[2]), near_even),
          plus(near_point, near_odd, near_even),
          minus(near_point, near_odd, near_even),
          plus(far_point, far_odd, far_even),
          minus(far_point, far_odd, far_even),
          minus(near_squared, near_odd, minus(far_squared, d[3], d[5]))};
}

HWY_INLINE Line<4> outputs_of(const Line<6>& m) {
  const Vector near_even = hn::Add(m[1], m[2]);
  const Vector near_odd = times(near_point, hn::Sub(m[1], m[2]));
  const Vector far_even = hn::Add(m[3], m[4]);
  const Vector far_odd = times(far_point, hn::Sub(m[3], m[4]));
  return {hn::Add(hn::Add(m[0], near_even), far_even), hn::Add(near_odd, far_odd),
          plus(near_squared, near_even, times(far_squared, far_even)),
          plus(near_squared, near_odd, plus(far_squared, far_odd, m[5]))};
}

/// The transpose of `outputs_of`.
HWY_INLINE Line<6> gradient_points(const Line<4>& y) {
  const Vector near_even = plus(near_squared, y[2], y[0]);
  const Vector near_odd = plus(near_squared, y[3], y[1]);
  const Vector far_even = plus(far_squared, y[2], y[0]);
  const Vector far_odd = plus(far_squared, y[3], y[1]);
  return {y[0],
          plus(near_point, near_odd, near_even),
          minus(near_point, near_odd, near_even),
          plus(far_point, far_odd, far_even),
          minus(far_point, far_odd, far_even),
          y[3]};
}

HWY_INLINE Line<6> filter_points(const Line<3>& g) {
  const Vector near_even = times(near_share, plus(near_squared, g[2], g[0]));
  const Vector far_even = times(far_share, plus(far_squared, g[2], g[0]));
  return {times(zero_share, g[0]),
          plus(near_share * near_point, g[1], near_even),
          minus(near_share * near_point, g[1], near_even),
          plus(far_share * far_point, g[1], far_even),
          minus(far_share * far_point, g[1], far_even),
          g[2]};
}

/// The transpose of `filter_points`.
HWY_INLINE Line<3> taps_of(const Line<6>& u) {
  const Vector near_even = times(near_share, hn::Add(u[1], u[2]));
  const Vector far_even = times(far_share, hn::Add(u[3], u[4]));
  return {plus(zero_share, u[0], hn::Add(near_even, far_even)),
          plus(near_share * near_point, hn::Sub(u[1], u[2]), times(far_share * far_point, hn::Sub(u[3], u[4]))),
          plus(near_squared, near_even, plus(far_squared, far_even, u[5]))};
}

/// Applies `along` to the columns and then the rows of a square, for `count` channels. The last vector of channels
/// overlaps the one before, so there must be a whole one.
template <std::size_t From, std::size_t To, Line<To> (*along)(const Line<From>&), class Source, class Store>
HWY_INLINE void transform_square(Index count, const Source& source, const Store& store) {
  for (Index next = 0; next < count; next += lanes) {
    const Index c = std::min(next, count - lanes);
    std::array<Line<From>, To> half{};
    ORIBI_UNROLLED for (std::size_t j = 0; j < From; ++j) {
      Line<From> column{};
      ORIBI_UNROLLED for (std::size_t i = 0; i < From; ++i) {
        column[i] = hn::LoadU(Floats(), source(static_cast<Index>(i * From + j)) + c);
      }
      const Line<To> result = along(column);
      ORIBI_UNROLLED for (std::size_t i = 0; i < To; ++i) half[i][j] = result[i];
    }
    ORIBI_UNROLLED for (std::size_t i = 0; i < To; ++i) {
      const Line<To> result = along(half[i]);
      ORIBI_UNROLLED for (std::size_t j = 0; j < To; ++j) store(static_cast<Index>(i * To + j), c, result[j]);
    }
  }
}

struct FromTable {
  const float* const* cells;
  HWY_INLINE const float* operator()(Index cell) const { return cells[cell]; }
};
struct FromStrided {
  const float* first;
  Index stride;
  HWY_INLINE const float* operator()(Index cell) const { return first + cell * stride; }
};
struct ToStrided {
  float* first;
  Index stride;
  HWY_INLINE void operator()(Index cell, Index c, Vector v) const {
    hn::StoreU(v, Floats(), first + cell * stride + c);
  }
};
struct ToTable {
  float* const* cells;
  Activation activation;
  HWY_INLINE void operator()(Index cell, Index c, Vector v) const {
    hn::StoreU(activated(Floats(), v, activation, c), Floats(), cells[cell] + c);
  }
};

void transform_input(const float* const* pixels, Index channels, float* points, Index point_stride) {
  transform_square<6, 6, input_points>(channels, FromTable{pixels}, ToStrided{points, point_stride});
}

void transform_gradient(const float* const* pixels, Index channels, float* points, Index point_stride) {
  transform_square<4, 6, gradient_points>(channels, FromTable{pixels}, ToStrided{points, point_stride});
}

void restore_output(const float* points, Index point_stride, Index channels, float* const* pixels,
                    Activation activation) {
  transform_square<6, 4, outputs_of>(channels, FromStrided{points, point_stride}, ToTable{pixels, activation});
}

void transform_filter(const float* taps, Index tap_stride, Index count, float* points, Index point_stride) {
  transform_square<3, 6, filter_points>(count, FromStrided{taps, tap_stride}, ToStrided{points, point_stride});
}

void restore_filter(const float* points, Index point_stride, Index count, float* taps, Index tap_stride) {
  transform_square<6, 3, taps_of>(count, FromStrided{points, point_stride}, ToStrided{taps, tap_stride});
}
