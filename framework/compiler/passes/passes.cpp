#include "passes/passes.hpp"

#include <algorithm>

#include "oribi/backend/ops.hpp"
#include "passes/padding.hpp"
#include "passes/recompute.hpp"
#include "passes/strides.hpp"
#include "passes/uses.hpp"

namespace oribi::detail {
namespace {

using backend::BufferView;
using Node = TracedNode;

void remove_dead_code(TracedGraph& graph) {
  std::vector<bool> needed(graph.buffers.size());
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const auto matters = [&](const BufferView& output) { return needed[output.buffer] || !graph.is_temporary(output); };
    if (std::ranges::none_of(node->outputs, matters)) {
      node->outputs.clear();
    } else {
      for (const BufferView& input : node->inputs) needed[input.buffer] = true;
    }
  }
  std::erase_if(graph.nodes, [](const Node& node) { return node.outputs.empty(); });
}

/// The relu_grad that is masked by `y` and is the only user of `source`'s result, or null.
Node* mask_after(const Uses& uses, const Node* source, const BufferView& y) {
  if (source == nullptr || !uses.is_private(source->outputs[0], 1)) return nullptr;
  Node* mask = uses.reader(source->outputs[0], backend::Op::relu_grad, 0);
  return mask != nullptr && mask == uses.reader(y, backend::Op::relu_grad, 1) ? mask : nullptr;
}

/// max_pool(relu(x)) becomes relu(max_pool(x)), and the gradient likewise. The ReLU then works on the pooled values,
/// and the backward pass no longer needs the large tensor.
bool pool_before_relu(TracedGraph& graph, Uses& uses, Node& relu) {
  const BufferView y = relu.outputs[0];
  Node* pool = uses.reader(y, backend::Op::max_pool, 0);
  if (pool == nullptr) return false;
  const BufferView pooled = pool->outputs[0];
  const BufferView argmax = pool->outputs[1];
  Node* unpool = uses.reader(argmax, backend::Op::max_pool_grad, 1);
  Node* mask = mask_after(uses, unpool, y);
  const std::size_t backward_uses = mask == nullptr ? 0 : 1;
  if (!uses.is_private(y, 1 + backward_uses) || !uses.is_private(argmax, backward_uses)) return false;
  // With a scale, sums over overlapping windows would round differently.
  if (mask != nullptr && mask->attributes.as<double>() != 1) return false;

  BufferView x = pool->inputs[0];
  x.buffer = relu.inputs[0].buffer;
  x.offset = relu.inputs[0].offset;
  uses.rewrite({&relu, pool}, [&] {
    const BufferView maxima = temporary_like(graph, pooled);
    std::swap(relu, *pool);
    relu.inputs = {x};
    relu.outputs = {maxima, argmax};
    pool->inputs = {maxima};
    pool->outputs = {pooled};
  });
  if (mask == nullptr) return true;

  const BufferView dy = unpool->inputs[0];
  BufferView dx = unpool->outputs[0];
  dx.buffer = mask->outputs[0].buffer;
  uses.rewrite({unpool, mask}, [&] {
    const BufferView masked = temporary_like(graph, pooled);
    std::swap(*unpool, *mask);
    unpool->inputs = {dy, pooled};
    unpool->outputs = {masked};
    mask->inputs = {masked, argmax};
    mask->outputs = {dx};
  });
  return true;
}

/// After z = dropout(relu(x)), z > 0 tells both that the unit was active and that it was kept. So the two gradients
/// become one scaled mask on z, which draws no random numbers and frees the ReLU's output to be fused away.
void mask_by_dropout(Uses& uses, const Node& relu) {
  const BufferView& y = relu.outputs[0];
  const Node* forward = uses.reader(y, backend::Op::dropout, 0);
  if (forward == nullptr) return;
  for (const Node* backward : uses.readers(forward->inputs[1])) {
    Node* mask = backward > forward && backward->op == backend::Op::dropout ? mask_after(uses, backward, y) : nullptr;
    if (mask == nullptr || mask->attributes.as<double>() != 1) continue;
    uses.rewrite({mask}, [&] { mask->inputs = {backward->inputs[0], forward->outputs[0]}; });
    mask->attributes = backend::Attributes::of(1 / (1 - forward->attributes.as<double>()));
    return;
  }
}

void simplify_relus(TracedGraph& graph) {
  Uses uses(graph);
  for (Node& node : graph.nodes) {
    // A ReLU that moves behind a pool is met again there.
    if (is_relu(node) && !pool_before_relu(graph, uses, node)) mask_by_dropout(uses, node);
  }
}

/// Batch statistics take out whatever is added to a whole channel, so such a bias has a gradient of 0.
void skip_bias_gradients(TracedGraph& graph) {
  const Uses uses(graph);
  for (const Node& node : graph.nodes) {
    if (node.op != backend::Op::batch_norm_grad_input || node.attributes.as<backend::BatchNorm>().batch_statistics == 0)
      continue;
    const BufferView& dbeta = node.inputs.back();
    Node* const sum = uses.reader(node.outputs[0], backend::Op::reduce, 0);
    if (sum == nullptr || sum->attributes.as<backend::Reduce>() != backend::Reduce::sum ||
        sum->inputs[0].dims[0] != 1 || sum->inputs[0].dims[2] != dbeta.size()) {
      continue;
    }
    // A product keeps a NaN.
    BufferView factor = sum->outputs[0];
    factor.buffer = dbeta.buffer;
    factor.offset = dbeta.offset;
    *sum = {backend::Op::affine, sum->scope, {factor}, sum->outputs, backend::Attributes::of(backend::Affine{0, 0})};
  }
}

}  // namespace

void simplify(TracedGraph& graph, bool on_host) {
  // A deep graph outgrows the caches, so a pass with nothing to start from does not even index it.
  const auto has = [&](backend::Op op) { return std::ranges::count(graph.nodes, op, &Node::op) > 0; };
  remove_dead_code(graph);
  if (has(backend::Op::pad) || has(backend::Op::slice)) {
    move_pads_into_windows(graph);
    remove_dead_code(graph);
  }
  if (has(backend::Op::max_pool) || has(backend::Op::dropout)) {
    simplify_relus(graph);
    remove_dead_code(graph);
  }
  if (has(backend::Op::batch_norm_grad_input)) skip_bias_gradients(graph);
  // The CPU would copy the slices and pads.
  if (!on_host) slice_strided_pointwise(graph);
  // The CPU recomputes in cache, which is faster than fetching a stored copy. A GPU would make one more pass.
  if (on_host && (has(backend::Op::batch_norm) || has(backend::Op::conv2d_grad_filter))) recompute_activations(graph);
}

}  // namespace oribi::detail
