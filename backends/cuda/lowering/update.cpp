#include <algorithm>

#include "lowering/lowering.hpp"

namespace oribi::cuda {
namespace {

std::vector<WeightUpdate> weights_of(const Node& node) {
  constexpr std::int64_t first_gradient = 2;
  const int slots = node.attributes.as<Update>().slot_count();
  const Operand* state = node.outputs.begin();
  std::vector<WeightUpdate> weights;
  for (std::int64_t i = first_gradient; i < node.inputs.count; ++i) {
    WeightUpdate& entry = weights.emplace_back(WeightUpdate{*state++, {}, {node.inputs[i]}});
    for (int slot = 0; slot < slots; ++slot) entry.slots[slot] = *state++;
  }
  return weights;
}

/// By buffer: the layer whose pass made that temporary.
std::map<std::int32_t, std::string> layers_by_temporary(const ProgramBuilder& builder) {
  std::map<std::int32_t, std::string> layers;
  for (const Node& node : builder.nodes()) {
    for (const Operand& output : node.outputs) {
      if (builder.is_internal(output)) layers.try_emplace(output.buffer, node.scope);
    }
  }
  return layers;
}

/// Emits the products that have waited for this node. Those that can update their weights take them out of the list.
void emit_waiting_products(Lowering& lowering, const Node& node, const UpdateArguments& common,
                           std::vector<WeightUpdate>& weights) {
  const auto buffer_of = [](const WeightUpdate& entry) { return entry.gradient.values.buffer; };
  for (const Operand& gradient : node.inputs) {
    const auto found = lowering.waiting.extract(gradient.buffer);
    if (found.empty()) continue;
    auto& [source, product, bias_gradient] = found.mapped();
    const std::int32_t bias_buffer = bias_gradient.buffer;
    UpdateArguments own = common;
    for (const std::int32_t buffer : {gradient.buffer, bias_buffer}) {
      if (const auto entry = std::ranges::find(weights, buffer, buffer_of); entry != weights.end())
        own.weights.push_back({entry->weight, entry->slots, {}});
    }
    // A factor that is itself a weight would change under its hands.
    const bool has_own_factors = std::ranges::none_of(source->inputs, [&](const Operand& factor) {
      return std::ranges::find(node.outputs, factor.buffer, &Operand::buffer) != node.outputs.end();
    });
    if (!has_own_factors || !can_update_weights(product, own)) {
      emit_weight_gradients(lowering, *source, product, bias_gradient);
      continue;
    }
    product.update = own;
    emit_product(lowering, *source, node, name_of(source->op) + "+update " + source->scope, product);
    std::erase_if(weights, [&](const WeightUpdate& entry) {
      return buffer_of(entry) == gradient.buffer || buffer_of(entry) == bias_buffer;
    });
  }
}

}  // namespace

// A kernel for each layer: it can start as soon as that layer's gradients are done, beside the rest of the backward
// pass.
void lower_update(Lowering& lowering, const Node& node) {
  const UpdateArguments common{node.attributes.as<Update>(), node.inputs[0], node.inputs[1], {}};
  std::vector<WeightUpdate> weights = weights_of(node);
  emit_waiting_products(lowering, node, common, weights);
  auto layers = layers_by_temporary(lowering.builder);
  const auto layer_of = [&](const WeightUpdate& entry) { return layers[entry.gradient.values.buffer]; };
  for (auto next = weights.begin(); next != weights.end();) {
    const std::string layer = layer_of(*next);
    UpdateArguments arguments = common;
    for (;
         next != weights.end() && layer_of(*next) == layer && arguments.weights.size() < UpdateArguments::most_weights;
         ++next) {
      Parts& gradient = arguments.weights.emplace_back(*next).gradient;
      if (const auto parts = lowering.deferred.find(gradient.values.buffer); parts != lowering.deferred.end())
        gradient = parts->second;
    }
    Kernel kernel{"update" + (layer.empty() ? "" : " " + layer), {}, {}, [arguments](const Launch& launch) {
                    launch_update(arguments, launch);
                  }};
    arguments.add_operands_to(kernel);
    lowering.builder.emit(node, std::move(kernel));
  }
}

}  // namespace oribi::cuda
