#include "oribi/backend/tails.hpp"

#include <limits>

namespace oribi::backend {

FusedTail with_unpool(ProgramBuilder& builder, const Fusion& fusion) {
  FusedTail fused{{fusion.epilogue}, fusion.place};
  const Node* next = builder.sole_reader(fusion.epilogue.output);
  if (!is_op(next, Op::max_pool_grad) || next->inputs[0].buffer != fusion.epilogue.output.buffer) return fused;
  const auto window = next->attributes.as<Window>();
  const Operand& winner = next->inputs[1];
  const Operand& dx = next->outputs[0];
  const bool tiles = window.height == window.stride_h && window.width == window.stride_w && window.pad_top == 0 &&
                     window.pad_left == 0;
  if (tiles && winner.type == Type::uint8 && dx.size() <= std::numeric_limits<std::int32_t>::max() &&
      builder.can_move(*next, *fusion.place)) {
    builder.claim(*next);
    fused.tail.unpool = {winner, dx, window};
  }
  return fused;
}

bool halves_images(const Node& node) {
  const bool is_forward = is_op(&node, Op::max_pool);
  const Operand& images = is_forward ? node.inputs[0] : node.outputs[0];
  const Operand& pooled = is_forward ? node.outputs[0] : node.inputs[0];
  const auto window = node.attributes.as<Window>();
  return window.height == 2 && window.width == 2 && window.stride_h == 2 && window.stride_w == 2 &&
         pooled.dims[1] == images.dims[1] / 2 && pooled.dims[2] == images.dims[2] / 2;
}

const Node* fusable_pool(const ProgramBuilder& builder, const Node& first, const Fusion& bias) {
  const Epilogue& stages = bias.epilogue;
  const Node* pool = builder.sole_reader(stages.output);
  if (!is_op(pool, Op::max_pool) || stages.relu || stages.dropout_key.buffer >= 0 || stages.gate.buffer >= 0)
    return nullptr;
  const Node* after = builder.sole_reader(pool->outputs[0]);
  const bool has_two_biases = stages.bias.buffer >= 0 && is_op(after, Op::binary) && is_stage(*after);
  if (has_two_biases || !halves_images(*pool) || pool->inputs[0].dims != first.outputs[0].dims) return nullptr;

  constexpr std::size_t longest_chain = 7;  // The first node, its bias, the pool and four stages.
  std::vector<const Node*> chain{&first, bias.place, pool};
  while (chain.size() < longest_chain) {
    const Node* next = builder.sole_reader(chain.back()->outputs[0]);
    if (next == nullptr) break;
    chain.push_back(next);
  }
  const bool can_wait =
      builder.can_move(first, *chain.back(), chain) && builder.can_move(*bias.place, *chain.back(), chain);
  return can_wait ? pool : nullptr;
}

}  // namespace oribi::backend
