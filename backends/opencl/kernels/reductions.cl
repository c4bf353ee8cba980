// Reductions of an (outer, rows, inner) array over its rows, batch normalization, and softmax.

//= sum
typedef WRAPPING Total$;
INLINE Total$ nothing$() { return 0; }
INLINE Total$ term$(const Args a, I index, I row, I column) { return a.x[index]; }
INLINE Total$ merge$(const Args a, Total$ left, Total$ right) { return left + right; }

INLINE void conclude$(const Args a, I output, Total$ total) {
#if IS_FLOAT
  if (a.is_mean) total /= (T)a.rows;
#endif
  a.y[output] = (T)total;
}

//= extreme
typedef struct {
  T value;
  int row;  // Negative for none.
} Total$;

INLINE Total$ nothing$() {
  const Total$ total = {0, -1};
  return total;
}

INLINE Total$ term$(const Args a, I index, I row, I column) {
  const Total$ total = {a.x[index], (int)MIN(row, INT_MAX)};
  return total;
}

INLINE Total$ merge$(const Args a, Total$ left, Total$ right) {
  if (left.row < 0 || right.row < 0) return left.row < 0 ? right : left;
  const Total$ early = left.row <= right.row ? left : right, late = left.row <= right.row ? right : left;
  const bool holds = a.is_min ? late.value >= early.value : late.value <= early.value;
  return holds || early.value != early.value ? early : late;
}

INLINE void conclude$(const Args a, I output, Total$ total) {
  if (a.has_y) a.y[output] = total.value;
  if (a.has_best_rows) a.best_rows[output] = total.row;
}

//= pairs
typedef T2 Total$;
INLINE Total$ nothing$() { return (T2)(0); }
INLINE Total$ merge$(const Args a, Total$ left, Total$ right) { return left + right; }

//= moments
// Sums of the distances from a rough mean keep their digits even when the mean dwarfs the spread.
INLINE T rough_mean$(const Args a, I column) {
  const I step = a.rows / 13 * a.inner;  // Few batch sizes put all four rows on the same pixel.
  global const T* x = a.x + column;
  return x[step] / 4 + x[4 * step] / 4 + x[7 * step] / 4 + x[11 * step] / 4;
}

INLINE Total$ term$(const Args a, I index, I row, I column) {
  const T distance = a.x[index] - rough_mean$(a, column);
  return (T2)(distance, distance * distance);
}

INLINE void conclude$(const Args a, I output, Total$ total) {
  const T2 means = total / (T)a.rows;
  const T variance = means.y - means.x * means.x;
  a.mean[output] = rough_mean$(a, output) + means.x;
  a.variance[output] = variance < 0 ? 0 : variance;
}

//= batch_norm_grad_scale
INLINE Total$ term$(const Args a, I index, I row, I column) {
  return (T2)((a.x[index] - a.mean[column]) * a.dy[index], a.dy[index]);
}

INLINE void conclude$(const Args a, I output, Total$ total) {
  a.dgamma[output] = total.x / sqrt(a.variance[output] + a.epsilon);
  a.dbeta[output] = total.y;
}

//= fold
// One pass of a reduction, over the terms or over the totals that the pass before left. A work-group takes `span` of
// the `length` rows for `columns` outputs.
#define MERGE(left, right) merge$(a, left, right)
INLINE void run$(const Args a, I group, local void* shared) {
  const int ways = LANES / (int)a.columns;
  // Neighbouring lanes read neighbouring values.
  const int way = a.inner == 1 ? LANE % ways : LANE / (int)a.columns;
  const int own_column = a.inner == 1 ? LANE / ways : LANE % (int)a.columns;
  const I split = group % a.splits;
  const I output = group / a.splits * a.columns + own_column;
  const I outer = output / a.inner, column = output % a.inner;
  const I end = output < a.outputs ? MIN((split + 1) * a.span, a.length) : 0;
  Total$ total = nothing$();
  for (I row = split * a.span + way; row < end; row += ways) {
    const I index = (outer * a.length + row) * a.inner + column;
    total = MERGE(total, a.has_earlier ? ((global const Total$*)a.earlier)[index] : term$(a, index, row, column));
  }
  const int slot = way * (int)a.columns + own_column;
  FOLD_LANES(total, slot, a.columns, (local Total$*)shared, MERGE)
  if (way != 0 || output >= a.outputs) return;
  if (a.has_later) {
    ((global Total$*)a.later)[(outer * a.splits + split) * a.inner + column] = total;
  } else {
    conclude$(a, output, total);
  }
}
#undef MERGE

//= batch_norm
INLINE void element$(const Args a, I pack) {
  const I i = pack * (a.packed ? 4 : 1), channel = (U)i % (U)a.channels;
  const T4 inverse = (T)1 / sqrt(load$(a, a.variance + channel) + a.epsilon);
  const T4 normal = (load$(a, a.x + i) - load$(a, a.mean + channel)) * inverse;
  finish$(a, i, normal * load$(a, a.gamma + channel) + load$(a, a.beta + channel));
}

//= batch_norm_grad_input
INLINE void element$(const Args a, I pack) {
  const I i = pack * (a.packed ? 4 : 1), channel = (U)i % (U)a.channels;
  const T4 inverse = (T)1 / sqrt(load$(a, a.variance + channel) + a.epsilon);
  T4 dy = load$(a, a.dy + i);
  if (a.batch_statistics) {
    const T4 normal = (load$(a, a.x + i) - load$(a, a.mean + channel)) * inverse;
    dy -= (load$(a, a.dbeta + channel) + normal * load$(a, a.dgamma + channel)) * a.row_share;
  }
  finish$(a, i, dy * (load$(a, a.gamma + channel) * inverse));
}

//= softmax
// `ways` neighbouring lanes share a row. With labels or targets it gives the loss, or with `dloss` too, its gradient.
INLINE void run$(const Args a, I group, local void* shared) {
  local T* totals = (local T*)shared;
  const int ways = (int)a.ways, columns = LANES / ways;
  const int way = LANE % ways, column = LANE / ways, slot = way * columns + column;
  const I row = group * columns + column;
  const I classes = row < a.rows ? a.classes : 0;
  const I start = row < a.rows ? row * a.classes : 0;

  T largest = -INFINITY;
  for (I i = way; i < classes; i += ways) largest = fmax(largest, a.x[start + i]);
  FOLD_LANES(largest, slot, columns, totals, fmax)
  if (way == 0) totals[column] = largest;
  SYNC;
  largest = totals[column];

  T total = 0;
  for (I i = way; i < classes; i += ways) total += exp(a.x[start + i] - largest);
  FOLD_LANES(total, slot, columns, totals + LANES, ADD)
  if (way == 0) totals[LANES + column] = total;
  SYNC;
  total = totals[LANES + column];

  // For the gradient, the sum of the targets; else the loss.
  T weighted = 0;
  for (I i = way; a.has_targets && i < classes; i += ways)
    weighted += a.targets[start + i] * (a.has_dloss ? 1 : log(total) - (a.x[start + i] - largest));
  FOLD_LANES(weighted, slot, columns, totals + 2 * LANES, ADD)
  if (way == 0) totals[2 * LANES + column] = weighted;
  SYNC;
  weighted = a.has_targets ? totals[2 * LANES + column] : 1;

  const I label = a.has_labels && row < a.rows ? a.labels[row] : -1;
  if ((a.has_labels || a.has_targets) && !a.has_dloss) {
    if (way != 0 || row >= a.rows) return;
    const T at_label = label >= 0 && label < classes ? log(total) - (a.x[start + label] - largest) : (T)NAN;
    a.y[row] = a.has_targets ? weighted : at_label;
    return;
  }
  for (I i = way; i < classes; i += ways) {
    const T shifted = a.x[start + i] - largest;
    const T value = a.logarithms ? shifted - log(total) : exp(shifted) / total;
    const T target = a.has_targets ? a.targets[start + i] : (T)(i == label);
    a.y[start + i] = a.has_dloss ? a.dloss[row] * (value * weighted - target) : value;
  }
}
