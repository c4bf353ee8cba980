// Pools and grouped convolutions. They do few products for each byte, so each work-item makes one result from memory.
// The input is (images, in_h, in_w, channels), and the output (images, out_h, out_w, filters).

//= places
typedef struct {
  I image, y, x, channel;
} Place$;

INLINE Place$ place_in$(U index, U height, U width, U depth) {
  const Place$ place = {index / (depth * width * height), index / (depth * width) % height, index / depth % width,
                        index % depth};
  return place;
}
INLINE Place$ input_place$(const Args a, I index) { return place_in$(index, a.in_h, a.in_w, a.channels); }
INLINE Place$ output_place$(const Args a, I index) { return place_in$(index, a.out_h, a.out_w, a.filters); }
INLINE I input_pixel$(const Args a, I image, I y, I x) { return ((image * a.in_h + y) * a.in_w + x) * a.channels; }
INLINE I output_pixel$(const Args a, I image, I y, I x) { return ((image * a.out_h + y) * a.out_w + x) * a.filters; }

typedef struct {
  I top, bottom, left, right;
} Box$;

// The input cells of a pool's window.
INLINE Box$ window_of$(const Args a, I y, I x) {
  const I top = y * a.stride_h - a.pad_top, left = x * a.stride_w - a.pad_left;
  const Box$ box = {MAX(top, 0), MIN(top + a.window_h, a.in_h), MAX(left, 0), MIN(left + a.window_w, a.in_w)};
  return box;
}
INLINE T area_of$(Box$ box) { return (T)((box.bottom - box.top) * (box.right - box.left)); }

// The output cells whose windows hold an input cell.
INLINE Box$ windows_over$(const Args a, I y, I x) {
  y += a.pad_top;
  x += a.pad_left;
  const Box$ box = {y < a.window_h ? 0 : (y - a.window_h) / a.stride_h + 1, MIN(y / a.stride_h + 1, a.out_h),
                    x < a.window_w ? 0 : (x - a.window_w) / a.stride_w + 1, MIN(x / a.stride_w + 1, a.out_w)};
  return box;
}

// The number that an input cell has in the window of an output cell.
INLINE I cell_number$(const Args a, I y, I x, I out_y, I out_x) {
  return (y - out_y * a.stride_h + a.pad_top) * a.window_w + x - out_x * a.stride_w + a.pad_left;
}

#define FOR_CELLS(box) \
  for (I y = box.top; y < box.bottom; ++y) \
    for (I x = box.left; x < box.right; ++x)

//= max_pool
INLINE void element$(const Args a, I i) {
  const Place$ at = output_place$(a, i);
  const Box$ box = window_of$(a, at.y, at.x);
  T best = 0;
  I winner = -1;
  FOR_CELLS(box) {
    const T value = a.x[input_pixel$(a, at.image, y, x) + at.channel];
    if (winner < 0 || BEATS(value, best)) {
      best = value;
      winner = cell_number$(a, y, x, at.y, at.x);
    }
  }
  finish$(a, i, (T4)(best));
  a.other[i] = winner;
}

//= max_pool_grad
INLINE void element$(const Args a, I i) {
  const Place$ at = input_place$(a, i);
  const Box$ box = windows_over$(a, at.y, at.x);
  T total = 0;
  FOR_CELLS(box) {
    const I index = output_pixel$(a, at.image, y, x) + at.channel;
    if (a.other[index] == cell_number$(a, at.y, at.x, y, x)) total += a.x[index];
  }
  finish$(a, i, (T4)(total));
}

//= average_pool
INLINE void element$(const Args a, I i) {
  const Place$ at = output_place$(a, i);
  const Box$ box = window_of$(a, at.y, at.x);
  T total = 0;
  FOR_CELLS(box) total += a.x[input_pixel$(a, at.image, y, x) + at.channel];
  finish$(a, i, (T4)(total / area_of$(box)));
}

//= average_pool_grad
INLINE void element$(const Args a, I i) {
  const Place$ at = input_place$(a, i);
  const Box$ box = windows_over$(a, at.y, at.x);
  T total = 0;
  FOR_CELLS(box) total += a.x[output_pixel$(a, at.image, y, x) + at.channel] / area_of$(window_of$(a, y, x));
  finish$(a, i, (T4)(total));
}

//= grouped_conv2d
INLINE void element$(const Args a, I i) {
  const Place$ at = output_place$(a, i);
  const I first_channel = at.channel / a.group_filters * a.group_channels;
  T total = 0;
  for (I r = 0; r < a.window_h; ++r) {
    const I y = at.y * a.stride_h - a.pad_top + r * a.dilation_h;
    for (I s = 0; s < a.window_w; ++s) {
      const I x = at.x * a.stride_w - a.pad_left + s * a.dilation_w;
      if ((U)y >= (U)a.in_h || (U)x >= (U)a.in_w) continue;
      global const T* pixel = a.x + input_pixel$(a, at.image, y, x) + first_channel;
      global const T* weights = a.other + (r * a.window_w + s) * a.group_channels * a.filters + at.channel;
      for (I c = 0; c < a.group_channels; ++c) total = mad(pixel[c], weights[c * a.filters], total);
    }
  }
  finish$(a, i, (T4)(total));
}

//= grouped_conv2d_grad_input
INLINE void element$(const Args a, I i) {
  const Place$ at = input_place$(a, i);
  const I first_filter = at.channel / a.group_channels * a.group_filters;
  T total = 0;
  for (I r = 0; r < a.window_h; ++r) {
    const I y = at.y + a.pad_top - r * a.dilation_h;
    if (y < 0 || y % a.stride_h != 0 || y / a.stride_h >= a.out_h) continue;
    for (I s = 0; s < a.window_w; ++s) {
      const I x = at.x + a.pad_left - s * a.dilation_w;
      if (x < 0 || x % a.stride_w != 0 || x / a.stride_w >= a.out_w) continue;
      global const T* pixel = a.x + output_pixel$(a, at.image, y / a.stride_h, x / a.stride_w) + first_filter;
      const I row = (r * a.window_w + s) * a.group_channels + at.channel % a.group_channels;
      global const T* weights = a.other + row * a.filters + first_filter;
      for (I f = 0; f < a.group_filters; ++f) total = mad(pixel[f], weights[f], total);
    }
  }
  finish$(a, i, (T4)(total));
}

//= grouped_conv2d_grad_filter
// Each part sums some rows of dy.
INLINE void element$(const Args a, I i) {
  const I filter = i % a.filters;
  const Place$ tap = place_in$(i / a.filters, a.window_h, a.window_w, a.group_channels);
  const I channel = filter / a.group_filters * a.group_channels + tap.channel;
  T total = 0;
  for (I row = tap.image; row < a.rows; row += a.part_count) {
    const I y = row % a.out_h * a.stride_h - a.pad_top + tap.y * a.dilation_h;
    if ((U)y >= (U)a.in_h) continue;
    T row_total = 0;
    for (I column = 0; column < a.out_w; ++column) {
      const I x = column * a.stride_w - a.pad_left + tap.x * a.dilation_w;
      if ((U)x >= (U)a.in_w) continue;
      row_total = mad(a.dy[(row * a.out_w + column) * a.filters + filter],
                      a.x[input_pixel$(a, row / a.out_h, y, x) + channel], row_total);
    }
    total += row_total;
  }
  a.y[i] = total;
}
