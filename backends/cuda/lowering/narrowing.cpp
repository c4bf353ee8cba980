#include "lowering/narrowing.hpp"

#include <algorithm>
#include <map>

#include "formulas/formula.hpp"
#include "oribi/backend/patterns.hpp"

namespace oribi::cuda {
namespace {

/// How many of a node's first inputs and outputs may be bfloat16.
struct Narrowable {
  std::int64_t inputs = 0, outputs = 0;
};

Narrowable narrowable_in(const Node& node) {
  static const auto& by_op = *new std::map<Op, Narrowable>{{Op::conv2d, {1, 1}},
                                                           {Op::conv2d_grad_input, {1, 1}},
                                                           {Op::conv2d_grad_filter, {2, 0}},
                                                           {Op::grouped_conv2d, {0, 1}},
                                                           {Op::grouped_conv2d_grad_input, {0, 1}},
                                                           {Op::max_pool, {1, 1}},
                                                           {Op::max_pool_grad, {1, 1}},
                                                           {Op::average_pool, {1, 1}},
                                                           {Op::average_pool_grad, {1, 1}},
                                                           {Op::moments, {1, 0}},
                                                           {Op::batch_norm, {1, 1}},
                                                           {Op::batch_norm_grad_scale, {2, 0}},
                                                           {Op::batch_norm_grad_input, {2, 1}},
                                                           {Op::relu_grad, {2, 1}}};
  if (const auto found = by_op.find(node.op); found != by_op.end()) return found->second;
  if (is_op(&node, Op::formula)) return {node.inputs.count, node.outputs.count};
  if (adds_arrays(node)) return {2, 1};
  if (is_stage(node)) return {1, 1};
  if (!is_op(&node, Op::reduce)) return {};
  const auto kind = node.attributes.as<Reduce>();
  return {kind == Reduce::sum || kind == Reduce::mean ? 1 : 0, 0};
}

/// The buffers whose values went through a convolution, which has rounded their sources already.
std::vector<bool> convolved_buffers(const Graph& graph) {
  std::vector<bool> convolved(graph.buffers.count);
  const auto is_convolved = [&](const Operand& operand) -> bool { return convolved[operand.buffer]; };
  for (const Node& node : graph.nodes) {
    const bool convolves = is_convolution(node.op);
    const bool inherits = adds_arrays(node) ? std::ranges::all_of(node.inputs, is_convolved)
                                            : std::ranges::any_of(node.inputs, is_convolved);
    for (std::int64_t i = 0; i < narrowable_in(node).outputs; ++i)
      convolved[node.outputs[i].buffer] = convolves || inherits;
  }
  return convolved;
}

/// These may take a large part away from data or coordinates, and need the digits that are left.
bool may_cancel(const Node& node) { return is_op(&node, Op::formula) || is_op(&node, Op::batch_norm); }

/// The buffers that a chain of such ops joins to a convolution. Elsewhere the type would cost digits and gain nothing.
std::vector<bool> buffers_to_narrow(const Graph& graph) {
  std::vector<bool> allowed;
  for (const Buffer& buffer : graph.buffers) allowed.push_back(!buffer.external);
  std::vector<std::vector<std::int32_t>> neighbours(allowed.size());
  std::vector<std::int32_t> pending;
  const std::vector<bool> convolved = convolved_buffers(graph);
  for (const Node& node : graph.nodes) {
    const Narrowable narrowable = narrowable_in(node);
    std::vector<std::int32_t> own;
    for (const auto& [operands, count] :
         {std::pair{node.inputs, narrowable.inputs}, std::pair{node.outputs, narrowable.outputs}}) {
      for (std::int64_t i = 0; i < operands.count; ++i) {
        const bool may_be_narrow = i < count && operands[i].type == Type::float32;
        if (may_be_narrow) own.push_back(operands[i].buffer);
        if (!may_be_narrow) allowed[operands[i].buffer] = false;
      }
    }
    for (const Operand& input : node.inputs) {
      if (may_cancel(node) && !convolved[input.buffer]) allowed[input.buffer] = false;
    }
    // A formula's operands may have little to do with each other.
    if (is_op(&node, Op::formula)) continue;
    for (const std::int32_t buffer : own) neighbours[buffer].insert(neighbours[buffer].end(), own.begin(), own.end());
    if (plain_convolution.holds(node.op)) pending.insert(pending.end(), own.begin(), own.end());
  }
  std::vector<bool> narrow(allowed.size());
  while (!pending.empty()) {
    const std::int32_t buffer = pending.back();
    pending.pop_back();
    if (narrow[buffer] || !allowed[buffer]) continue;
    narrow[buffer] = true;
    pending.insert(pending.end(), neighbours[buffer].begin(), neighbours[buffer].end());
  }
  return narrow;
}

}  // namespace

NarrowedGraph::NarrowedGraph(const Graph& graph) : buffers_(graph.buffers.begin(), graph.buffers.end()) {
  const std::vector<bool> narrow = buffers_to_narrow(graph);
  std::vector<std::int32_t> new_numbers(narrow.size());
  for (std::size_t i = 0; i < narrow.size(); ++i) {
    if (!narrow[i]) continue;
    new_numbers[i] = static_cast<std::int32_t>(buffers_.size());
    buffers_.push_back({buffers_[i].bytes / 2});
  }
  const auto narrowed = [&](const List<Operand>& given) {
    std::vector<Operand>& operands = operands_.emplace_back(given.begin(), given.end());
    for (Operand& operand : operands) {
      if (narrow[operand.buffer])
        operand = {new_numbers[operand.buffer], Type::bfloat16, operand.offset / 2, operand.rank, operand.dims};
    }
    return list_of(operands);
  };
  for (const Node& node : graph.nodes)
    nodes_.push_back({node.op, node.scope, narrowed(node.inputs), narrowed(node.outputs), node.attributes});
}

}  // namespace oribi::cuda
