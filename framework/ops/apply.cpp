#include "apply.hpp"

#include <algorithm>
#include <stdexcept>

#include "eager.hpp"
#include "gradients.hpp"
#include "tracer.hpp"

namespace oribi::detail {
namespace {

/// State cannot move, so it decides; else the trace does; else the first input that is on a GPU.
Device device_for(const OpCall& call, const Tracer* tracer) {
  if (tracer != nullptr) return tracer->device();
  if (!call.state.empty()) return call.state.front().device();
  const auto on_gpu = std::ranges::find_if(call.inputs, [](const Tensor& input) { return !input.device().is_cpu(); });
  return on_gpu == call.inputs.end() ? call.device.value_or(Device()) : on_gpu->device();
}

void check_state(const OpCall& call, const Device& device, const Tracer* tracer) {
  for (const Tensor& state : call.state) {
    check_writable(info_of(call.op).name, state);
    if (state.device() != device) {
      fail(name_of(call.op), ": cannot update a tensor on ", state.device().name(), " from ", device.name());
    }
    // Made once, it would carry its value from replay to replay, which the same code run eagerly does not.
    if (tracer != nullptr && state.impl()->storage->trace == tracer->id()) {
      fail(name_of(call.op), ": a trace can only update tensors that were made before it");
    }
  }
}

bool is_empty(const Tensor& tensor) { return tensor.size() == 0; }

/// A preprocessed batch with noise added, or joined to another, is still preprocessed.
void pass_on_provenance(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs) {
  for (const Tensor& input : inputs) {
    const std::shared_ptr<const Provenance>& known = input.impl()->provenance;
    if (!known || (known->has_names && !known->without_names)) continue;
    for (const Tensor& output : outputs) output.impl()->provenance = known->has_names ? known->without_names : known;
    return;
  }
}

}  // namespace

std::vector<Tensor> apply_all(OpCall call) {
  Tracer* tracer = Tracer::current();
  const Device device = device_for(call, tracer);
  check_state(call, device, tracer);
  for (Tensor& input : call.inputs) {
    if (input.dtype() == DType::string)
      fail(name_of(call.op), " needs numbers, but got strings; TextVectorization converts them");
    input = input.to(device);
  }

  const GradientRule rule = call.gradient != nullptr ? call.gradient : gradient_rule(call.op, call.attributes);
  if (call.decomposition != nullptr && rule == nullptr && is_taped(call.inputs))
    return call.decomposition(call.inputs, call.attributes);

  // Backends never see an empty operand. What is computed from one is a sum of nothing.
  const bool is_trivial =
      std::ranges::any_of(call.inputs, is_empty) ||
      std::ranges::any_of(call.outputs, [](const TensorSpec& spec) { return spec.shape.size() == 0; });
  std::vector<Tensor> outputs;
  outputs.reserve(call.outputs.size() + call.state.size());
  for (const auto& [shape, dtype] : call.outputs) {
    if (is_trivial) {
      outputs.push_back(zeros(shape, dtype, device));
    } else {
      outputs.push_back(tracer != nullptr ? tracer->add_temporary(shape, dtype) : empty(shape, dtype, device));
    }
  }
  if (!is_trivial) {
    if (call.attributes.type != info_of(call.op).attribute) {
      throw std::logic_error(name_of(call.op) + " was given an attribute of another type");
    }
    outputs.insert(outputs.end(), call.state.begin(), call.state.end());
    TracedNode node{call.op, "", {}, {}, call.attributes, call.decomposition};
    tracer != nullptr ? tracer->add_node(std::move(node), call.inputs, outputs)
                      : run_eagerly(std::move(node), call.inputs, outputs);
    for (const Tensor& state : call.state) ++state.impl()->storage->version;
    outputs.resize(call.outputs.size());
  }
  if (tracer == nullptr) pass_on_provenance(call.inputs, outputs);
  if (rule != nullptr && is_taped(call.inputs)) {
    record_gradient(std::move(call.inputs), outputs,
                    [rule, op = call.op, kept = call.attributes](const Backward& b) { return rule(b, op, kept); });
  }
  return outputs;
}

}  // namespace oribi::detail
