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
  builder.emit(node, {name_of(node.op), op.inputs, writes, [=](const Launch& launch) { launcher(op, launch); }});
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
  builder.emit(*place, {name_of(node.op) + tail.suffix(), tail.reads_with(op.inputs), writes,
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
      node, {name_of(node.op), {x}, {y, mean.scratch}, [mean](const Launch& launch) { launch_reduce(mean, launch); }});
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
  if (!is_op(scaling, Op::affine) || table.type != Type::uint8 || scaling->outputs[0].type != Type::float32 ||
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
    if (!is_op(node, Op::next_key) || (node != &first && builder.is_claimed(*node)) ||
        !builder.can_move(*node, first, group))
      continue;
    builder.claim(*node);
    group.push_back(node);
    op.outputs.insert(op.outputs.end(), node->outputs.begin(), node->outputs.end());
  }
  builder.emit(first,
               {name_of(first.op), {}, op.outputs, [op](const Launch& launch) { launch_next_keys(op, launch); }});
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
  lowering.builder.emit(node, {name_of(node.op),
                               op.inputs,
                               {op.scratch},
                               [op](const Launch& launch) { launch_grouped_filter_parts(op, launch); },
                               flops_of(node)});
  emit_finish(lowering.builder, node, "sum_parts", {op.scratch, count, dkernel.size()}, Tail::plain(dkernel));
}

void lower_node(Lowering& lowering, const Node& node) {
  if (is_op(&node, Op::custom_kernel))
    return lowering.builder.emit(node, lowering.providers.custom_kernels.lower(node));
  if (lower_float64_convolution(lowering.builder, node)) return;
  if (leave_to_batch_norm(lowering, node)) return;
  if (adds_arrays(node)) return emit_with_tail(lowering.builder, node, launch_add);
  if (const std::optional<Fusion> stages = fuse_stages(lowering.builder, node)) {
    const auto [tail, place] = tail_after(lowering.builder, *stages);
    return emit_finish(lowering.builder, *place, "elementwise", {node.inputs[0]}, tail);
  }
  static const auto& lowerings = *new std::map<Op, void (*)(Lowering&, const Node&)>{
      {Op::formula, lower_formula},
      {Op::cast, lower_alone<launch_cast>},
      {Op::affine, lower_alone<launch_affine>},
      {Op::unary, lower_alone<launch_unary>},
      {Op::binary, lower_alone<launch_binary>},
      {Op::binary_scalar, lower_alone<launch_binary_scalar>},
      {Op::where, lower_alone<launch_where>},
      {Op::uniform, lower_alone<launch_uniform>},
      {Op::strided_read, lower_alone<launch_strided_read>},
      {Op::strided_write, lower_alone<launch_strided_write>},
      {Op::concatenate, lower_alone<launch_concatenate>},
      {Op::take, lower_alone<launch_take>},
      {Op::take_grad, lower_alone<launch_take_grad>},
      {Op::take_batch, lower_take_batch},
      {Op::reduce, lower_reduce},
      {Op::matmul, lower_matmul},
      {Op::conv2d, lower_convolution},
      {Op::conv2d_grad_input, lower_convolution},
      {Op::conv2d_grad_filter, lower_convolution},
      {Op::grouped_conv2d, lower_with_tail<launch_grouped_conv>},
      {Op::grouped_conv2d_grad_input, lower_with_tail<launch_grouped_conv_grad_input>},
      {Op::grouped_conv2d_grad_filter, lower_grouped_filter_gradient},
      {Op::max_pool, lower_with_tail<launch_max_pool>},
      {Op::max_pool_grad, lower_with_tail<launch_max_pool_grad>},
      {Op::average_pool, lower_average_pool},
      {Op::average_pool_grad, lower_with_tail<launch_average_pool_grad>},
      {Op::moments, lower_moments},
      {Op::batch_norm, lower_batch_norm},
      {Op::batch_norm_grad_scale, lower_batch_norm_grad_scale},
      {Op::batch_norm_grad_input, lower_batch_norm_grad_input},
      {Op::softmax, lower_alone<launch_softmax>},
      {Op::log_softmax, lower_alone<launch_log_softmax>},
      {Op::softmax_cross_entropy, lower_alone<launch_softmax_cross_entropy>},
      {Op::softmax_cross_entropy_grad, lower_alone<launch_softmax_cross_entropy_grad>},
      {Op::begin_all_reduce, lower_all_reduce},
      {Op::end_all_reduce, lower_all_reduce},
      {Op::advance, lower_alone<launch_advance>},
      {Op::next_key, lower_next_keys},
      {Op::accumulate, lower_alone<launch_accumulate>},
      {Op::moving_average, lower_alone<launch_moving_average>},
      {Op::optimizer_update, lower_update}};
  const auto found = lowerings.find(node.op);
  if (found == lowerings.end()) throw std::runtime_error(std::string("the CUDA backend has no op ") + name_of(node.op));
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
      throw std::runtime_error(name_of(node.op) + " takes fewer than 2^31 values at once on a GPU, but got " +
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
