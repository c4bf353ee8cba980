// Convolutions and dense layers on the project's own kernel, with their neighbours fused in.
#include <algorithm>

#include "lowering/lowering.hpp"
#include "lowering/tiling.hpp"

namespace oribi::cuda {
namespace {

void emit_product(ProgramBuilder& builder, const Node& place, const std::string& name, const Product& product) {
  const Convolution& conv = product.conv;
  std::vector<Operand> reads{conv.left(), conv.right(), product.pool.bias};
  builder.emit(place, {name + product.tail.suffix(),
                       product.tail.reads_with(std::move(reads)),
                       {product.tail.output(), product.pool.winner},
                       [product](const Launch& launch) { launch_product(product, launch); },
                       conv.flops()});
}

/// Sends the product's results to scratch memory, one part for each split.
Parts into_parts(ProgramBuilder& builder, Product& product) {
  const Operand parts = builder.scratch(Type::float32, product.splits * product.part_size());
  product.tail = Tail::plain(parts);
  return {parts, product.splits, product.part_size()};
}

/// The 2x2 max pool that is all that reads `result`, if everything before it can wait for the stages after it.
const Node* fusable_pool(const ProgramBuilder& builder, const Node& conv, const Fusion& bias) {
  const Epilogue& stages = bias.epilogue;
  const Node* pool = builder.sole_reader(stages.output);
  if (!is_op(pool, op_max_pool) || stages.relu || stages.dropout_key.buffer >= 0 || stages.gate.buffer >= 0)
    return nullptr;
  const Operand& images = pool->inputs[0];
  const auto window = pool->attributes.as<Window>();
  const bool is_plain = window.height == 2 && window.width == 2 && window.stride_h == 2 && window.stride_w == 2 &&
                        pool->outputs[0].dims[1] == images.dims[1] / 2 &&
                        pool->outputs[0].dims[2] == images.dims[2] / 2;
  if (!is_plain || images.dims != conv.outputs[0].dims) return nullptr;

  constexpr std::size_t longest_chain = 7;  // The convolution, its bias, the pool and four stages.
  std::vector<const Node*> chain{&conv, bias.place, pool};
  while (chain.size() < longest_chain) {
    const Node* next = builder.sole_reader(chain.back()->outputs[0]);
    if (next == nullptr) break;
    chain.push_back(next);
  }
  return builder.can_move(conv, *chain.back(), chain) && builder.can_move(*bias.place, *chain.back(), chain) ? pool
                                                                                                             : nullptr;
}

void lower_activations(ProgramBuilder& builder, const Node& node, Product product) {
  std::string name = node.op;
  Fusion fusion = fuse_epilogue(builder, node);
  if (const Node* pool = is_op(&node, op_conv2d) ? fusable_pool(builder, node, fusion) : nullptr) {
    builder.claim(*pool);
    product.pool = {pool->outputs[1], fusion.epilogue.bias};
    name += fusion.epilogue.suffix() + "+max_pool";
    fusion = fuse_epilogue(builder, *pool);
  }
  const auto [tail, place] = with_unpool(builder, fusion);
  choose_tiling(product, hardware());
  if (product.splits == 1) {
    product.tail = tail;
    return emit_product(builder, *place, name, product);
  }
  const Parts parts = into_parts(builder, product);
  emit_product(builder, node, name, product);
  if (!lower_head_from_parts(builder, parts, {tail, place})) emit_finish(builder, *place, "sum_parts", parts, tail);
}

/// Leaves the sum to the optimizer if nothing else wants the gradient.
void deliver_gradient(Lowering& lowering, const Node& place, const Operand& gradient, const Parts& parts) {
  if (is_op(lowering.builder.sole_reader(gradient), op_optimizer_update)) {
    lowering.deferred[gradient.buffer] = parts;
  } else {
    emit_finish(lowering.builder, place, "sum_parts", parts, Tail::plain(gradient));
  }
}

void lower_weight_gradients(Lowering& lowering, const Node& node, Product product) {
  ProgramBuilder& builder = lowering.builder;
  const Node* bias = find_bias_gradient(builder, product.conv.y, node);
  product.sums_bias = bias != nullptr;
  choose_tiling(product, hardware());
  if (product.splits == 1 && bias == nullptr) {
    product.tail = Tail::plain(node.outputs[0]);
    return emit_product(builder, node, node.op, product);
  }
  Parts parts = into_parts(builder, product);
  emit_product(builder, node, std::string(node.op) + (bias != nullptr ? "+bias_grad" : ""), product);
  deliver_gradient(lowering, node, node.outputs[0], parts);
  if (bias == nullptr) return;
  builder.claim(*bias);
  parts.values.offset = node.outputs[0].bytes();
  parts.values.dims[0] -= node.outputs[0].size();
  deliver_gradient(lowering, node, bias->outputs[0], parts);
}

}  // namespace

void lower_product(Lowering& lowering, const Node& node, const Convolution& conv) {
  const Product product{conv, hardware().has_tensor_cores ? lowering.builder.options().precision : Precision::fp32};
  if (conv.pass == Pass::grad_filter) return lower_weight_gradients(lowering, node, product);
  lower_activations(lowering.builder, node, product);
}

}  // namespace oribi::cuda
