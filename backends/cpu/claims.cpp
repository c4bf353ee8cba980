// The ops that the CPU has kernels of its own for.
#include "epilogue.hpp"
#include "lowering.hpp"
#include "oribi/backend/custom_kernel.hpp"
#include "oribi/backend/sequences.hpp"

namespace oribi::cpu {
namespace {

Claim alone(ProgramBuilder& builder, const Node& node, Lowering* lower) {
  return {node, [&builder, &node, lower] { lower(builder, node); }};
}

Claim with_epilogue(ProgramBuilder& builder, const Node& node, LoweringWithEpilogue* lower) {
  Claim claim(node);
  Epilogue start;
  if (class_of(node.op) == OpClass::product) {
    start.bias = claim_bias(builder, claim);
    const Node* next = builder.sole_reader(claim.last_output());
    start.activation.relu = is_op(next, Op::unary, Unary::relu) && claim.extend(builder, next);
    next = start.activation.relu ? builder.sole_reader(claim.last_output()) : nullptr;
    const auto limit = is_op(next, Op::binary_scalar) ? next->attributes.as<BinaryScalar>() : BinaryScalar();
    if (limit.kind == Binary::minimum && limit.value > 0 && claim.extend(builder, next))
      start.activation.ceiling = static_cast<float>(limit.value);
  }
  claim.result = claim.last_output();
  claim.lower = [&builder, &node, lower, start, result = claim.result](const backend::Fusion& fusion) {
    const Expression& rest = fusion.epilogue;
    lower(builder, node, start.followed_by(result, rest));
  };
  return claim;
}

Claim claim_filter_gradient(ProgramBuilder& builder, const Node& node) {
  Claim claim(node);
  const BufferView dbias = claim_bias_gradient(builder, claim, node.inputs[0]);
  claim.lower = [&builder, &node, dbias](const backend::Fusion& /*none*/) {
    lower_conv_grad_filter(builder, node, dbias);
  };
  return claim;
}

Claim claim_window(ProgramBuilder& builder, const Node& node) {
  if (node.outputs[0].type == Type::float64) return alone(builder, node, reference::lower);
  if (joins_update(builder, node)) return {node, [] {}};
  if (node.op == Op::matmul) return with_epilogue(builder, node, lower_matmul);
  if (is_filter_gradient(node.op)) return claim_filter_gradient(builder, node);
  return with_epilogue(builder, node, is_pool(node.op) ? lower_pool : lower_conv);
}

}  // namespace

bool claims_composite(const Node& node) {
  return node.op == Op::batch_norm || node.op == Op::batch_norm_grad_scale || node.op == Op::batch_norm_grad_input ||
         is_plain_recurrence(node) || is_plain_attention(node);
}

std::optional<Claim> claim(ProgramBuilder& builder, const Node& node) {
  if (class_of(node.op) == OpClass::product || is_pool(node.op)) return claim_window(builder, node);
  switch (node.op) {
    // Copying whole rows is faster here than working out an index for each value.
    case Op::pad:
      return alone(builder, node, lower_pad);
    case Op::concatenate:
      return alone(builder, node, lower_concatenate);
    case Op::take:
    case Op::take_batch:
      return alone(builder, node, lower_take);
    case Op::take_grad:
      return alone(builder, node, lower_take_grad);
    case Op::moments:
      return alone(builder, node, lower_moments);
    case Op::batch_norm:
      return with_epilogue(builder, node, lower_batch_norm);
    case Op::batch_norm_grad_scale:
      return alone(builder, node, lower_batch_norm_grad_scale);
    case Op::batch_norm_grad_input:
      return with_epilogue(builder, node, lower_batch_norm_grad_input);
    case Op::recurrence:
    case Op::recurrence_grad:
      return alone(builder, node, lower_recurrence);
    case Op::attention:
    case Op::attention_grad:
      return alone(builder, node, lower_attention);
    case Op::optimizer_update:
      return alone(builder, node, lower_optimizer_update);
    case Op::begin_all_reduce:
    case Op::end_all_reduce:
      return alone(builder, node, lower_all_reduce);
    case Op::custom_kernel:
      fail_without_source(node, "the CPU");
    default:
      return std::nullopt;
  }
}

}  // namespace oribi::cpu
