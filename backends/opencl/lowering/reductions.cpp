// Reductions, batch normalization and softmax.
#include <algorithm>
#include <bit>

#include "lowering/lowering.hpp"

namespace oribi::opencl {
namespace {

/// No rule's total is larger.
constexpr std::int64_t total_bytes = 16;

std::int64_t power_of_two_for(std::int64_t count, std::int64_t most) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(std::min(count, most))));
}

/// In passes, in none of which a lane adds many terms: that keeps the device busy and a long sum accurate.
void emit_fold(const Lowering& lowering, const Node& node, Task rule, std::int64_t outer, std::int64_t rows,
               std::int64_t inner) {
  constexpr std::int64_t most_terms = 32;
  const std::int64_t lanes = lowering.hardware.lanes;
  const std::int64_t outputs = outer * inner;
  rule.sections.emplace_back("fold");
  rule.index("rows", rows).index("inner", inner).index("outputs", outputs).local_bytes = lanes * total_bytes;
  Operand earlier;
  std::int64_t length = rows;
  do {
    const std::int64_t neighbours =
        power_of_two_for(inner, std::min<std::int64_t>(earlier.buffer < 0 ? 32 : 8, lanes / 2));
    const std::int64_t ways = power_of_two_for(ceil_div(length, 2), lanes / neighbours);
    const std::int64_t splits = ceil_div(length, ways * most_terms);
    const Operand later =
        splits > 1 ? lowering.builder.scratch(Type::uint8, splits * outputs * total_bytes) : Operand();
    Task pass = rule;
    pass.may_read("earlier", earlier, Type::uint8).may_write("later", later, Type::uint8);
    pass.index("length", length)
        .index("splits", splits)
        .index("span", ways * most_terms)
        .index("columns", lanes / ways);
    pass.groups = splits * ceil_div(outputs, lanes / ways);
    lowering.emit(node, std::move(pass));
    earlier = later;
    length = splits;
  } while (length > 1);
}

void emit_channel_fold(const Lowering& lowering, const Node& node, Task rule) {
  const Operand& x = node.inputs[0];
  emit_fold(lowering, node, std::move(rule), 1, x.size() / x.last_dim(), x.last_dim());
}

/// Names the node's inputs, in order.
Task normalization_task(const Node& node, std::vector<std::string> sections,
                        std::initializer_list<const char*> inputs) {
  Task task(name_of(node.op), std::move(sections), node.inputs[0].type);
  const Operand* input = node.inputs.begin();
  for (const char* name : inputs) task.reads(name, *input++);
  return task.value("epsilon", node.attributes.as<BatchNorm>().epsilon);
}

void emit_normalization(const Lowering& lowering, const Node& node, Task task) {
  const auto [tail, place] = with_unpool(lowering.builder, fuse_epilogue(lowering.builder, node));
  const Operand& x = node.inputs[0];
  const bool packed = takes_packs(tail, x.last_dim()) && are_aligned({node.inputs.begin(), node.inputs.end()});
  task.index("channels", x.last_dim());
  lowering.emit_each(*place, with_tail(std::move(task), tail, packed), x.size() / (packed ? 4 : 1));
}

}  // namespace

void lower_reduce(Lowering& lowering, const Node& node) {
  const auto kind = node.attributes.as<Reduce>();
  const Operand& x = node.inputs[0];
  const Operand& y = node.outputs[0];
  const bool adds = kind == Reduce::sum || kind == Reduce::mean;
  Task rule(name_of(node.op), {adds ? "sum" : "extreme"}, x.type);
  rule.reads("x", x);
  if (adds) {
    rule.writes("y", y).flag("is_mean", kind == Reduce::mean);
  } else {
    rule.may_write("y", kind == Reduce::argmax ? Operand() : y, x.type).flag("is_min", kind == Reduce::min);
    rule.may_write("best_rows", kind == Reduce::argmax ? y : Operand(), Type::int32);
  }
  emit_fold(lowering, node, std::move(rule), x.dims[0], x.dims[1], x.dims[2]);
}

void lower_moments(Lowering& lowering, const Node& node) {
  Task rule(name_of(node.op), {"pairs", "moments"}, node.inputs[0].type);
  rule.reads("x", node.inputs[0]).writes("mean", node.outputs[0]).writes("variance", node.outputs[1]);
  emit_channel_fold(lowering, node, std::move(rule));
}

void lower_batch_norm(Lowering& lowering, const Node& node) {
  emit_normalization(lowering, node,
                     normalization_task(node, {"batch_norm"}, {"x", "mean", "variance", "gamma", "beta"}));
}

void lower_batch_norm_grad_scale(Lowering& lowering, const Node& node) {
  Task rule = normalization_task(node, {"pairs", name_of(node.op)}, {"dy", "x", "mean", "variance"});
  rule.writes("dgamma", node.outputs[0]).writes("dbeta", node.outputs[1]);
  emit_channel_fold(lowering, node, std::move(rule));
}

void lower_batch_norm_grad_input(Lowering& lowering, const Node& node) {
  const Operand& dy = node.inputs[0];
  Task task = normalization_task(node, {name_of(node.op)}, {"dy", "x", "mean", "variance", "gamma", "dgamma", "dbeta"});
  task.index("batch_statistics", node.attributes.as<BatchNorm>().batch_statistics);
  task.value("row_share", static_cast<double>(dy.last_dim()) / static_cast<double>(dy.size()));
  emit_normalization(lowering, node, std::move(task));
}

void lower_softmax(Lowering& lowering, const Node& node) {
  const bool is_gradient = is_op(&node, Op::softmax_cross_entropy_grad);
  const Operand& x = node.inputs[is_gradient ? 1 : 0];
  const std::int64_t lanes = lowering.hardware.lanes;
  const std::int64_t rows = x.size() / x.last_dim();
  const std::int64_t ways = power_of_two_for(x.last_dim(), lanes);
  Task task(name_of(node.op), {"softmax"}, x.type);
  task.reads("x", x).writes("y", node.outputs[0]).flag("logarithms", is_op(&node, Op::log_softmax));
  const Operand truth = node.inputs.count > 1 ? node.inputs[node.inputs.count - 1] : Operand();
  task.may_read("labels", truth.type == Type::int32 ? truth : Operand(), Type::int32);
  task.may_read("targets", truth.type != Type::int32 ? truth : Operand(), x.type);
  task.may_read("dloss", is_gradient ? node.inputs[0] : Operand(), x.type);
  task.index("rows", rows).index("classes", x.last_dim()).index("ways", ways);
  task.groups = ceil_div(rows, lanes / ways);
  task.local_bytes = 3 * lanes * size_of(x.type);
  lowering.emit(node, std::move(task));
}

}  // namespace oribi::opencl
