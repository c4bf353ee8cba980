#include "kernels/tail.cuh"

namespace oribi::cuda {
namespace {

/// The cells [first, end) of an axis.
struct Span {
  int first, end;
  __device__ int length() const { return end - first; }
};

struct PoolAxis {
  Divisor input, output, stride;
  int size, pad;

  __device__ int origin(int window) const { return window * stride.value - pad; }
  __device__ Span cells_of(int window) const {
    return {max(origin(window), 0), min(origin(window) + size, input.value)};
  }
  __device__ Span windows_over(int cell) const {
    const int before = cell + pad - size;
    return {before < 0 ? 0 : stride.divide(before) + 1, min(stride.divide(cell + pad) + 1, output.value)};
  }
};

struct PoolGeometry {
  PoolAxis down, across;
  Divisor channels;

  PoolGeometry(const Operand& x, const Operand& y, const Window& window)
      : down{x.dims[1], y.dims[1], window.stride_h, static_cast<int>(window.height), static_cast<int>(window.pad_top)},
        across{x.dims[2], y.dims[2], window.stride_w, static_cast<int>(window.width),
               static_cast<int>(window.pad_left)},
        channels(x.dims[3]) {}

  __device__ int input_index(int image, int h, int w, int channel) const {
    return ((image * down.input.value + h) * across.input.value + w) * channels.value + channel;
  }
  __device__ int output_index(int image, int p, int q, int channel) const {
    return ((image * down.output.value + p) * across.output.value + q) * channels.value + channel;
  }
  __device__ int cell_number(int p, int q, int h, int w) const {
    return (h - down.origin(p)) * across.size + w - across.origin(q);
  }
};

/// Without winners it is an average pool.
template <class F, int V, class Winner>
struct PoolBody {
  PoolGeometry geometry;
  Values<F> x;
  Winner* winners;
  DeviceTail<F> tail;

  __device__ void operator()(std::int64_t pack) const {
    int image = static_cast<int>(pack * V);
    const int channel = geometry.channels.split(image);
    const int q = geometry.across.output.split(image);
    const int p = geometry.down.output.split(image);
    const Span rows = geometry.down.cells_of(p);
    const Span columns = geometry.across.cells_of(q);
    Pack<F, V> result{};
    Pack<Winner, V> winner{};
    for (int h = rows.first; h < rows.end; ++h) {
      for (int w = columns.first; w < columns.end; ++w) {
        const Pack<F, V> cell = x.template at<V>(geometry.input_index(image, h, w, channel));
        const bool is_first = h == rows.first && w == columns.first;
        for (int i = 0; i < V; ++i) {
          if (winners == nullptr) {
            result[i] += cell[i];
          } else if (is_first || beats(cell[i], result[i])) {
            result[i] = cell[i];
            winner[i] = static_cast<Winner>(geometry.cell_number(p, q, h, w));
          }
        }
      }
    }
    if (winners != nullptr) {
      store(winners + pack * V, winner);
    } else {
      for (int i = 0; i < V; ++i) result[i] /= static_cast<F>(rows.length() * columns.length());
    }
    tail.finish(pack * V, result);
  }
};

/// Each input cell gathers from the windows over it, so overlapping windows need no atomics.
template <class F, int V, class Winner>
struct PoolGradientBody {
  PoolGeometry geometry;
  Values<F> dy;
  const Winner* winners;
  DeviceTail<F> tail;

  __device__ void operator()(std::int64_t pack) const {
    int image = static_cast<int>(pack * V);
    const int channel = geometry.channels.split(image);
    const int w = geometry.across.input.split(image);
    const int h = geometry.down.input.split(image);
    const Span rows = geometry.down.windows_over(h);
    const Span columns = geometry.across.windows_over(w);
    Pack<F, V> total{};
    for (int p = rows.first; p < rows.end; ++p) {
      for (int q = columns.first; q < columns.end; ++q) {
        const int index = geometry.output_index(image, p, q, channel);
        const Pack<F, V> gradient = dy.template at<V>(index);
        if (winners != nullptr) {
          const Pack<Winner, V> winner = load<V>(winners + index);
          for (int i = 0; i < V; ++i) total[i] += winner[i] == geometry.cell_number(p, q, h, w) ? gradient[i] : F(0);
        } else {
          const auto cells = static_cast<F>(geometry.down.cells_of(p).length() * geometry.across.cells_of(q).length());
          for (int i = 0; i < V; ++i) total[i] += gradient[i] / cells;
        }
      }
    }
    tail.finish(pack * V, total);
  }
};

template <template <class, int, class> class Body>
void launch_pool(const OpArguments& op, const PoolGeometry& geometry, const Operand& winners, const Tail& tail,
                 const Launch& launch) {
  const Operand& source = op.inputs[0];
  const bool wide_winners = winners.type == Type::int32;
  const bool packed = !wide_winners && takes_packs(tail) && packs_of_four(source.last_dim(), {source, winners});
  dispatch_packs(source.type, packed, [&]<class F, int V>() {
    const auto run = [&]<class Winner>() {
      for_each_index(op.outputs[0].size() / V, launch,
                     Body<F, V, Winner>{geometry, {source, launch}, launch.data<Winner>(winners), {tail, launch}});
    };
    if constexpr (V == 1) {
      if (wide_winners) return run.template operator()<std::int32_t>();
    }
    run.template operator()<std::uint8_t>();
  });
}

}  // namespace

void launch_max_pool(const OpArguments& op, const Tail& tail, const Launch& launch) {
  launch_pool<PoolBody>(op, {op.inputs[0], op.outputs[0], op.attributes.as<Window>()}, op.outputs[1], tail, launch);
}

void launch_average_pool(const OpArguments& op, const Tail& tail, const Launch& launch) {
  launch_pool<PoolBody>(op, {op.inputs[0], op.outputs[0], op.attributes.as<Window>()}, {}, tail, launch);
}

void launch_max_pool_grad(const OpArguments& op, const Tail& tail, const Launch& launch) {
  launch_pool<PoolGradientBody>(op, {op.outputs[0], op.inputs[0], op.attributes.as<Window>()}, op.inputs[1], tail,
                                launch);
}

void launch_average_pool_grad(const OpArguments& op, const Tail& tail, const Launch& launch) {
  launch_pool<PoolGradientBody>(op, {op.outputs[0], op.inputs[0], op.attributes.as<Window>()}, {}, tail, launch);
}

}  // namespace oribi::cuda
