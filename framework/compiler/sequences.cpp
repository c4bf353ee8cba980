#include "oribi/backend/sequences.hpp"

#include <algorithm>

namespace oribi::backend {
namespace {

struct OperandReader {
  const BufferView* next;

  BufferView operator()(bool is_there = true) { return is_there ? *next++ : BufferView(); }
};

}  // namespace

RecurrenceOperands::RecurrenceOperands(const Node& node)
    : form(node.attributes.as<Recurrence>()),
      samples(node.inputs[0].dims[0]),
      steps(node.inputs[0].dims[1]),
      units(node.inputs[1].dims[0]) {
  OperandReader input{node.inputs.items};
  OperandReader output{node.outputs.items};
  const bool is_forward = node.op == Op::recurrence;
  const bool has_c = form.cell == Cell::lstm;
  const bool resets_after = form.cell == Cell::gru_reset_after;
  (is_forward ? x : saved) = input();
  kernel = input();
  first_h = input();
  first_c = input(has_c);
  bias = input(resets_after);
  mask = input(form.has_mask != 0);
  dropout = input(form.has_dropout != 0);
  if (is_forward) {
    y = output();
    last_h = output();
    last_c = output(has_c);
    saved = output(form.has_saved != 0);
    return;
  }
  y = input();
  dlast_h = input();
  dlast_c = input(has_c);
  dy = input(form.has_dy != 0);
  dx = output();
  dfirst_h = output();
  dfirst_c = output(has_c);
  dthird = output(resets_after);
}

bool is_plain_recurrence(const Node& node) {
  if (node.op != Op::recurrence && node.op != Op::recurrence_grad) return false;
  const auto form = node.attributes.as<Recurrence>();
  return node.inputs[0].type == Type::float32 &&
         std::max(form.activation, form.gate_activation) <= CellActivation::keras2_hard_sigmoid;
}

AttentionOperands::AttentionOperands(const Node& node)
    : form(node.attributes.as<Attention>()),
      samples(node.inputs[0].dims[0]),
      queries(node.inputs[0].dims[1]),
      heads(node.inputs[0].dims[2]),
      width(node.inputs[0].dims[3]),
      keys(node.inputs[1].dims[1]),
      groups(node.inputs[1].dims[2]),
      value_width(node.inputs[2].dims[3]),
      flops(
          (form.causal != 0 ? 1 : 2) * static_cast<double>(samples * queries * heads) *
          static_cast<double>(keys * (node.op == Op::attention ? width + value_width : 3 * width + 2 * value_width))) {
  OperandReader input{node.inputs.items};
  OperandReader output{node.outputs.items};
  const bool is_forward = node.op == Op::attention;
  q = input();
  k = input();
  v = input();
  mask = input(form.has_mask != 0);
  key = input(form.dropout != 0);
  y = is_forward ? output() : input();
  logsumexp = is_forward ? output() : input();
  if (is_forward) return;
  dy = input();
  dq = output();
  dk = output();
  dv = output();
}

std::int64_t AttentionOperands::mask_step(int axis) const {
  if (mask.dims[axis] <= 1) return 0;
  std::int64_t step = 1;
  for (int later = axis + 1; later < mask.rank; ++later) step *= mask.dims[later];
  return step;
}

bool is_plain_attention(const Node& node) {
  return (node.op == Op::attention || node.op == Op::attention_grad) && node.inputs[0].type != Type::float64;
}

}  // namespace oribi::backend
