// How the product reads its two operands.

//= product_operands
// The left operand is a matrix of patches that is never built: for each pixel of a grid, the `channels` values under
// each tap of a window on an image. A plain matrix has one tap. With LEFT_ALONG_K, its rows are the pixels; without,
// its columns are.
typedef struct {
  I offset, y, x;
} Spot$;

INLINE Spot$ pixel_at$(const Args a, U pixel) {
  Spot$ spot = {(I)pixel * a.channels, 0, 0};
  if (!a.slides) return spot;
  // Under a fused pool, four pixels in a row are the cells of one window.
  const U cell = a.has_pool_argmaxes ? pixel % 4 : 0, side = a.has_pool_argmaxes ? 2 : 1;
  pixel /= side * side;
  const U line = pixel / (U)a.grid_w, image = line / (U)a.grid_h;
  spot.y = (I)((line - image * (U)a.grid_h) * side + cell / 2) * a.step_h + a.origin_y;
  spot.x = (I)((pixel - line * (U)a.grid_w) * side + cell % 2) * a.step_w + a.origin_x;
  spot.offset = (I)image * a.image_h * a.image_w * a.channels;
  if (!a.is_spread) spot.offset += (spot.y * a.image_w + spot.x) * a.channels;
  return spot;
}

INLINE Spot$ tap_at$(const Args a, U index) {
  Spot$ spot = {index, 0, 0};
  if (!a.slides) return spot;
  const U tap = index / (U)a.channels, row = tap / (U)a.window_w;
  spot.y = (I)row * a.tap_h;
  spot.x = (I)(tap - row * (U)a.window_w) * a.tap_w;
  spot.offset = index - tap * (U)a.channels;
  if (!a.is_spread) spot.offset += (spot.y * a.image_w + spot.x) * a.channels;
  return spot;
}

// Whether a tap falls on the image, and if so, where. The image of a strided input gradient is spread out with zeros.
INLINE bool locate$(const Args a, Spot$ pixel, Spot$ tap, I* offset) {
  U y = pixel.y + tap.y, x = pixel.x + tap.x;
  *offset = pixel.offset + tap.offset;
  if (a.is_spread) {
    if (y % (U)a.spread_h != 0 || x % (U)a.spread_w != 0 || (I)y < 0 || (I)x < 0) return false;
    y /= (U)a.spread_h;
    x /= (U)a.spread_w;
    *offset += (I)((y * (U)a.image_w + x) * (U)a.channels);
  }
  return !a.leaves_image || (y < (U)a.image_h & x < (U)a.image_w);
}

// The values at taps `tap` to `tap + 3`, with zeros from `end` on, or all zeros if not `wanted`.
INLINE T4 left_pack$(const Args a, global const T* left, Spot$ pixel, I tap, I end, bool wanted) {
  I offset;
  if (a.left_is_packed) {
    T4 pack = 0;
    if (locate$(a, pixel, tap_at$(a, tap), &offset) & wanted) pack = *(global const T4*)(left + offset);
    return pack;
  }
  T values[4];
  UNROLL for (int i = 0; i < 4; ++i) {
    values[i] = 0;
    if (locate$(a, pixel, tap_at$(a, tap + i), &offset) & wanted & tap + i < end) values[i] = left[offset];
  }
  return (T4)(values[0], values[1], values[2], values[3]);
}

// With RIGHT_ALONG_K, the right operand is (k / run, n, run), as the filter of an input gradient is.
INLINE I right_offset$(const Args a, I k, I column) {
  if (!RIGHT_ALONG_K) return k * a.n + column;
  const I tap = (U)k / (U)a.run;
  return (tap * (a.n - 1) + column) * a.run + k;
}

// Four values along the way in which it lies in memory.
INLINE T4 right_pack$(const Args a, global const T* right, I k, I column, bool wanted) {
  if (a.right_is_packed) {
    T4 pack = 0;
    if (wanted) pack = *(global const T4*)(right + right_offset$(a, k, column));
    return pack;
  }
  T values[4];
  UNROLL for (int i = 0; i < 4; ++i) {
    const I own_k = k + i * RIGHT_ALONG_K, own_column = column + i * !RIGHT_ALONG_K;
    values[i] = 0;
    if (wanted & own_k < a.k & own_column < a.n) values[i] = right[right_offset$(a, own_k, own_column)];
  }
  return (T4)(values[0], values[1], values[2], values[3]);
}
