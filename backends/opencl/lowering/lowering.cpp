#include "lowering/lowering.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace oribi::opencl {
namespace {

void lower_node(Lowering& lowering, const Node& node) {
  if (lower_without_float64(lowering, node)) return;
  if (const std::optional<Fusion> stages = fuse_stages(lowering.builder, node)) {
    const auto [tail, place] = with_unpool(lowering.builder, *stages);
    return emit_finish(lowering, *place, "elementwise", {node.inputs[0]}, tail);
  }
  static const auto& lowerings =
      *new std::map<Op, Lower*>{{Op::cast, lower_elementwise},
                                {Op::affine, lower_elementwise},
                                {Op::unary, lower_elementwise},
                                {Op::binary, lower_elementwise},
                                {Op::binary_scalar, lower_elementwise},
                                {Op::where, lower_elementwise},
                                {Op::uniform, lower_uniform},
                                {Op::strided_read, lower_strided},
                                {Op::strided_write, lower_strided},
                                {Op::concatenate, lower_concatenate},
                                {Op::take, lower_take},
                                {Op::take_batch, lower_take},
                                {Op::take_grad, lower_take_grad},
                                {Op::reduce, lower_reduce},
                                {Op::matmul, lower_matmul},
                                {Op::conv2d, lower_convolution},
                                {Op::conv2d_grad_input, lower_convolution},
                                {Op::conv2d_grad_filter, lower_convolution},
                                {Op::grouped_conv2d, lower_windows},
                                {Op::grouped_conv2d_grad_input, lower_windows},
                                {Op::grouped_conv2d_grad_filter, lower_grouped_filter_gradient},
                                {Op::max_pool, lower_windows},
                                {Op::max_pool_grad, lower_windows},
                                {Op::average_pool, lower_windows},
                                {Op::average_pool_grad, lower_windows},
                                {Op::moments, lower_moments},
                                {Op::batch_norm, lower_batch_norm},
                                {Op::batch_norm_grad_scale, lower_batch_norm_grad_scale},
                                {Op::batch_norm_grad_input, lower_batch_norm_grad_input},
                                {Op::softmax, lower_softmax},
                                {Op::log_softmax, lower_softmax},
                                {Op::softmax_cross_entropy, lower_softmax},
                                {Op::softmax_cross_entropy_grad, lower_softmax},
                                {Op::advance, lower_advance},
                                {Op::next_key, lower_next_key},
                                {Op::accumulate, lower_accumulate},
                                {Op::moving_average, lower_moving_average},
                                {Op::optimizer_update, lower_update},
                                {Op::begin_all_reduce, lower_all_reduce},
                                {Op::end_all_reduce, lower_all_reduce},
                                {Op::custom_kernel, lower_custom_kernel}};
  const auto found = lowerings.find(node.op);
  if (found == lowerings.end())
    throw std::runtime_error(std::string("the OpenCL backend has no op ") + name_of(node.op));
  found->second(lowering, node);
}

/// Compiling for a graph's own shapes takes seconds the first time. Work of this size wins that back.
bool is_worth_specializing(const Graph& graph) {
  double flops = 0;
  bool trains = false;
  for (const Node& node : graph.nodes) {
    flops += flops_of(node);
    trains = trains || is_op(&node, Op::optimizer_update);
  }
  if (graph.nodes.count == 1) return flops >= 1e9;
  return flops >= (trains ? 1e7 : 2e8);
}

std::unique_ptr<Program> compile_for(const Graph& graph, const Options& options, const Hardware& hardware,
                                     Compiler& compiler, Notices& notices) {
  ProgramBuilder builder(graph, options);
  Lowering lowering{builder, hardware, compiler, notices};
  builder.lower_all([&](const Node& node) { lower_node(lowering, node); });
  const bool specialized =
      hardware.always_specializes ? graph.nodes.count > 1 : hardware.specializes && is_worth_specializing(graph);
  builder.rewrite([&](const std::vector<Kernel>& kernels) { return make_launches(kernels, lowering, specialized); });
  return builder.finish();
}

}  // namespace

void Lowering::emit(const Node& place, Task task) const {
  Kernel kernel{.name = task.name, .reads = {}, .writes = {}, .run = {}, .flops = task.flops};
  for (const Task::Pointer& pointer : task.pointers) {
    (pointer.is_written ? kernel.writes : kernel.reads).push_back(pointer.operand);
  }
  kernel.run = PendingTask{std::move(task)};
  builder.emit(place, std::move(kernel));
}

void Lowering::emit_each(const Node& place, Task task, std::int64_t count) const {
  // Work-groups take time to start, so once there are enough to fill the device, each does more.
  const std::int64_t turns = std::clamp<std::int64_t>(count / (hardware.compute_units * 4096), 1, 8);
  task.sections.emplace_back("each");
  task.index("count", count).index("turns", turns).groups = ceil_div(count, turns * hardware.lanes);
  emit(place, std::move(task));
}

void Lowering::emit_sum(const Node& place, Task task, const Parts& parts, std::int64_t count, bool packed) const {
  // Lanes share a sum until each has one round of loads, or the device is full.
  const std::int64_t packs = count / (packed ? 4 : 1);
  std::int64_t ways = 1;
  while (ways < hardware.lanes && 8 * ways < parts.count && ways * packs < hardware.compute_units * 512) ways *= 2;
  const std::int64_t columns = hardware.lanes / ways;
  task.sections.emplace_back("parts");
  task.reads("parts", parts.values).index("part_count", parts.count).index("part_stride", parts.stride);
  task.index("count", count).index("columns", columns);
  task.groups = ceil_div(packs, columns);
  task.local_bytes = hardware.lanes * 4 * size_of(task.type);
  emit(place, std::move(task));
}

std::unique_ptr<Program> compile(const Graph& graph, const Options& options, const Hardware& hardware,
                                 Compiler& compiler, Notices& notices) {
  // Each graph starts from the device's own limit, so that its bits do not depend on what was compiled before.
  for (Hardware limited = hardware;;) {
    try {
      return compile_for(graph, options, limited, compiler, notices);
    } catch (const GroupTooLarge& refusal) {
      if (refusal.most < fewest_lanes) throw;
      limited.lanes = static_cast<int>(std::bit_floor(refusal.most));
      limited.has_tf32 = limited.has_tf32 && limited.lanes >= 32;  // It takes a whole warp.
    }
  }
}

}  // namespace oribi::opencl
