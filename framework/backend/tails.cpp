#include "oribi/backend/tails.hpp"

#include <limits>

namespace oribi::backend {

FusedTail with_unpool(ProgramBuilder& builder, const Fusion& fusion) {
  FusedTail fused{{fusion.epilogue}, fusion.place};
  const Node* next = builder.sole_reader(fusion.epilogue.output);
  if (!is_op(next, op_max_pool_grad) || next->inputs[0].buffer != fusion.epilogue.output.buffer) return fused;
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

}  // namespace oribi::backend
