// The ops of elementwise_math.hpp. The host names the values of its enumerations, such as UNARY_EXP.

//= cast
INLINE void element$(const Args a, I i) { a.y[i] = (T)a.x[i]; }

//= saturate
INLINE void element$(const Args a, I i) {
  const FROM x = a.x[i];
  T y = 0;
  if (x >= (FROM)a.highest) {
    y = a.highest;
  } else if (x <= (FROM)a.lowest) {
    y = a.lowest;
  } else if (x == x) {
    y = (T)x;
  }
  a.y[i] = y;
}

//= affine
INLINE void element$(const Args a, I i) { a.y[i] = (T)a.x[i] * a.scale + a.offset; }

//= unary
INLINE T evaluate$(I kind, T x) {
  switch (kind) {
    case UNARY_EXP: return exp(x);
    case UNARY_EXPM1: return expm1(x);
    case UNARY_LOG: return log(x);
    case UNARY_SQRT: return sqrt(x);
    case UNARY_SIN: return sin(x);
    case UNARY_COS: return cos(x);
    case UNARY_TANH: return tanh(x);
    case UNARY_ERF: return erf(x);
    case UNARY_FLOOR: return floor(x);
    case UNARY_SIGN: return x != x ? x : (T)((x > 0) - (x < 0));
    case UNARY_RELU: return x < 0 ? (T)0 : x;
    case UNARY_SIGMOID: return 1 / (1 + exp(-x));
    case UNARY_SOFTPLUS: return (x < 0 ? (T)0 : x) + log1p(exp(-fabs(x)));
  }
  return x;
}

INLINE void element$(const Args a, I i) { a.y[i] = evaluate$(a.kind, a.x[i]); }

//= binary
// WRAPPING is unsigned for integers, so that overflow wraps.
INLINE T evaluate$(I kind, T left, T right) {
  switch (kind) {
    case BINARY_ADD: return (T)((WRAPPING)left + (WRAPPING)right);
    case BINARY_SUBTRACT: return (T)((WRAPPING)left - (WRAPPING)right);
    case BINARY_MULTIPLY: return (T)((WRAPPING)left * (WRAPPING)right);
#if IS_FLOAT
    case BINARY_DIVIDE: return left / right;
    case BINARY_POWER: return pow(left, right);
#endif
    case BINARY_MAXIMUM: return left > right || left != left ? left : right;
    case BINARY_MINIMUM: return left < right || left != left ? left : right;
    case BINARY_EQUAL: return (T)(left == right);
    case BINARY_NOT_EQUAL: return (T)(left != right);
    case BINARY_LESS: return (T)(left < right);
    case BINARY_LESS_EQUAL: return (T)(left <= right);
  }
  return left;
}

// A side that is not there is the number.
INLINE void element$(const Args a, I i) {
  I left = 0, right = 0;
  WALK(left, i, a.left_strides);
  WALK(right, i, a.right_strides);
  a.y[i] = evaluate$(a.kind, a.has_left ? a.left[left] : a.number, a.has_right ? a.right[right] : a.number);
}

//= where
INLINE void element$(const Args a, I i) { a.y[i] = a.condition[i] != 0 ? a.left[i] : a.right[i]; }

//= uniform
INLINE void element$(const Args a, I i) { a.y[i] = (float)(random_bits(*a.key, (uint)i).x >> 8) * 0x1p-24f; }
