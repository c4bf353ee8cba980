// What the lowerings share: questions about the graph, and the kernels that only finish or convert values.
#include <algorithm>

#include "lowering/lowering.hpp"

namespace oribi::cuda {

bool same_values(const Operand& a, const Operand& b) {
  return a.buffer == b.buffer && a.offset == b.offset && a.size() == b.size();
}

const Node* writer_of(const ProgramBuilder& builder, const Operand& value) {
  if (!builder.is_internal(value)) return nullptr;
  for (const Node& node : builder.nodes()) {
    if (std::ranges::any_of(node.outputs, [&](const Operand& output) { return same_values(output, value); }))
      return &node;
  }
  return nullptr;
}

bool halves_images(const Node& node) {
  const bool is_forward = is_op(&node, op_max_pool);
  const Operand& images = is_forward ? node.inputs[0] : node.outputs[0];
  const Operand& pooled = is_forward ? node.outputs[0] : node.inputs[0];
  const auto window = node.attributes.as<Window>();
  return window.height == 2 && window.width == 2 && window.stride_h == 2 && window.stride_w == 2 &&
         pooled.dims[1] == images.dims[1] / 2 && pooled.dims[2] == images.dims[2] / 2;
}

const Node* fusable_pool(const ProgramBuilder& builder, const Node& first, const Fusion& bias) {
  const Epilogue& stages = bias.epilogue;
  const Node* pool = builder.sole_reader(stages.output);
  if (!is_op(pool, op_max_pool) || stages.relu || stages.dropout_key.buffer >= 0 || stages.gate.buffer >= 0)
    return nullptr;
  const Node* after = builder.sole_reader(pool->outputs[0]);
  const bool has_two_biases = stages.bias.buffer >= 0 && is_op(after, op_binary) && is_stage(*after);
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

FusedTail with_unpool(ProgramBuilder& builder, const Fusion& fusion) {
  FusedTail fused{{fusion.epilogue}, fusion.place};
  const Node* next = builder.sole_reader(fusion.epilogue.output);
  if (!is_op(next, op_max_pool_grad) || next->inputs[0].buffer != fusion.epilogue.output.buffer) return fused;
  if (halves_images(*next) && is_indexable(next->outputs[0]) && builder.can_move(*next, *fusion.place)) {
    builder.claim(*next);
    fused.tail.unpool = {next->inputs[1], next->outputs[0]};
  }
  return fused;
}

void emit_finish(ProgramBuilder& builder, const Node& place, const std::string& name, const Parts& parts,
                 const Tail& tail) {
  builder.emit(place,
               {name + tail.suffix(), tail.reads_with({parts.values}), {tail.output()}, [=](const Launch& launch) {
                  launch_finish(parts.values, parts.count, parts.stride, tail, launch);
                }});
}

Operand scratch_like(ProgramBuilder& builder, Operand model) {
  model.buffer = builder.scratch(model.type, model.size()).buffer;
  model.offset = 0;
  return model;
}

Operand with_type(Lowering& lowering, const Node& place, const Operand& value, Type type) {
  if (value.type == type) return value;
  Operand copy = value;
  copy.type = type;
  copy.offset = 0;
  // A temporary never changes, so its copy serves the backward pass too.
  const auto key = std::tuple(value.buffer, value.offset, value.size());
  if (const auto found = lowering.converted.find(key); found != lowering.converted.end()) {
    copy.buffer = found->second;
    return copy;
  }
  copy = scratch_like(lowering.builder, copy);
  emit_finish(lowering.builder, place, "convert", {value}, Tail::plain(copy));
  if (lowering.builder.is_internal(value)) lowering.converted[key] = copy.buffer;
  return copy;
}

}  // namespace oribi::cuda
