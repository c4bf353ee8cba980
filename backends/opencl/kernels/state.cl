// The state that a training step keeps on the device.

//= float64_bits
// Totals and learning rates are float64 on every device, so one without that type works on their bits.
#define FRACTION_BITS ((1UL << 52) - 1)
#define SIGN_BIT (1UL << 63)

INLINE float narrow$(ulong bits) {
  const int exponent = (int)(bits >> 52) & 0x7FF;
  float size = ldexp(convert_float_rte((bits & FRACTION_BITS) | (1UL << 52)), exponent - 1075);
  if (exponent == 0x7FF) size = (bits & FRACTION_BITS) != 0 ? NAN : INFINITY;
  return (bits & SIGN_BIT) != 0 ? -size : size;
}

INLINE ulong widen$(float x) {
  const ulong sign = (ulong)(as_uint(x) >> 31) << 63;
  if (x == 0) return sign;
  if (!isfinite(x)) return sign | 0x7FFUL << 52 | (x != x ? 1UL << 51 : 0);
  const int exponent = ilogb(x);
  return sign | (ulong)(exponent + 1023) << 52 | (ulong)(as_uint(ldexp(x, -exponent)) & 0x7FFFFF) << 29;
}

// For numbers in float32's range.
INLINE ulong add_bits$(ulong left, ulong right) {
  const bool left_is_larger = (left & ~SIGN_BIT) >= (right & ~SIGN_BIT);
  const ulong larger = left_is_larger ? left : right, smaller = left_is_larger ? right : left;
  const int exponent = (int)(larger >> 52) & 0x7FF;
  if (exponent == 0x7FF) return widen$(narrow$(left) + narrow$(right));
  const int gap = exponent - ((int)(smaller >> 52) & 0x7FF);
  if ((smaller & ~SIGN_BIT) == 0 || gap > 61) return larger;
  const ulong most = ((larger & FRACTION_BITS) | 1UL << 52) << 9;
  const ulong least = ((smaller & FRACTION_BITS) | 1UL << 52) << 9 >> gap;
  const ulong sum = ((left ^ right) & SIGN_BIT) != 0 ? most - least : most + least;
  if (sum == 0) return 0;
  const int shift = (int)clz(sum);
  // The rounded digits keep their leading one, which adds one to the exponent.
  return (larger & SIGN_BIT) | (((ulong)(exponent + 1 - shift) << 52) + (((sum << shift >> 10) + 1) >> 1));
}

//= accumulate
// On a device without float64.

INLINE void run$(const Args a, I group, local void* shared) {
  float total = 0;
  for (I i = LANE; i < a.count; i += LANES) total += a.values[i];
  REDUCE_LANES(total, LANE, 1, (local float*)shared, ADD)
  if (LANE != 0) return;
  a.totals[0] = add_bits$(a.totals[0], widen$(total));
  a.totals[1] = add_bits$(a.totals[1], a.count_bits);
}

//= packs
// A pack is four values if the task is `packed`. If not, only its first one counts.
INLINE T4 load$(const Args a, global const T* from) { return a.packed ? *(global const T4*)from : (T4)(*from); }

INLINE void store$(const Args a, global T* to, T4 values) {
  if (a.packed) {
    *(global T4*)to = values;
  } else {
    *to = values.x;
  }
}

//= update
// The rules of optimizer_math.hpp, as the end of a sum of parts.
INLINE void finish$(const Args a, I index, T4 gradient) {
#if HAS_FLOAT64
  T rate = (T)as_double(*a.learning_rate);
#else
  T rate = narrow$(*a.learning_rate);
#endif
  T4 weight = load$(a, a.weight + index);
  T4 first = a.has_first ? load$(a, a.first + index) : (T4)(0);
  T4 second = a.has_second ? load$(a, a.second + index) : (T4)(0);
  T4 third = a.has_third ? load$(a, a.third + index) : (T4)(0);
  weight -= rate * a.weight_decay * weight;

  if (a.rule == RULE_SGD) {
    first = a.momentum * first - rate * gradient;
    weight += a.nesterov ? a.momentum * first - rate * gradient : first;
  } else if (a.rule == RULE_ADAM || a.rule == RULE_AMSGRAD) {
    // 1 - pow(rho, step) would lose its digits in float32.
    const T step = (T)*a.step;
    rate *= sqrt(-expm1(step * a.log_rho)) / -expm1(step * a.log_momentum);
    first += (gradient - first) * a.momentum_rest;
    second += (gradient * gradient - second) * a.rho_rest;
    third = a.rule == RULE_AMSGRAD ? select(second, third, third > second) : second;
    weight -= rate * first / (sqrt(third) + a.epsilon);
  } else if (a.rule == RULE_ADAGRAD) {
    first += gradient * gradient;
    weight -= rate * gradient / sqrt(first + a.epsilon);
  } else {
    first = a.rho * first + a.rho_rest * gradient * gradient;
    if (a.rule == RULE_ADADELTA) {
      const T4 delta = gradient * sqrt(second + a.epsilon) / sqrt(first + a.epsilon);
      second = a.rho * second + a.rho_rest * delta * delta;
      weight -= rate * delta;
    } else {
      // A centred rule's average gradient is its last slot.
      const bool is_centred = a.rule == RULE_CENTERED_RMSPROP;
      if (is_centred) third = a.rho * (a.has_third ? third : second) + a.rho_rest * gradient;
      const T4 delta = a.momentum * second + rate * gradient / sqrt(first - third * third + a.epsilon);
      second = is_centred && !a.has_third ? third : delta;
      weight -= delta;
    }
  }

  store$(a, a.weight + index, weight);
  if (a.has_first) store$(a, a.first + index, first);
  if (a.has_second) store$(a, a.second + index, second);
  if (a.has_third) store$(a, a.third + index, third);
}

//= partial_sums
// Sums the `part_count` arrays of `parts` in a fixed order, and calls `finish$` on each pack of the sum. A work-group
// takes `columns` packs, and its other lanes share their parts.
INLINE void run$(const Args a, I group, local void* shared) {
  const I ways = LANES / a.columns;
  const I index = (group * a.columns + LANE % a.columns) * (a.packed ? 4 : 1);
  const I way = LANE / a.columns;
  T4 total = 0;
  if (index < a.count) {
    total = load$(a, a.parts + way * a.part_stride + index);
    for (I first = way + ways; first < a.part_count; first += 8 * ways) {
      T4 terms[8];  // So that eight loads are in flight.
      UNROLL for (int i = 0; i < 8; ++i) {
        const I part = first + i * ways;
        terms[i] = part < a.part_count ? load$(a, a.parts + part * a.part_stride + index) : (T4)(0);
      }
      UNROLL for (int i = 0; i < 8; ++i) total += terms[i];
    }
  }
  REDUCE_LANES(total, LANE, a.columns, (local T4*)shared, ADD)
  if (way == 0 && index < a.count) finish$(a, index, total);
}
