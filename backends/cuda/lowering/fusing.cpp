// What the lowerings share: questions about the graph, and the kernels that only finish or convert values.
#include <algorithm>

#include "lowering/lowering.hpp"

namespace oribi::cuda {

OpArguments arguments_of(const Node& node) {
  return {{node.inputs.begin(), node.inputs.end()}, {node.outputs.begin(), node.outputs.end()}, node.attributes};
}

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

FusedTail tail_after(ProgramBuilder& builder, const Fusion& fusion) {
  const Node* next = builder.sole_reader(fusion.epilogue.output);
  if (is_op(next, Op::max_pool_grad) && halves_images(*next)) return with_unpool(builder, fusion);
  return {{fusion.epilogue}, fusion.place};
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

Operand fold_scratch(ProgramBuilder& builder, std::int64_t outer, std::int64_t length, std::int64_t inner) {
  const std::int64_t bytes = fold_scratch_bytes(outer, length, inner);
  return bytes == 0 ? Operand() : builder.scratch(Type::uint8, bytes);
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
