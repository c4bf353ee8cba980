// Grouped and depthwise convolutions. They do few products for each byte, so each thread sums its own results straight
// from memory. Packs of four are for depthwise ones, whose neighbouring filters read neighbouring channels.
#include "kernels/tail.cuh"

namespace oribi::cuda {
namespace {

struct GroupedAxis {
  Divisor input, output, stride, taps;
  int dilation, pad;

  /// The input cell under a tap of an output cell, or -1.
  __device__ int input_of(int cell, int tap) const {
    const int found = cell * stride.value - pad + tap * dilation;
    return found >= 0 && found < input.value ? found : -1;
  }
  /// The output cell that has this tap on an input cell, or -1.
  __device__ int output_of(int cell, int tap) const {
    const int reach = cell + pad - tap * dilation;
    const int found = stride.divide(max(reach, 0));
    return (found * stride.value == reach) & (found < output.value) ? found : -1;
  }
};

struct GroupedGeometry {
  GroupedAxis down, across;
  Divisor channels, filters, group_channels, group_filters;

  GroupedGeometry(const Operand& x, const Operand& kernel, const Operand& y, const Window& window)
      : down{x.dims[1],
             y.dims[1],
             window.stride_h,
             window.height,
             static_cast<int>(window.dilation_h),
             static_cast<int>(window.pad_top)},
        across{x.dims[2],
               y.dims[2],
               window.stride_w,
               window.width,
               static_cast<int>(window.dilation_w),
               static_cast<int>(window.pad_left)},
        channels(x.dims[3]),
        filters(y.dims[3]),
        group_channels(kernel.dims[2]),
        group_filters(y.dims[3] / (x.dims[3] / kernel.dims[2])) {}

  bool is_depthwise() const { return group_channels.value == 1 && group_filters.value == 1; }

  __device__ int input_pixel(int image, int h, int w) const {
    return ((image * down.input.value + h) * across.input.value + w) * channels.value;
  }
  __device__ int output_pixel(int image, int p, int q) const {
    return ((image * down.output.value + p) * across.output.value + q) * filters.value;
  }
  __device__ int kernel_row(int r, int s, int channel) const {
    return ((r * across.taps.value + s) * group_channels.value + channel) * filters.value;
  }
};

template <class F, int V>
__device__ void add_products(Pack<F, V>& total, const F* a, const F* b) {
  const Pack<F, V> left = load<V>(a);
  const Pack<F, V> right = load<V>(b);
  for (int i = 0; i < V; ++i) total[i] += left[i] * right[i];
}

/// A depthwise window's sum, where `pixel(r, s)` is the place in `source` of the cell under a tap, or negative. It
/// takes nine taps at a time, so that their loads overlap.
template <class F, int V, class Pixel>
__device__ Pack<F, V> depthwise_sum(const GroupedGeometry& g, const F* source, const F* kernel, Pixel pixel) {
  Pack<F, V> total{};
#pragma unroll 1
  for (int top = 0; top < g.down.taps.value; top += 3) {
#pragma unroll 1
    for (int left = 0; left < g.across.taps.value; left += 3) {
      Pack<F, V> cells[9]{};
#pragma unroll
      for (int tap = 0; tap < 9; ++tap) {
        const int r = top + tap / 3;
        const int s = left + tap % 3;
        const int place = pixel(r, s);
        if (r < g.down.taps.value && s < g.across.taps.value && place >= 0) cells[tap] = load<V>(source + place);
      }
#pragma unroll
      for (int tap = 0; tap < 9; ++tap) {
        const int r = min(top + tap / 3, g.down.taps.value - 1);
        const int s = min(left + tap % 3, g.across.taps.value - 1);
        const Pack<F, V> weights = load<V>(kernel + (r * g.across.taps.value + s) * g.filters.value);
        for (int i = 0; i < V; ++i) total[i] += cells[tap][i] * weights[i];
      }
    }
  }
  return total;
}

template <class F, int V>
struct GroupedForward {
  GroupedGeometry g;
  const F* x;
  const F* kernel;
  DeviceTail<F> tail;

  __device__ void operator()(std::int64_t pack) const {
    int image = static_cast<int>(pack * V);
    const int filter = g.filters.split(image);
    const int q = g.across.output.split(image);
    const int p = g.down.output.split(image);
    if constexpr (V > 1) {
      return tail.finish(pack * V, depthwise_sum<F, V>(g, x + filter, kernel + filter, [&](int r, int s) {
                           const int h = g.down.input_of(p, r);
                           const int w = g.across.input_of(q, s);
                           return (h | w) < 0 ? -1 : g.input_pixel(image, h, w);
                         }));
    }
    const int first_channel = g.group_filters.divide(filter) * g.group_channels.value;
    Pack<F, V> total{};
    for (int r = 0; r < g.down.taps.value; ++r) {
      const int h = g.down.input_of(p, r);
      for (int s = 0; h >= 0 && s < g.across.taps.value; ++s) {
        const int w = g.across.input_of(q, s);
        for (int c = 0; w >= 0 && c < g.group_channels.value; ++c) {
          add_products(total, x + g.input_pixel(image, h, w) + first_channel + c,
                       kernel + g.kernel_row(r, s, c) + filter);
        }
      }
    }
    tail.finish(pack * V, total);
  }
};

template <class F, int V>
struct GroupedInputGradient {
  GroupedGeometry g;
  const F* dy;
  const F* kernel;
  DeviceTail<F> tail;

  __device__ void operator()(std::int64_t pack) const {
    int image = static_cast<int>(pack * V);
    int group = g.channels.split(image);
    const int channel = g.group_channels.split(group);
    const int w = g.across.input.split(image);
    const int h = g.down.input.split(image);
    if constexpr (V > 1) {
      return tail.finish(pack * V, depthwise_sum<F, V>(g, dy + group, kernel + group, [&](int r, int s) {
                           const int p = g.down.output_of(h, r);
                           const int q = g.across.output_of(w, s);
                           return (p | q) < 0 ? -1 : g.output_pixel(image, p, q);
                         }));
    }
    const int first = group * g.group_filters.value;
    Pack<F, V> total{};
    for (int r = 0; r < g.down.taps.value; ++r) {
      const int p = g.down.output_of(h, r);
      for (int s = 0; p >= 0 && s < g.across.taps.value; ++s) {
        const int q = g.across.output_of(w, s);
        for (int filter = first; q >= 0 && filter < first + g.group_filters.value; ++filter) {
          add_products(total, dy + g.output_pixel(image, p, q) + filter, kernel + g.kernel_row(r, s, channel) + filter);
        }
      }
    }
    tail.finish(pack * V, total);
  }
};

/// Part i takes rows i, i + count, ... of dy, numbered through the whole batch.
template <class F, int V>
struct GroupedFilterParts {
  GroupedGeometry g;
  const F* dy;
  const F* x;
  F* parts;
  int count, lines;

  __device__ void operator()(std::int64_t pack) const {
    int part = static_cast<int>(pack * V);
    const int filter = g.filters.split(part);
    const int channel = g.group_filters.divide(filter) * g.group_channels.value + g.group_channels.split(part);
    const int s = g.across.taps.split(part);
    const int r = g.down.taps.split(part);
    Pack<F, V> total{};
    for (int line = part; line < lines; line += count) {
      int image = line;
      const int p = g.down.output.split(image);
      const int h = g.down.input_of(p, r);
      if (h < 0) continue;
      const F* const x_row = x + g.input_pixel(image, h, 0) + channel;
      const F* const dy_row = dy + g.output_pixel(image, p, 0) + filter;
#pragma unroll 4
      for (int q = 0; q < g.across.output.value; ++q) {
        const int w = g.across.input_of(q, s);
        Pack<F, V> more = total;
        add_products(more, x_row + max(w, 0) * g.channels.value, dy_row + q * g.filters.value);
        for (int i = 0; i < V; ++i) total[i] = w < 0 ? total[i] : more[i];
      }
    }
    store(parts + pack * V, total);
  }
};

template <template <class, int> class Body>
void launch_grouped(const OpArguments& op, const GroupedGeometry& geometry, const Tail& tail, const Launch& launch) {
  const bool packed = geometry.is_depthwise() && takes_packs(tail) && packs_of_four(geometry.filters.value, op.inputs);
  dispatch_packs(op.inputs[0].type, packed, [&]<class F, int V>() {
    for_each_index(op.outputs[0].size() / V, launch,
                   Body<F, V>{geometry, launch.data<F>(op.inputs[0]), launch.data<F>(op.inputs[1]), {tail, launch}});
  });
}

}  // namespace

void launch_grouped_conv(const OpArguments& op, const Tail& tail, const Launch& launch) {
  launch_grouped<GroupedForward>(op, {op.inputs[0], op.inputs[1], op.outputs[0], op.attributes.as<Window>()}, tail,
                                 launch);
}

void launch_grouped_conv_grad_input(const OpArguments& op, const Tail& tail, const Launch& launch) {
  launch_grouped<GroupedInputGradient>(op, {op.outputs[0], op.inputs[1], op.inputs[0], op.attributes.as<Window>()},
                                       tail, launch);
}

void launch_grouped_filter_parts(const OpArguments& op, const Launch& launch) {
  const Operand& dy = op.inputs[0];
  const GroupedGeometry geometry(op.inputs[1], op.outputs[0], dy, op.attributes.as<Window>());
  const bool packed = geometry.is_depthwise() && packs_of_four(geometry.filters.value, op.inputs);
  dispatch_packs(dy.type, packed, [&]<class F, int V>() {
    for_each_index(
        op.scratch.size() / V, launch,
        GroupedFilterParts<F, V>{geometry, launch.data<F>(dy), launch.data<F>(op.inputs[1]), launch.data<F>(op.scratch),
                                 static_cast<int>(op.scratch.size() / op.outputs[0].size()),
                                 static_cast<int>(dy.dims[0] * dy.dims[1])});
  });
}

}  // namespace oribi::cuda
