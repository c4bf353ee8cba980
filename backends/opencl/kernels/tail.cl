// What kernels do to their results on the way to memory; see tails.hpp.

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

INLINE T4 keep$(int4 wanted, T4 values) {
  return (T4)(wanted.x ? values.x : 0, wanted.y ? values.y : 0, wanted.z ? values.z : 0, wanted.w ? values.w : 0);
}

//= tail
typedef struct {
  T4 values;
  int4 winners;
} Staged$;

// All of the tail's reading. A kernel with many results does this for all of them before it writes any.
INLINE Staged$ stage$(const Args a, I index, T4 values) {
  if (a.has_bias) values += load$(a, a.bias + (U)index % (U)a.bias_size);
  if (a.relu) values = keep$(~convert_int4(values < (T)0), values);
  if (a.has_key) values = keep$(random_bits(*a.key, (uint)index) >= (uint)a.threshold, values * a.kept_scale);
  if (a.has_gate) values = keep$(convert_int4(load$(a, a.gate + index) > (T)0), values * a.gate_scale);
  Staged$ staged = {values, (int4)(0)};
  if (a.has_winners) {
    staged.winners = a.packed ? convert_int4(*(global const uchar4*)(a.winners + index)) : (int4)(a.winners[index]);
  }
  return staged;
}

// The last window of a row or column also clears the cells that no window covers.
INLINE void unpool$(const Args a, I index, Staged$ staged) {
  const U pixel = (U)index / (U)a.unpool_channels;
  const I channel = index - (I)pixel * a.unpool_channels;
  const I column = pixel % (U)a.pooled_w;
  const I row = pixel / (U)a.pooled_w % (U)a.pooled_h;
  const I top = row * a.unpool_h, left = column * a.unpool_w;
  const I image = pixel / (U)(a.pooled_w * a.pooled_h);
  global T* corner = a.y + ((image * a.unpooled_h + top) * a.unpooled_w + left) * a.unpool_channels + channel;
  const I height = a.unpool_is_even || row + 1 < a.pooled_h ? a.unpool_h : a.unpooled_h - top;
  const I width = a.unpool_is_even || column + 1 < a.pooled_w ? a.unpool_w : a.unpooled_w - left;
  for (I r = 0; r < height; ++r) {
    for (I s = 0; s < width; ++s) {
      const int cell = r < a.unpool_h && s < a.unpool_w ? (int)(r * a.unpool_w + s) : -1;
      store$(a, corner + (r * a.unpooled_w + s) * a.unpool_channels, keep$(staged.winners == cell, staged.values));
    }
  }
}

INLINE void deliver$(const Args a, I index, Staged$ staged) {
  if (a.has_winners) {
    unpool$(a, index, staged);
  } else {
    store$(a, a.y + index, staged.values);
  }
}

INLINE void finish$(const Args a, I index, T4 values) { deliver$(a, index, stage$(a, index, values)); }

//= parts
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
  FOLD_LANES(total, LANE, a.columns, (local T4*)shared, ADD)
  if (way == 0 && index < a.count) finish$(a, index, total);
}
