// Ops that move values. Those that need no arithmetic see floats as integers of the same size.

//= zero
INLINE void element$(const Args a, I i) { a.y[i] = 0; }

//= strided
INLINE void element$(const Args a, I i) {
  I position = a.start;
  WALK(position, i, a.strides);
  a.y[a.scatters ? position : i] = a.x[a.scatters ? i : position];
}

//= take
INLINE void element$(const Args a, I i) {
  const long first = a.has_cursor ? *a.cursor : 0;
  const I row = a.indices[first + (U)i / (U)a.width];
  T value = 0;
  if (row >= 0 && row < a.rows) value = (T)a.table[row * a.width + (I)((U)i % (U)a.width)];
#if IS_FLOAT
  value = value * a.scale + a.offset;
#endif
  a.y[i] = value;
}

//= take_grad
// Each work-item owns one column of some rows, and so adds its entries in the order of the indices.
INLINE void element$(const Args a, I i) {
  const I column = i % a.width;
  const I first = i / a.width * a.rows_each;
  const I end = MIN(first + a.rows_each, a.rows);
  for (I row = first; row < end; ++row) a.y[row * a.width + column] = 0;
  for (I entry = 0; entry < a.entries; ++entry) {
    const I row = a.indices[entry];
    if (row >= first && row < end) a.y[row * a.width + column] += a.dy[entry * a.width + column];
  }
}
