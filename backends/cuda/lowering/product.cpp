// Convolutions and dense layers on the project's own kernel, with their neighbours fused in.
#include <algorithm>

#include "kernels/band_layout.hpp"
#include "lowering/lowering.hpp"
#include "lowering/tiling.hpp"

namespace oribi::cuda {
namespace {

/// A kernel of its own can do this while earlier layers run. But the first layer's filter is only just updated when it
/// is needed, and is small enough for each block to read.
void pack_large_filter(ProgramBuilder& builder, const Node& place, Product& product) {
  constexpr std::int64_t most_bytes_to_read = 4096;
  const BandLayout layout(product);
  const std::int64_t bytes = layout.filter_bytes();
  const bool has_few_blocks = layout.images * layout.bands <= 2 * std::int64_t{hardware().multiprocessors};
  if (bytes <= most_bytes_to_read && has_few_blocks && product.conv.pass == Pass::forward) return;
  product.packed_filter = builder.scratch(Type::uint8, bytes * ceil_div(product.size().n, 32) * product.conv.phases());
  builder.emit(place, {"pack_filter", {product.conv.w}, {product.packed_filter}, [product](const Launch& launch) {
                         launch_pack_filter(product, launch);
                       }});
}

/// Sends the product's results to scratch memory, one part for each split.
Parts into_parts(ProgramBuilder& builder, Product& product) {
  const Operand parts = builder.scratch(Type::float32, product.splits * product.part_size());
  product.tail = Tail::plain(parts);
  return {parts, product.splits, product.part_size()};
}

void lower_activations(Lowering& lowering, const Node& node, Product product) {
  ProgramBuilder& builder = lowering.builder;
  std::string name = name_of(node.op);
  Fusion fusion = fuse_epilogue(builder, node);
  if (const Node* pool = is_op(&node, Op::conv2d) ? fusable_pool(builder, node, fusion) : nullptr) {
    builder.claim(*pool);
    product.pool = {pool->outputs[1], fusion.epilogue.bias};
    name += fusion.epilogue.suffix() + "+max_pool";
    fusion = fuse_epilogue(builder, *pool);
  }
  const auto [tail, place] = tail_after(builder, fusion);
  product.tail = tail;
  choose_tiling(product, hardware());
  if (product.splits == 1) return emit_product(lowering, node, *place, name, product);
  const Parts parts = into_parts(builder, product);
  emit_product(lowering, node, node, name, product);
  if (!lower_head_from_parts(builder, parts, {tail, place})) emit_finish(builder, *place, "sum_parts", parts, tail);
}

/// Leaves the sum to the optimizer if nothing else wants the gradient.
void deliver_gradient(Lowering& lowering, const Node& place, const Operand& gradient, const Parts& parts) {
  const std::vector<const Node*>& readers = lowering.builder.readers(gradient);
  if (lowering.builder.is_internal(gradient) && readers.size() == 1 && is_op(readers[0], Op::optimizer_update) &&
      std::ranges::any_of(readers[0]->inputs, [&](const Operand& input) { return same_values(input, gradient); })) {
    lowering.deferred[gradient.buffer] = parts;
  } else {
    emit_finish(lowering.builder, place, "sum_parts", parts, Tail::plain(gradient));
  }
}

void lower_weight_gradients(Lowering& lowering, const Node& node, Product product) {
  ProgramBuilder& builder = lowering.builder;
  const Node* bias = find_bias_gradient(builder, product.conv.y, node);
  if (bias != nullptr) builder.claim(*bias);
  const Operand bias_gradient = bias != nullptr ? bias->outputs[0] : Operand();
  product.sums_bias = bias != nullptr;
  choose_tiling(product, hardware());
  const Node* update = builder.sole_reader(node.outputs[0]);
  const bool may_wait = may_update_weights(product) && is_op(update, Op::optimizer_update) &&
                        (bias == nullptr || builder.sole_reader(bias_gradient) == update) &&
                        builder.can_move(node, *update);
  if (!may_wait) return emit_weight_gradients(lowering, node, product, bias_gradient);
  lowering.waiting[node.outputs[0].buffer] = {&node, product, bias_gradient};
}

}  // namespace

void emit_product(Lowering& lowering, const Node& node, const Node& place, const std::string& name, Product product) {
  Convolution& conv = product.conv;
  if (product.method != Method::bands) {
    if (conv.pass != Pass::grad_input) conv.x = with_type(lowering, node, conv.x, Type::float32);
    if (conv.pass != Pass::forward) conv.y = with_type(lowering, node, conv.y, Type::float32);
  } else if (conv.pass != Pass::grad_filter) {
    pack_large_filter(lowering.builder, node, product);
  }
  const Operand& right = product.packed_filter.buffer >= 0 ? product.packed_filter : conv.right();
  Kernel kernel{name + product.tail.suffix(),
                product.tail.reads_with({conv.left(), right, product.pool.bias}),
                {product.tail.output(), product.pool.winner},
                [product](const Launch& launch) { launch_product(product, launch); },
                conv.flops()};
  product.update.add_operands_to(kernel);
  lowering.builder.emit(place, std::move(kernel));
}

void emit_weight_gradients(Lowering& lowering, const Node& node, Product product, const Operand& bias_gradient) {
  const Operand& gradient = node.outputs[0];
  if (product.splits == 1 && !product.sums_bias) {
    product.tail = Tail::plain(gradient);
    return emit_product(lowering, node, node, name_of(node.op), product);
  }
  Parts parts = into_parts(lowering.builder, product);
  emit_product(lowering, node, node, name_of(node.op) + (product.sums_bias ? "+bias_grad" : ""), product);
  deliver_gradient(lowering, node, gradient, parts);
  if (!product.sums_bias) return;
  parts.values.offset = gradient.bytes();
  parts.values.dims[0] -= gradient.size();
  deliver_gradient(lowering, node, bias_gradient, parts);
}

void lower_product(Lowering& lowering, const Node& node, const Convolution& conv) {
  const Product product{conv, lowering.builder.options().precision};
  if (conv.pass == Pass::grad_filter) return lower_weight_gradients(lowering, node, product);
  lower_activations(lowering, node, product);
}

}  // namespace oribi::cuda
