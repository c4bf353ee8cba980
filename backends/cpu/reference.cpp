// The float64 products, convolutions and pools. Tests measure every other kernel against these, so they follow the
// definitions in ops.hpp to the letter and share no indexing with the fast ones.
#include <algorithm>
#include <cstdint>

#include "gemm.hpp"
#include "lowering.hpp"
#include "oribi/backend/elementwise_math.hpp"

namespace oribi::cpu::reference {
namespace {

/// One cell of one window that lies inside the image. Pixels are numbered through the whole batch.
struct Tap {
  Index input;
  Index output;
  Index number;   ///< r * width + s.
  Index ordinal;  ///< Among the cells of this window that lie inside.
  Index cells;    ///< How many those are.
};

/// The input `x` and output `y` of a forward op, of which only the shapes count.
struct Windows {
  BufferView x, y;
  Window window;

  template <class Visit>
  void visit_window(Index n, Index i, Index j, const Visit& visit) const {
    for (Index r = 0; r < window.height; ++r) {
      for (Index s = 0; s < window.width; ++s) {
        const Index row = i * window.stride_h - window.pad_top + r * window.dilation_h;
        const Index column = j * window.stride_w - window.pad_left + s * window.dilation_w;
        if (row < 0 || row >= x.dims[1] || column < 0 || column >= x.dims[2]) continue;
        visit((n * x.dims[1] + row) * x.dims[2] + column, r * window.width + s);
      }
    }
  }

  template <class Visit>
  void visit_image(Index n, const Visit& visit) const {
    for (Index i = 0; i < y.dims[1]; ++i) {
      for (Index j = 0; j < y.dims[2]; ++j) {
        const Index output = (n * y.dims[1] + i) * y.dims[2] + j;
        Index cells = 0;
        Index ordinal = 0;
        visit_window(n, i, j, [&](Index /*input*/, Index /*number*/) { ++cells; });
        visit_window(n, i, j, [&](Index input, Index number) { visit(Tap{input, output, number, ordinal++, cells}); });
      }
    }
  }
};

/// Emits a kernel that zeroes the node's first output and then calls `step(launch, tap)` for every tap.
template <class Step>
void emit_taps(ProgramBuilder& builder, const Node& node, const BufferView& x, const BufferView& y, Step step) {
  const Windows windows{x, y, node.attributes.as<Window>()};
  // Every image adds to the same filter gradient.
  const Threads threads = is_filter_gradient(node.op) ? Threads(1) : threads_of(builder);
  emit(builder, node, [=, result = node.outputs[0]](const Launch& launch) {
    std::fill_n(launch.data<double>(result), result.size(), 0.0);
    threads.split(x.dims[0], grain_for(x.size() / x.dims[0] * 16), [&](Range images) {
      for (Index n = images.begin; n < images.end; ++n)
        windows.visit_image(n, [&](const Tap& tap) { step(launch, tap); });
    });
  });
}

/// The channels of one pixel.
template <class T = double>
T* pixel(const Launch& launch, const BufferView& image, Index number) {
  return launch.data<T>(image) + number * image.dims[3];
}

/// Emits `step(x[c], kernel[r, s, c, k], y[k])` for every term of the convolution, where c counts within k's group.
template <class Step>
void emit_terms(ProgramBuilder& builder, const Node& node, const BufferView& x, const BufferView& kernel,
                const BufferView& y, Step step) {
  const Index channels = kernel.dims[2];
  const Index filters = y.dims[3];
  const Index group_filters = filters / (x.dims[3] / channels);
  emit_taps(builder, node, x, y, [=](const Launch& launch, const Tap& tap) {
    double* const input = pixel(launch, x, tap.input);
    double* const output = pixel(launch, y, tap.output);
    double* const weights = launch.data<double>(kernel) + tap.number * channels * filters;
    for (Index first = 0, first_channel = 0; first < filters; first += group_filters, first_channel += channels) {
      for (Index c = 0; c < channels; ++c) {
        double* const row = weights + c * filters;
        for (Index k = first; k < first + group_filters; ++k) step(input[first_channel + c], row[k], output[k]);
      }
    }
  });
}

Index read_argmax(const Launch& launch, const BufferView& argmaxes, Index output, Index c) {
  if (argmaxes.type == Type::uint8) return pixel<std::uint8_t>(launch, argmaxes, output)[c];
  return pixel<std::int32_t>(launch, argmaxes, output)[c];
}

void write_argmax(const Launch& launch, const BufferView& argmaxes, const Tap& tap, Index c) {
  if (argmaxes.type == Type::uint8) {
    pixel<std::uint8_t>(launch, argmaxes, tap.output)[c] = static_cast<std::uint8_t>(tap.number);
  } else {
    pixel<std::int32_t>(launch, argmaxes, tap.output)[c] = static_cast<std::int32_t>(tap.number);
  }
}

void lower_matmul(ProgramBuilder& builder, const Node& node) {
  const BufferView a = node.inputs[0];
  const BufferView b = node.inputs[1];
  const BufferView c = node.outputs[0];
  const auto transposed = node.attributes.as<Matmul>();
  const Index m = c.dims[c.rank - 2];
  const Index n = c.last_dim();
  const Index batch = c.size() / (m * n);
  const Index k = a.size() / (batch * m);
  emit(builder, node, [=, threads = threads_of(builder)](const Launch& launch) {
    for (Index item = 0; item < batch; ++item) {
      const Factor<double> left{launch.data<double>(a) + item * m * k, a.last_dim(), transposed.transpose_a != 0};
      const Factor<double> right{launch.data<double>(b) + item * k * n, b.last_dim(), transposed.transpose_b != 0};
      threads.split(m, round_up(grain_for(n * k), 64), [&](Range rows) {
        double* const result = launch.data<double>(c) + (item * m + rows.begin) * n;
        gemm(Product<double>{rows.size(), n, k, left.from(rows.begin, 0), right, result, n});
      });
    }
  });
}

void lower_conv(ProgramBuilder& builder, const Node& node) {
  emit_terms(builder, node, node.inputs[0], node.inputs[1], node.outputs[0],
             [](double x, double weight, double& y) { y += x * weight; });
}

void lower_conv_grad_input(ProgramBuilder& builder, const Node& node) {
  emit_terms(builder, node, node.outputs[0], node.inputs[1], node.inputs[0],
             [](double& dx, double weight, double dy) { dx += dy * weight; });
}

void lower_conv_grad_filter(ProgramBuilder& builder, const Node& node) {
  emit_terms(builder, node, node.inputs[1], node.outputs[0], node.inputs[0],
             [](double x, double& dweight, double dy) { dweight += dy * x; });
}

void lower_max_pool(ProgramBuilder& builder, const Node& node) {
  const BufferView x = node.inputs[0];
  const BufferView y = node.outputs[0];
  emit_taps(builder, node, x, y, [x, y, argmaxes = node.outputs[1]](const Launch& launch, const Tap& tap) {
    for (Index c = 0; c < x.dims[3]; ++c) {
      const double value = pixel(launch, x, tap.input)[c];
      double& best = pixel(launch, y, tap.output)[c];
      if (tap.ordinal > 0 && !beats(value, best)) continue;
      best = value;
      write_argmax(launch, argmaxes, tap, c);
    }
  });
}

void lower_max_pool_grad(ProgramBuilder& builder, const Node& node) {
  const BufferView dy = node.inputs[0];
  const BufferView dx = node.outputs[0];
  emit_taps(builder, node, dx, dy, [dx, dy, argmaxes = node.inputs[1]](const Launch& launch, const Tap& tap) {
    for (Index c = 0; c < dx.dims[3]; ++c) {
      if (read_argmax(launch, argmaxes, tap.output, c) != tap.number) continue;
      pixel(launch, dx, tap.input)[c] += pixel(launch, dy, tap.output)[c];
    }
  });
}

void lower_average_pool(ProgramBuilder& builder, const Node& node) {
  const BufferView x = node.inputs[0];
  const BufferView y = node.outputs[0];
  emit_taps(builder, node, x, y, [x, y](const Launch& launch, const Tap& tap) {
    for (Index c = 0; c < x.dims[3]; ++c) {
      pixel(launch, y, tap.output)[c] += pixel(launch, x, tap.input)[c] / static_cast<double>(tap.cells);
    }
  });
}

void lower_average_pool_grad(ProgramBuilder& builder, const Node& node) {
  const BufferView dy = node.inputs[0];
  const BufferView dx = node.outputs[0];
  emit_taps(builder, node, dx, dy, [dx, dy](const Launch& launch, const Tap& tap) {
    for (Index c = 0; c < dx.dims[3]; ++c) {
      pixel(launch, dx, tap.input)[c] += pixel(launch, dy, tap.output)[c] / static_cast<double>(tap.cells);
    }
  });
}

}  // namespace

void lower(ProgramBuilder& builder, const Node& node) {
  if (node.op == Op::matmul) return lower_matmul(builder, node);
  if (is_input_gradient(node.op)) return lower_conv_grad_input(builder, node);
  if (is_filter_gradient(node.op)) return lower_conv_grad_filter(builder, node);
  if (is_convolution(node.op)) return lower_conv(builder, node);
  if (node.op == Op::max_pool) return lower_max_pool(builder, node);
  if (node.op == Op::max_pool_grad) return lower_max_pool_grad(builder, node);
  (node.op == Op::average_pool ? lower_average_pool : lower_average_pool_grad)(builder, node);
}

}  // namespace oribi::cpu::reference
