#include "convolution.hpp"

#include <algorithm>
#include <numeric>

namespace oribi::cuda {
namespace {

Convolution convolution_of_matmul(const Node& node) {
  const auto as_images = [](BufferView matrix) {
    matrix.dims = {matrix.dims[0], 1, 1, matrix.dims[1]};
    matrix.rank = 4;
    return matrix;
  };
  const auto as_filter = [](BufferView matrix) {
    matrix.dims = {1, 1, matrix.dims[0], matrix.dims[1]};
    matrix.rank = 4;
    return matrix;
  };
  const BufferView& a = node.inputs[0];
  const BufferView& b = node.inputs[1];
  const BufferView& product = node.outputs[0];
  const auto layout = node.attributes.as<Matmul>();
  if (layout.transpose_a != 0) return {Pass::grad_filter, as_images(a), as_filter(product), as_images(b), {}};
  if (layout.transpose_b != 0) return {Pass::grad_input, as_images(product), as_filter(b), as_images(a), {}};
  return {Pass::forward, as_images(a), as_filter(b), as_images(product), {}};
}

}  // namespace

std::string Convolution::signature() const {
  std::string text = std::to_string(static_cast<int>(pass));
  const auto add = [&](std::int64_t number) { text += "," + std::to_string(number); };
  for (const BufferView& operand : {x, w, y}) {
    for (int axis = 0; axis < 4; ++axis) add(operand.dims[axis]);
    add(std::gcd(operand.offset, 16));
    add(size_of(operand.type));
  }
  for (const std::int64_t number :
       {window.stride_h, window.stride_w, window.dilation_h, window.dilation_w, window.pad_top, window.pad_left})
    add(number);
  return text;
}

bool must_repeat(Pass pass, const Options& options) {
  if (pass == Pass::forward) return options.deterministic;
  return pass == Pass::grad_input ? options.deterministic_backward_data : options.deterministic_backward_filter;
}

Convolution evenly_padded(Convolution conv) {
  const Window& window = conv.window;
  const auto extend = [&](int axis, std::int64_t size, std::int64_t stride, std::int64_t dilation, std::int64_t pad) {
    const std::int64_t covered = (conv.y.dims[axis] - 1) * stride + (size - 1) * dilation + 1;
    conv.x.dims[axis] = std::max(conv.x.dims[axis], covered - 2 * pad);
  };
  extend(1, window.height, window.stride_h, window.dilation_h, window.pad_top);
  extend(2, window.width, window.stride_w, window.dilation_w, window.pad_left);
  return conv;
}

Convolution phase_of(Convolution conv) {
  if (conv.phases() == 1) return conv;
  Window& window = conv.window;
  const auto thin_out = [](std::int64_t& cells, std::int64_t& taps, std::int64_t& stride, std::int64_t& pad) {
    cells = ceil_div(cells + pad % stride, stride);
    taps = ceil_div(taps, stride);
    pad /= stride;
    stride = 1;
  };
  thin_out(conv.x.dims[1], window.height, window.stride_h, window.pad_top);
  thin_out(conv.x.dims[2], window.width, window.stride_w, window.pad_left);
  return conv;
}

Convolution convolution_of(const Node& node) {
  if (node.op == Op::matmul) return convolution_of_matmul(node);
  const auto window = node.attributes.as<Window>();
  if (is_filter_gradient(node.op)) return {Pass::grad_filter, node.inputs[1], node.outputs[0], node.inputs[0], window};
  if (is_input_gradient(node.op)) return {Pass::grad_input, node.outputs[0], node.inputs[1], node.inputs[0], window};
  return {Pass::forward, node.inputs[0], node.inputs[1], node.outputs[0], window};
}

}  // namespace oribi::cuda
