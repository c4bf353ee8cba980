// Pools and grouped convolutions.
#include <algorithm>

#include "lowering/lowering.hpp"

namespace oribi::opencl {
namespace {

/// `x` and `y` are the images on either side of the forward op, or their gradients. A pool has no `kernel`.
Task window_task(const Node& node, const Operand& x, const Operand& y, const Operand* kernel) {
  const auto window = node.attributes.as<Window>();
  Task task(name_of(node.op), {"places", name_of(node.op)}, x.type);
  task.index("in_h", x.dims[1]).index("in_w", x.dims[2]).index("channels", x.dims[3]);
  task.index("out_h", y.dims[1]).index("out_w", y.dims[2]).index("filters", y.dims[3]);
  task.index("window_h", window.height).index("stride_h", window.stride_h).index("pad_top", window.pad_top);
  task.index("window_w", window.width).index("stride_w", window.stride_w).index("pad_left", window.pad_left);
  if (kernel != nullptr) {
    task.index("dilation_h", window.dilation_h).index("dilation_w", window.dilation_w);
    task.index("group_channels", kernel->dims[2]).index("group_filters", y.dims[3] / (x.dims[3] / kernel->dims[2]));
  }
  task.flops = flops_of(node);
  return task;
}

}  // namespace

void lower_windows(Lowering& lowering, const Node& node) {
  const Op op = node.op;
  const Operand& input = node.inputs[0];
  const Operand& output = node.outputs[0];
  const Operand* kernel = grouped_convolution.holds(op) ? &node.inputs[1] : nullptr;
  const bool is_forward = op == Op::max_pool || op == Op::average_pool || op == Op::grouped_conv2d;
  Task task = is_forward ? window_task(node, input, output, kernel) : window_task(node, output, input, kernel);
  task.reads("x", input);
  // The kernel, or a max pool's winners.
  if (node.inputs.count > 1) task.reads("other", node.inputs[1]);
  if (node.outputs.count > 1) task.writes("other", node.outputs[1]);
  const auto [tail, place] = with_unpool(lowering.builder, fuse_epilogue(lowering.builder, node));
  lowering.emit_each(*place, with_tail(std::move(task), tail, false), output.size());
}

void lower_grouped_filter_gradient(Lowering& lowering, const Node& node) {
  const Operand& dy = node.inputs[0];
  const Operand& x = node.inputs[1];
  const Operand& dkernel = node.outputs[0];
  const std::int64_t rows = dy.dims[0] * dy.dims[1];
  const std::int64_t count = std::min(ceil_div(lowering.hardware.compute_units * 2048, dkernel.size()), rows);
  const Parts parts{lowering.builder.scratch(dy.type, count * dkernel.size()), count, dkernel.size()};
  Task task = window_task(node, x, dy, &dkernel);
  task.reads("dy", dy).reads("x", x).writes("y", parts.values).index("rows", rows).index("part_count", count);
  lowering.emit_each(node, std::move(task), parts.values.size());
  deliver_gradient(lowering, node, dkernel, parts);
}

}  // namespace oribi::opencl
