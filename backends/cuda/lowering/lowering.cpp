#include "lowering/lowering.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <stdexcept>

#include "formulas/grouping.hpp"
#include "kernels/formula.hpp"
#include "lowering/all_reduce.hpp"
#include "lowering/narrowing.hpp"

namespace oribi::cuda {
namespace {

void emit_alone(ProgramBuilder& builder, const Node& node, OpLauncher* launcher, const Operand& scratch = {}) {
  OpArguments op = arguments_of(node);
  op.scratch = scratch;
  std::vector<Operand> writes = op.outputs;
  writes.push_back(scratch);
  builder.emit(node, {node.op, op.inputs, writes, [=](const Launch& launch) { launcher(op, launch); }});
}

template <OpLauncher* launcher>
void lower_alone(Lowering& lowering, const Node& node) {
  emit_alone(lowering.builder, node, launcher);
}

void lower_reduce(Lowering& lowering, const Node& node) {
  const auto& dims = node.inputs[0].dims;
  emit_alone(lowering.builder, node, launch_reduce, fold_scratch(lowering.builder, dims[0], dims[1], dims[2]));
}

void emit_with_tail(ProgramBuilder& builder, const Node& node, TailLauncher* launcher) {
  const auto [tail, place] = tail_after(builder, fuse_epilogue(builder, node));
  const OpArguments op = arguments_of(node);
  std::vector<Operand> writes = op.outputs;
  writes.front() = tail.output();
  builder.emit(*place, {node.op + tail.suffix(), tail.reads_with(op.inputs), writes,
                        [=, fused = tail](const Launch& launch) { launcher(op, fused, launch); }, flops_of(node)});
}

template <TailLauncher* launcher>
void lower_with_tail(Lowering& lowering, const Node& node) {
  check_indexable(node);
  emit_with_tail(lowering.builder, node, launcher);
}

/// A window over the whole image is a mean, whose kernel shares each sum among threads.
void lower_average_pool(Lowering& lowering, const Node& node) {
  Operand x = node.inputs[0];
  const Operand& y = node.outputs[0];
  const auto window = node.attributes.as<Window>();
  const bool is_global = y.dims[1] * y.dims[2] == 1 && window.height - window.pad_top >= x.dims[1] &&
                         window.width - window.pad_left >= x.dims[2];
  if (!is_global || y.type == Type::bfloat16) return lower_with_tail<launch_average_pool>(lowering, node);
  x.rank = 3;
  x.dims = {x.dims[0], x.dims[1] * x.dims[2], x.dims[3]};
  OpArguments mean{{x}, {y}, Attributes::of(Reduce::mean)};
  mean.scratch = fold_scratch(lowering.builder, x.dims[0], x.dims[1], x.dims[2]);
  lowering.builder.emit(
      node, {node.op, {x}, {y, mean.scratch}, [mean](const Launch& launch) { launch_reduce(mean, launch); }});
}

void lower_formula(Lowering& lowering, const Node& node) {
  Formula formula = *node.attributes.as<FormulaCall>().formula;
  formula.inputs.assign(node.inputs.begin(), node.inputs.end());  // They may have been narrowed.
  formula.outputs.assign(node.outputs.begin(), node.outputs.end());
  lowering.builder.emit(node, {formula.name, formula.inputs, formula.outputs,
                               [formula](const Launch& launch) { launch_formula(formula, launch); }});
}

/// Pictures are gathered and rescaled in one pass.
void lower_take_batch(Lowering& lowering, const Node& node) {
  ProgramBuilder& builder = lowering.builder;
  const Operand& table = node.inputs[0];
  const Node* scaling = builder.sole_reader(node.outputs[0]);
  if (!is_op(scaling, op_affine) || table.type != Type::uint8 || scaling->outputs[0].type != Type::float32 ||
      table.offset % 4 != 0 || table.size() / table.dims[0] % 4 != 0 || !is_indexable(node.outputs[0]) ||
      !builder.can_move(*scaling, node)) {
    return emit_alone(builder, node, launch_take_batch);
  }
  builder.claim(*scaling);
  const OpArguments op{arguments_of(node).inputs, {scaling->outputs[0]}, scaling->attributes};
  builder.emit(node, {"take_batch+affine", op.inputs, op.outputs,
                      [op](const Launch& launch) { launch_take_scaled_batch(op, launch); }});
}

/// Later keys are drawn here too: each branch off the chain of layers delays the start of the next layer.
void lower_next_keys(Lowering& lowering, const Node& first) {
  ProgramBuilder& builder = lowering.builder;
  std::vector<const Node*> group;
  OpArguments op;
  for (const Node* node = &first; node != builder.nodes().end() && group.size() < most_keys_at_once; ++node) {
    if (!is_op(node, op_next_key) || (node != &first && builder.is_claimed(*node)) ||
        !builder.can_move(*node, first, group))
      continue;
    builder.claim(*node);
    group.push_back(node);
    op.outputs.insert(op.outputs.end(), node->outputs.begin(), node->outputs.end());
  }
  builder.emit(first, {first.op, {}, op.outputs, [op](const Launch& launch) { launch_next_keys(op, launch); }});
}

/// Enough parts to fill the card, chosen by shape alone.
void lower_grouped_filter_gradient(Lowering& lowering, const Node& node) {
  constexpr std::int64_t wanted_sums = 1 << 19;
  check_indexable(node);
  const Operand& dy = node.inputs[0];
  const Operand& dkernel = node.outputs[0];
  const std::int64_t count =
      std::min({ceil_div(wanted_sums, dkernel.size()), dy.dims[0] * dy.dims[1], std::int64_t{1024}});
  OpArguments op = arguments_of(node);
  op.scratch = lowering.builder.scratch(dkernel.type, count * dkernel.size());
  lowering.builder.emit(node, {node.op,
                               op.inputs,
                               {op.scratch},
                               [op](const Launch& launch) { launch_grouped_filter_parts(op, launch); },
                               flops_of(node)});
  emit_finish(lowering.builder, node, "sum_parts", {op.scratch, count, dkernel.size()}, Tail::plain(dkernel));
}

void lower_node(Lowering& lowering, const Node& node) {
  if (is_op(&node, op_custom_kernel)) return lowering.builder.emit(node, lowering.providers.custom_kernels.lower(node));
  if (lower_float64_convolution(lowering.builder, node)) return;
  if (leave_to_batch_norm(lowering, node)) return;
  if (adds_arrays(node)) return emit_with_tail(lowering.builder, node, launch_add);
  if (const std::optional<Fusion> stages = fuse_stages(lowering.builder, node)) {
    const auto [tail, place] = tail_after(lowering.builder, *stages);
    return emit_finish(lowering.builder, *place, "elementwise", {node.inputs[0]}, tail);
  }
  static const auto& lowerings = *new std::map<std::string_view, void (*)(Lowering&, const Node&)>{
      {op_formula, lower_formula},
      {op_cast, lower_alone<launch_cast>},
      {op_affine, lower_alone<launch_affine>},
      {op_unary, lower_alone<launch_unary>},
      {op_binary, lower_alone<launch_binary>},
      {op_binary_scalar, lower_alone<launch_binary_scalar>},
      {op_where, lower_alone<launch_where>},
      {op_uniform, lower_alone<launch_uniform>},
      {op_strided_read, lower_alone<launch_strided_read>},
      {op_strided_write, lower_alone<launch_strided_write>},
      {op_concatenate, lower_alone<launch_concatenate>},
      {op_take, lower_alone<launch_take>},
      {op_take_grad, lower_alone<launch_take_grad>},
      {op_take_batch, lower_take_batch},
      {op_reduce, lower_reduce},
      {op_matmul, lower_matmul},
      {op_conv2d, lower_convolution},
      {op_conv2d_grad_input, lower_convolution},
      {op_conv2d_grad_filter, lower_convolution},
      {op_grouped_conv2d, lower_with_tail<launch_grouped_conv>},
      {op_grouped_conv2d_grad_input, lower_with_tail<launch_grouped_conv_grad_input>},
      {op_grouped_conv2d_grad_filter, lower_grouped_filter_gradient},
      {op_max_pool, lower_with_tail<launch_max_pool>},
      {op_max_pool_grad, lower_with_tail<launch_max_pool_grad>},
      {op_average_pool, lower_average_pool},
      {op_average_pool_grad, lower_with_tail<launch_average_pool_grad>},
      {op_moments, lower_moments},
      {op_batch_norm, lower_batch_norm},
      {op_batch_norm_grad_scale, lower_batch_norm_grad_scale},
      {op_batch_norm_grad_input, lower_batch_norm_grad_input},
      {op_softmax, lower_alone<launch_softmax>},
      {op_log_softmax, lower_alone<launch_log_softmax>},
      {op_softmax_cross_entropy, lower_alone<launch_softmax_cross_entropy>},
      {op_softmax_cross_entropy_grad, lower_alone<launch_softmax_cross_entropy_grad>},
      {op_begin_all_reduce, lower_all_reduce},
      {op_end_all_reduce, lower_all_reduce},
      {op_advance, lower_alone<launch_advance>},
      {op_next_key, lower_next_keys},
      {op_accumulate, lower_alone<launch_accumulate>},
      {op_moving_average, lower_alone<launch_moving_average>},
      {op_optimizer_update, lower_update}};
  const auto found = lowerings.find(node.op);
  if (found == lowerings.end()) throw std::runtime_error(std::string("the CUDA backend has no op ") + node.op);
  found->second(lowering, node);
}

/// Reusing memory makes kernels wait for each other, so a small program does without it.
std::int32_t kernels_to_overlap(const Graph& graph, const Options& options) {
  constexpr std::int64_t small_program_bytes = std::int64_t{128} << 20;
  std::int64_t bytes = 0;
  for (const Buffer& buffer : graph.buffers) bytes += buffer.external ? 0 : buffer.bytes;
  if (options.spare_bytes >= 0 && 2 * bytes > options.spare_bytes) return 0;
  return bytes <= small_program_bytes ? std::numeric_limits<std::int32_t>::max() : 2;
}

}  // namespace

void check_indexable(const Node& node) {
  for (const List<Operand>& operands : {node.inputs, node.outputs}) {
    for (const Operand& operand : operands) {
      if (is_indexable(operand)) continue;
      throw std::runtime_error(std::string(node.op) + " takes fewer than 2^31 values at once on a GPU, but got " +
                               std::to_string(operand.size()) + "; use a smaller batch");
    }
  }
}

std::unique_ptr<Program> compile(const Graph& graph, Options options, Providers& providers) {
  if (!hardware().has_tensor_cores()) options.precision = Precision::fp32;
  const GroupedGraph grouped(graph);
  std::optional<NarrowedGraph> narrowed;
  const Graph stored =
      options.precision == Precision::bf16 ? narrowed.emplace(grouped.graph()).graph() : grouped.graph();
  ProgramBuilder builder(stored, options, stored.buffers.count - graph.buffers.count);
  Lowering lowering{builder, providers};
  builder.lower_all([&](const Node& node) { lower_node(lowering, node); });
  return builder.finish(kernels_to_overlap(graph, options));
}

}  // namespace oribi::cuda
