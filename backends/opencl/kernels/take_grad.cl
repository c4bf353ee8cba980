// The gradient of take, which is that of an Embedding.

//= take_grad
// Each work-item owns one column of some rows, and so adds its entries in the order of the indices.
INLINE void run$(const Args a, I group, local void* shared) {
  const I i = group * LANES + LANE;
  const I column = i % a.width;
  const I first = i / a.width * a.rows_each;
  const I end = MIN(first + a.rows_each, a.rows);
  for (I row = first; row < end; ++row) a.y[row * a.width + column] = 0;
  for (I entry = 0; first < end && entry < a.entries; ++entry) {
    const I row = a.indices[entry];
    if (row >= first && row < end) a.y[row * a.width + column] += a.dy[entry * a.width + column];
  }
}
