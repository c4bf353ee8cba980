#include "oribi/backend/patterns.hpp"

#include <algorithm>

#include "oribi/backend/ops.hpp"

namespace oribi::backend {
namespace {

enum class Stage : std::uint8_t { none, bias, relu, dropout, gate };

/// Which stage `node` is, when applied to its first input, whose last axis has `channels` entries.
Stage stage_of(const Node& node, std::int64_t channels) {
  if (is_op(&node, Op::binary) && node.attributes.as<Binary>() == Binary::add) {
    const Operand& x = node.inputs[0];
    const Operand& bias = node.inputs[1];
    const bool is_float = x.type == Type::float32 || x.type == Type::float64 || x.type == Type::bfloat16;
    const bool is_bias = bias.rank == 1 && bias.size() == channels && x.rank > 1 && x.last_dim() == channels;
    return is_float && is_bias ? Stage::bias : Stage::none;
  }
  if (is_op(&node, Op::unary) && node.attributes.as<Unary>() == Unary::relu) return Stage::relu;
  if (is_op(&node, Op::dropout)) return Stage::dropout;
  return is_op(&node, Op::relu_grad) ? Stage::gate : Stage::none;
}

void add_stage(Epilogue& epilogue, Stage stage, const Node& node) {
  if (stage == Stage::bias) epilogue.bias = node.inputs[1];
  if (stage == Stage::relu) epilogue.relu = true;
  if (stage == Stage::dropout) {
    epilogue.dropout_key = node.inputs[1];
    epilogue.dropout_rate = node.attributes.as<double>();
  }
  if (stage == Stage::gate) {
    epilogue.gate = node.inputs[1];
    epilogue.gate_scale = node.attributes.as<double>();
  }
  epilogue.output = node.outputs[0];
}

Fusion extend_chain(ProgramBuilder& builder, const Node& first, Epilogue epilogue, Stage reached) {
  std::vector<const Node*> group{&first};
  while (const Node* next = builder.sole_reader(epilogue.output)) {
    const Stage stage = stage_of(*next, first.outputs[0].last_dim());
    if (stage <= reached || next->inputs[0].buffer != epilogue.output.buffer) break;
    const auto can_wait = [&](const Node* member) { return builder.can_move(*member, *next, group); };
    if (!std::ranges::all_of(group, can_wait)) break;
    builder.claim(*next);
    add_stage(epilogue, stage, *next);
    group.push_back(next);
    reached = stage;
  }
  return {epilogue, group.back()};
}

}  // namespace

std::string Epilogue::suffix() const {
  return std::string(bias.buffer >= 0 ? "+bias" : "") + (relu ? "+relu" : "") +
         (dropout_key.buffer >= 0 ? "+dropout" : "") + (gate.buffer >= 0 ? "+relu_grad" : "");
}

std::vector<Operand> Epilogue::reads_with(std::vector<Operand> inputs) const {
  inputs.insert(inputs.end(), {bias, dropout_key, gate});
  return inputs;
}

Fusion fuse_epilogue(ProgramBuilder& builder, const Node& node) {
  Epilogue epilogue;
  epilogue.output = node.outputs[0];
  return extend_chain(builder, node, epilogue, Stage::none);
}

bool is_stage(const Node& node) {
  return node.outputs.count > 0 && stage_of(node, node.outputs[0].last_dim()) != Stage::none;
}

bool adds_arrays(const Node& node) {
  if (!is_op(&node, Op::binary) || node.attributes.as<Binary>() != Binary::add) return false;
  const Operand& sum = node.outputs[0];
  return (sum.type == Type::float32 || sum.type == Type::bfloat16) && sum.rank > 1 &&
         std::ranges::all_of(node.inputs,
                             [&](const Operand& term) { return term.rank == sum.rank && term.size() == sum.size(); });
}

std::optional<Fusion> fuse_stages(ProgramBuilder& builder, const Node& node) {
  const Stage stage = stage_of(node, node.outputs[0].last_dim());
  if (stage == Stage::none) return std::nullopt;
  Epilogue epilogue;
  add_stage(epilogue, stage, node);
  return extend_chain(builder, node, epilogue, stage);
}

const Node* find_bias_gradient(const ProgramBuilder& builder, const Operand& dy, const Node& place) {
  for (const Node* reader : builder.readers(dy)) {
    if (!is_op(reader, Op::reduce) || builder.is_claimed(*reader)) continue;
    const Operand& x = reader->inputs[0];
    const bool sums_rows = reader->attributes.as<Reduce>() == Reduce::sum && x.dims[0] == 1 &&
                           x.dims[2] == dy.last_dim() && x.size() == dy.size() && x.offset == dy.offset;
    if (sums_rows && builder.can_move(*reader, place)) return reader;
  }
  return nullptr;
}

}  // namespace oribi::backend
