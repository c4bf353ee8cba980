#include <algorithm>

#include "lowering/lowering.hpp"

namespace oribi::cuda {
namespace {

void emit_update(ProgramBuilder& builder, const Node& node, const std::string& layer,
                 const UpdateArguments& arguments) {
  Kernel kernel{"update" + (layer.empty() ? "" : " " + layer),
                {arguments.step, arguments.rate},
                {},
                [arguments](const Launch& launch) { launch_update(arguments, launch); }};
  for (const WeightUpdate& entry : arguments.weights) {
    kernel.reads.push_back(entry.gradient.values);
    kernel.writes.insert(kernel.writes.end(), {entry.weight, entry.slots[0], entry.slots[1], entry.slots[2]});
  }
  builder.emit(node, std::move(kernel));
}

/// The layer whose backward pass made this gradient.
std::string source_of(const Lowering& lowering, const Operand& gradient) {
  for (const Node& node : lowering.builder.nodes()) {
    if (std::ranges::find(node.outputs, gradient.buffer, &Operand::buffer) != node.outputs.end()) return node.scope;
  }
  return "";
}

}  // namespace

// A kernel for each layer: it can start as soon as that layer's gradients are done, beside the rest of the backward
// pass.
void lower_update(Lowering& lowering, const Node& node) {
  constexpr std::int64_t first_gradient = 2;
  UpdateArguments arguments{node.attributes.as<Update>(), node.inputs[0], node.inputs[1], {}};
  const Operand* state = node.outputs.begin();
  std::string layer;
  for (std::int64_t i = first_gradient; i < node.inputs.count; ++i) {
    const Operand& gradient = node.inputs[i];
    const std::string source = source_of(lowering, gradient);
    if (!arguments.weights.empty() && (source != layer || arguments.weights.size() == UpdateArguments::most_weights)) {
      emit_update(lowering.builder, node, layer, arguments);
      arguments.weights.clear();
    }
    layer = source;
    const auto deferred = lowering.deferred.find(gradient.buffer);
    WeightUpdate entry{*state++, {}, deferred == lowering.deferred.end() ? Parts{gradient} : deferred->second};
    for (int slot = 0; slot < arguments.update.slot_count(); ++slot) entry.slots[slot] = *state++;
    arguments.weights.push_back(entry);
  }
  emit_update(lowering.builder, node, layer, arguments);
}

}  // namespace oribi::cuda
