#include "symbolic.hpp"

#include <atomic>
#include <utility>

#include "calls.hpp"
#include "file_limits.hpp"
#include "layer_registry.hpp"
#include "layer_state.hpp"
#include "oribi/detail/text.hpp"
#include "settings_state.hpp"
#include "shape_inference.hpp"
#include "text_inputs.hpp"

namespace oribi {
namespace {

using detail::fail;
using detail::SymbolicNode;
using detail::SymbolicValue;

std::atomic<std::uint64_t> symbolic_nodes_made{0};

class InputLayer final : public Layer {
 public:
  using Layer::Layer;
  std::string type() const override { return "InputLayer"; }
  bool traceable() const override { return true; }

 protected:
  Tensor call(const Tensor& x, bool /*training*/) override { return x; }
};

const SymbolicValue& only_value(const Symbolic& x) {
  if (x.size() != 1) fail("this Symbolic stands for ", x.size(), " tensors where one is needed; pick it with [index]");
  return x.values().front();
}

Symbolic all_outputs(const std::shared_ptr<SymbolicNode>& node) {
  std::vector<Symbolic> outputs;
  outputs.reserve(node->outputs.size());
  for (std::size_t i = 0; i < node->outputs.size(); ++i) outputs.emplace_back(SymbolicValue{node, i});
  return outputs;
}

Symbolic record_call(const std::shared_ptr<SymbolicNode>& node) {
  for (auto* place : {&detail::LayerAccess::node(*node->layer), &node->layer->state().first_node}) {
    if (place->expired()) *place = node;
  }
  return all_outputs(node);
}

}  // namespace

SymbolicNode::SymbolicNode(AnyLayer called, std::vector<SymbolicValue> arguments, CallForm how,
                           std::vector<TensorSpec> results)
    : layer(std::move(called)),
      inputs(std::move(arguments)),
      form(std::move(how)),
      outputs(std::move(results)),
      number(++symbolic_nodes_made) {}

// Unwinds a long chain in a loop, where plain destructors would overflow the stack.
SymbolicNode::~SymbolicNode() {
  while (!inputs.empty()) {
    const std::shared_ptr<SymbolicNode> earlier = std::move(inputs.back().node);
    inputs.pop_back();
    if (earlier.use_count() != 1) continue;
    inputs.insert(inputs.end(), earlier->inputs.begin(), earlier->inputs.end());
    earlier->inputs.clear();
  }
}

Symbolic::Symbolic(const std::vector<Symbolic>& parts) {
  for (const Symbolic& part : parts) {
    if (part.size() == 0) fail("entry ", &part - parts.data(), " of this list is an empty Symbolic");
    values_.insert(values_.end(), part.values_.begin(), part.values_.end());
  }
}

Symbolic Symbolic::operator[](std::size_t index) const {
  if (index >= size()) fail("this Symbolic stands for ", size(), " tensors, so it has no number ", index);
  return Symbolic(values_[index]);
}

Shape Symbolic::shape() const {
  const auto& [node, index] = only_value(*this);
  return node->outputs[index].shape.insert(0, any_size);
}

DType Symbolic::dtype() const {
  const auto& [node, index] = only_value(*this);
  return node->outputs[index].dtype;
}

std::string Symbolic::name() const { return only_value(*this).node->layer->name(); }

Symbolic Input(const Shape& shape, const InputOptions& options) {
  const InputLayer layer({.input_shape = shape, .name = options.name});
  const DType dtype = options.dtype && !is_floating(*options.dtype) ? *options.dtype : detail::floatx();
  detail::check_sample_from_file(shape);
  return record_call(std::make_shared<SymbolicNode>(layer, std::vector<SymbolicValue>(), detail::CallForm(),
                                                    std::vector<detail::TensorSpec>{{shape, dtype}}));
}

std::vector<detail::TensorSpec> detail::sample_specs(const Symbolic& x) {
  return mapped(x.values(), [](const SymbolicValue& value) { return value.node->outputs[value.index]; });
}

Symbolic detail::connect(const AnyLayer& layer, const Symbolic& x, const CallOptions& options, const Device& device) {
  if (x.size() == 0) fail(layer->name(), " was called on an empty Symbolic; start from Input({...})");
  CallForm form{.training = options.training, .constants = options.constants};
  std::vector<Symbolic> parts(1, x);
  try {
    for (const auto& constant : options.constants) check_argument(*layer, constant.first, false);
    for (const auto& [name, tensors] : options.arguments) {
      check_argument(*layer, name, true);
      if (tensors.size() == 0) fail("the argument '", name, "' is an empty Symbolic");
      form.keywords.insert(form.keywords.end(), tensors.size(), name);
      parts.push_back(tensors);
    }
  } catch (const Error&) {
    rethrow_with_context(layer->name());
  }
  const Symbolic all(parts);
  check_text_inputs(*layer, sample_specs(all));
  return record_call(std::make_shared<SymbolicNode>(layer, all.values(), form,
                                                    infer_outputs(*layer, sample_specs(all), device, form)));
}

AnyLayer::AnyLayer(const Symbolic& input) {
  const std::shared_ptr<SymbolicNode>& node = only_value(input).node;
  if (!node->is_input()) fail("the output of ", input.name(), " is not a layer; make a Model of it");
  layer_ = std::shared_ptr<Layer>(node, &*node->layer);  // Keeps the node, which `output` gives back.
}

Symbolic AnyLayer::operator()(const Symbolic& x, const CallOptions& options) const {
  // A layer that puts a model together in its `build` is not calling that model's layers.
  const detail::InsideLayer outside_any_layer(nullptr);
  std::optional<Device> device;
  for (const SymbolicValue& value : x.values()) {
    if (!device) device = value.node->layer->state().device;
  }
  return detail::connect(*this, x, options, device ? *device : default_device());
}

Symbolic Layer::operator()(const Symbolic& x, const CallOptions& options) const {
  const AnyLayer copy = detail::copy_layer(*this);
  copy->node_.reset();
  return copy(x, options);
}

Symbolic Layer::output() const {
  const std::shared_ptr<SymbolicNode> node = (node_.expired() ? state_->first_node : node_).lock();
  if (!node) fail(name(), " has no output yet: it is in no model that knows its input shape");
  return all_outputs(node);
}

}  // namespace oribi
