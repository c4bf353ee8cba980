// Which recurrences multiply with kernels/recurrence.cuh, and how their blocks share the work.
#include <algorithm>

#include "kernels/sequence_forms.hpp"
#include "lowering/fusions.hpp"

namespace oribi::cuda {
namespace {

/// A lane's registers for weights. The rest is for the units of samples that it takes between products.
constexpr int weight_registers = 160;
constexpr int most_rounds = 2;

/// With the fewest blocks whose registers hold all weights, or else with the most.
std::optional<RecurrentForm> recurrent_form(const RecurrenceOperands& op, Precision precision, const Hardware& card) {
  constexpr std::int64_t most_units = 2048;
  if (precision == Precision::fp32 || !card.has_tensor_cores() || op.units > most_units) return std::nullopt;
  // Without gates, rounding adds up over the steps: in bf16, to 1% of a gradient after five.
  const bool is_bf16 = precision == Precision::bf16 && op.form.gates() > 1;
  RecurrentForm form{is_bf16 ? 2 : 4, as_int(op.units), as_int(op.form.gates()), as_int(op.lefts())};
  std::int64_t clusters = 0;
  for (int blocks = 1; blocks < std::ssize(card.clusters) && card.clusters.at(blocks) > 0; blocks *= 2) {
    clusters = card.clusters.at(blocks);
    form.blocks = blocks;
    form.own = as_int(rounded_up(ceil_div(op.units, form.blocks), 16));
    form.held = std::min(form.steps(), weight_registers / 4 / form.tiles());
    if (form.held == form.steps()) break;
  }
  const int most_samples = std::min(16, most_rounds * PrintedKernel::lanes / form.own);
  form.together = as_int(std::min<std::int64_t>(ceil_div(op.samples, clusters), most_samples));
  while (form.together > 1 && form.shared_bytes() > card.shared_bytes) --form.together;
  if (form.together == 0 || form.held == 0 || form.shared_bytes() > card.shared_bytes) return std::nullopt;
  form.together = as_int(ceil_div(op.samples, ceil_div(op.samples, form.together)));
  return form;
}

}  // namespace

bool has_recurrent_product(const Node& node, Precision precision, const Hardware& card) {
  return is_plain_recurrence(node) && recurrent_form(RecurrenceOperands(node), precision, card).has_value();
}

void lower_recurrence(Lowering& lowering, const Node& node) {
  const std::optional<RecurrentForm> form =
      recurrent_form(RecurrenceOperands(node), lowering.builder.options().precision, hardware());
  if (!form) return lowering.emit_sequence_op(node);
  const std::string type = instance_of("RecurrentProduct", {form->value_bytes, form->units, form->gates, form->lefts,
                                                            form->blocks, form->own, form->together, form->held});
  lowering.emit_sequence_op(node,
                            RecurrentProduct{type, form->blocks, form->own, form->together, form->shared_bytes()});
}

}  // namespace oribi::cuda
