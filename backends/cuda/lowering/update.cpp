#include <algorithm>

#include "lowering/lowering.hpp"

namespace oribi::cuda {
namespace {

std::vector<WeightUpdate> weights_of(const Node& node) {
  constexpr std::int64_t first_gradient = 2;
  const int slots = node.attributes.as<Update>().slot_count();
  const BufferView* state = node.outputs.begin();
  std::vector<WeightUpdate> weights;
  for (std::int64_t i = first_gradient; i < node.inputs.count; ++i) {
    WeightUpdate& entry = weights.emplace_back(WeightUpdate{*state++, {}, {node.inputs[i]}});
    for (int slot = 0; slot < slots; ++slot) entry.slots[slot] = *state++;
  }
  return weights;
}

/// Emits the products that have waited for this node. Those that can update their weights take them out of the list.
void emit_waiting_products(Lowering& lowering, const Node& node, const UpdateArguments& common,
                           std::vector<WeightUpdate>& weights) {
  const auto buffer_of = [](const WeightUpdate& entry) { return entry.gradient.values.buffer; };
  for (const BufferView& gradient : node.inputs) {
    const auto found = lowering.waiting.extract(gradient.buffer);
    if (found.empty()) continue;
    auto& [source, product, bias_gradient] = found.mapped();
    const std::int32_t bias_buffer = bias_gradient.buffer;
    UpdateArguments own = common;
    for (const std::int32_t buffer : {gradient.buffer, bias_buffer}) {
      if (const auto entry = std::ranges::find(weights, buffer, buffer_of); entry != weights.end())
        own.weights.push_back({entry->weight, entry->slots, {}});
    }
    if (!can_update_weights(product, own)) {
      emit_weight_gradients(lowering, *source, product, bias_gradient);
      continue;
    }
    product.update = own;
    emit_product(lowering, name_of(source->op) + "+update " + source->scope, product);
    std::erase_if(weights, [&](const WeightUpdate& entry) {
      return buffer_of(entry) == gradient.buffer || buffer_of(entry) == bias_buffer;
    });
  }
}

}  // namespace

// A kernel for each layer, or in a deep net for a few: it can start as soon as that layer's gradients are done, beside
// the rest of the backward pass.
void lower_update(Lowering& lowering, const Node& node) {
  const UpdateArguments common{node.attributes.as<Update>(), node.inputs[0], node.inputs[1], {}};
  std::vector<WeightUpdate> weights = weights_of(node);
  emit_waiting_products(lowering, node, common, weights);
  const std::size_t fewest = weights.size() / 16;
  const auto layer_of = [&](const WeightUpdate& entry) -> std::string {
    const std::vector<const Node*>& writers = lowering.builder.writers(entry.gradient.values);
    return writers.empty() || !lowering.builder.is_internal(entry.gradient.values) ? "" : writers.front()->scope;
  };
  for (auto next = weights.begin(); next != weights.end();) {
    const std::string layer = layer_of(*next);
    UpdateArguments arguments = common;
    const auto belongs = [&] {
      const std::size_t count = arguments.weights.size();
      return count == 0 || (count < UpdateArguments::most_weights && next->weight.type == next[-1].weight.type &&
                            (count < fewest || layer_of(*next) == layer_of(next[-1])));
    };
    for (; next != weights.end() && belongs(); ++next) {
      PartialSums& gradient = arguments.weights.emplace_back(*next).gradient;
      if (const auto parts = lowering.deferred.find(gradient.values.buffer); parts != lowering.deferred.end())
        gradient = parts->second;
    }
    Kernel kernel{"update" + (layer.empty() ? "" : " " + layer), {}, {}, [arguments](const Launch& launch) {
                    launch_update(arguments, launch);
                  }};
    arguments.add_operands_to(kernel);
    lowering.emit(std::move(kernel));
  }
}

}  // namespace oribi::cuda
