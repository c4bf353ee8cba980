#include "oribi/layer.hpp"

#include <algorithm>
#include <cstdlib>
#include <typeinfo>
#if __has_include(<cxxabi.h>)
#include <cxxabi.h>
#endif

#include "calls.hpp"
#include "file_limits.hpp"
#include "kept_settings.hpp"
#include "layer_state.hpp"
#include "oribi/autograd.hpp"
#include "oribi/detail/layer_access.hpp"
#include "oribi/detail/model_access.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/ops.hpp"
#include "settings_state.hpp"
#include "shape_inference.hpp"
#include "step_context.hpp"
#include "storage.hpp"
#include "tracer.hpp"

namespace oribi {
namespace {

using detail::LayerState;
using Kind = detail::Variable::Kind;

thread_local AddedLosses* innermost_added_losses = nullptr;

/// A layer that is first used inside another gets its name, device and frozen state from there.
void inherit_from(LayerState* caller, Layer& layer) {
  if (caller == nullptr) return;
  if (!caller->complete) caller->name_part(layer);
  if (layer.built()) return;
  layer.state().device = caller->device;
  layer.state().trainable = layer.trainable() && caller->trainable;
}

/// A layer that another one calls becomes its part, so that its weights are trained and saved without being declared.
void join_caller(LayerState& caller, LayerState& layer) {
  if (!caller.complete) return caller.adopt(layer);
  if (caller.part_set.contains(&layer)) return;
  if (!detail::find_variables(layer).empty()) {
    detail::fail("it was not used in the first call of ", caller.name, ", so its state would not be trained or saved; ",
                 "make it a member, and call it in and out of training");
  }
}

template <class Keep>
std::vector<Tensor> weights_where(const LayerState& layer, Keep keep) {
  std::vector<Tensor> tensors;
  for (const detail::FoundVariable& found : detail::find_variables(layer)) {
    if (found.variable->kind != Kind::random_state && keep(found)) tensors.push_back(found.variable->tensor);
  }
  return tensors;
}

/// The variable that another copy of the layer has already made, if the layer is built.
const detail::Variable* shared_variable(const LayerState& layer, const std::string& name, bool inside_build) {
  if (!inside_build) detail::fail("the weight '", name, "' must be made in build()");
  const auto found = std::ranges::find(layer.variables, name, &detail::Variable::name);
  if (!layer.built && found != layer.variables.end()) detail::fail("there are two weights named '", name, "'");
  if (layer.built && found == layer.variables.end()) detail::fail("build() must make the same weights each time");
  return layer.built ? &*found : nullptr;
}

std::vector<Shape> shapes_of(const std::vector<MaskedTensor>& tensors) {
  return detail::mapped(tensors, [](const MaskedTensor& x) { return x.value.shape(); });
}

detail::CallShapes shapes_of(const LayerCall& call) {
  detail::CallShapes shapes{shapes_of(call.inputs)};
  for (const auto& [name, tensors] : call.arguments) shapes.arguments[name] = shapes_of(tensors);
  return shapes;
}

void open_batch_axes(std::vector<Shape>& shapes) {
  for (Shape& shape : shapes) {
    if (shape.rank() == 0) detail::fail("the input must have a batch axis, but is a scalar");
    shape[0] = any_size;
  }
}

/// To its device and, for floats, to its type.
void bring_to(const LayerState& layer, std::vector<MaskedTensor>& tensors) {
  const auto brought = [&](const Tensor& given) {
    const bool stays = detail::Tracer::current() != nullptr || given.dtype() == DType::string;
    const Tensor x = stays ? given : given.to(layer.device.value_or(Device()));
    return is_floating(x.dtype()) ? cast(x, layer.dtype) : x;
  };
  for (auto& [value, mask] : tensors) {
    value = brought(value);
    if (!mask.defined()) continue;
    if (mask.rank() == 0 || std::ranges::mismatch(mask.shape(), value.shape()).in1 != mask.shape().end()) {
      detail::fail("a mask of shape ", mask.shape(), " does not have the first axes of its input's, ", value.shape());
    }
    mask = brought(mask);
  }
}

}  // namespace

AddedLosses::AddedLosses() : outer_(std::exchange(innermost_added_losses, this)) {}
AddedLosses::~AddedLosses() { innermost_added_losses = outer_; }

void AddedLosses::add(const Tensor& loss) {
  if (innermost_added_losses == nullptr) return;
  Tensor& total = innermost_added_losses->total_;
  total = total.defined() ? total + loss : loss;
}

Layer::Layer(const LayerOptions& options) : state_(std::make_shared<LayerState>()) {
  if (std::ranges::any_of(options.input_shape, [](std::int64_t length) { return length < 1 && length != any_size; })) {
    detail::fail("an input shape is that of one sample, with every length 1 or more or any_size, not ",
                 options.input_shape);
  }
  state_->name = options.name;
  state_->name_is_final = !options.name.empty();
  state_->trainable = options.trainable;
  state_->declared_input = options.input_shape;
}

std::string Layer::type() const {
  std::string spelled = typeid(*this).name();
#if __has_include(<cxxabi.h>)
  const std::unique_ptr<char, void (*)(void*)> readable(abi::__cxa_demangle(spelled.c_str(), nullptr, nullptr, nullptr),
                                                        std::free);
  if (readable) spelled = readable.get();
#endif
  return spelled.substr(spelled.find_last_of(": ", spelled.find('<')) + 1);
}

std::string Layer::name() const { return state_->name.empty() ? detail::snake_case(type()) : state_->name; }
bool Layer::built() const { return state_->built; }
bool Layer::trainable() const { return state_->trainable; }

void Layer::set_trainable(bool trainable) {
  std::vector<LayerState*> pending{state_.get()};
  while (!pending.empty()) {
    LayerState& layer = *pending.back();
    pending.pop_back();
    layer.trainable = trainable;
    for (const auto& part : layer.parts) pending.push_back(part.get());
  }
  detail::note_layers_changed();
}

void detail::set_own_trainable(Layer& layer, bool trainable) {
  layer.state().trainable = trainable;
  note_layers_changed();
}

bool Layer::ran_build() const { return build_run_ == state_->build_number; }

void Layer::ensure_built(const detail::CallShapes& shapes) {
  if (ran_build()) return;
  LayerState& layer = *state_;
  if (!layer.built) {
    layer.built_for = shapes;
    open_batch_axes(layer.built_for.inputs);
    for (auto& argument : layer.built_for.arguments) open_batch_axes(argument.second);
    layer.name = name();
    layer.dtype = detail::floatx();
    if (!layer.is_foreign) layer.variables.clear();  // Of an attempt that failed.
    detail::TentativeBuilds::note(layer);
    if (!layer.device) layer.device = default_device();
  }
  const detail::SuspendTracing once;
  generators_ = 0;
  build_many(layer.built_for.inputs);
  if (!layer.built) layer.built = true;
  build_run_ = layer.build_number;
}

void detail::LayerAccess::build(Layer& layer, const CallShapes& shapes) {
  try {
    inherit_from(InsideLayer::current(), layer);
    const InsideLayer inside(&layer.state());
    layer.ensure_built(shapes);
  } catch (const Error&) {
    rethrow_with_context(layer.name());
  }
}

void Layer::build_many(const std::vector<Shape>& input_shapes) { build(input_shapes.front()); }

Tensor Layer::call(const Tensor& /*x*/, bool /*training*/) { detail::fail("a layer must override call or call_many"); }

std::vector<Tensor> Layer::call_many(const std::vector<Tensor>& inputs, bool training) {
  if (inputs.size() != 1) detail::fail("takes one input, but got ", inputs.size());
  return {call(inputs.front(), training)};
}

std::vector<MaskedTensor> Layer::call_with(const LayerCall& call) {
  const Tensor mask = compute_mask(call);
  std::vector<MaskedTensor> outputs = detail::without_masks(call_many(detail::values_of(call.inputs), call.training));
  if (!outputs.empty()) outputs.front().mask = mask;
  return outputs;
}

std::vector<Shape> Layer::argument_shapes(const std::string& name) const {
  const auto& arguments = state_->built_for.arguments;
  return arguments.contains(name) ? arguments.at(name) : std::vector<Shape>();
}

std::vector<MaskedTensor> Layer::apply(LayerCall call) {
  LayerState& layer = *state_;
  LayerState* caller = detail::InsideLayer::current();
  try {
    if (call.inputs.empty()) detail::fail("got no input");
    detail::settle_arguments(*this, call);
    inherit_from(caller, *this);
    const detail::InsideLayer inside(&layer);
    if (!ran_build()) ensure_built(shapes_of(call));
    const detail::OpScope scope(layer.name);
    bring_to(layer, call.inputs);
    for (auto& argument : call.arguments) bring_to(layer, argument.second);
    std::vector<MaskedTensor> outputs = call_with(call);
    if (outputs.empty() || !std::ranges::all_of(outputs, &Tensor::defined, &MaskedTensor::value)) {
      detail::fail("call() returned an undefined tensor");
    }
    for (const auto& [output, mask] : outputs) {
      if (innermost_added_losses == nullptr || layer.activity_regularizer.is_none()) break;
      const std::int64_t samples = output.rank() == 0 ? 1 : std::max<std::int64_t>(output.shape()[0], 1);
      add_loss(layer.activity_regularizer(cast(output, layer.dtype)) / static_cast<double>(samples));
    }
    if (!layer.complete) layer.complete = true;
    if (caller != nullptr) join_caller(*caller, layer);
    if (auto* const step = caller == nullptr ? detail::StepContext::current() : nullptr) step->note_outputs(outputs);
    return outputs;
  } catch (const Error&) {
    detail::rethrow_with_context(name());
  }
}

std::vector<Tensor> Layer::outputs_of(TensorList x, bool training) {
  return detail::values_of(apply({detail::without_masks(x), training}));
}

Tensor Layer::operator()(TensorList x, bool training) {
  const std::vector<Tensor> outputs = outputs_of(x, training);
  if (outputs.size() > 1) detail::fail(name(), " has ", outputs.size(), " outputs: use outputs_of");
  return outputs.front();
}

void Layer::add_loss(const Tensor& values) const {
  if (innermost_added_losses == nullptr) return;
  AddedLosses::add(cast(values.rank() == 0 ? values : sum(values), state_->dtype));
}

std::vector<Tensor> Layer::carried_states(const std::vector<Shape>& shapes) {
  LayerState& layer = *state_;
  const detail::SuspendTracing once;
  const auto zeros_of = [&](const Shape& shape) { return zeros(shape, layer.dtype, layer.device.value_or(Device())); };
  if (detail::is_inferring_shapes()) {
    const auto for_one_sample = [&](const Shape& shape) { return zeros_of(shape.erase(0).insert(0, 1)); };
    if (layer.carried.empty()) layer.carried = detail::mapped(shapes, for_one_sample);
    return detail::mapped(shapes, zeros_of);
  }
  if (std::ranges::equal(layer.carried, shapes, {}, &Tensor::shape)) return layer.carried;
  for (const Tensor& held : layer.carried) {
    if (std::ranges::all_of(held.values(), [](double value) { return value == 0; })) continue;
    detail::fail("it is stateful and holds a state of shape ", held.shape(), ", but this batch needs ",
                 shapes.empty() ? Shape() : shapes[0],
                 "; the samples must fill whole batches, and another batch size needs reset_state first");
  }
  layer.note_change();  // Plans hold the old tensors.
  return layer.carried = detail::mapped(shapes, zeros_of);
}

std::vector<Tensor> Layer::states() const {
  std::vector<Tensor> found;
  for (const auto& [path, layer] : detail::find_layers(*state_)) {
    found.insert(found.end(), layer->carried.begin(), layer->carried.end());
  }
  return found;
}

void Layer::reset_state() {
  for (const auto& [path, layer] : detail::find_layers(*state_)) layer->to_resume.clear();
  for (const Tensor& held : states()) {
    held.assign(zeros(held.shape(), held.dtype()));
    held.device().synchronize();  // Predictions run on streams of their own.
  }
}

void detail::build_part(Layer& layer, const std::vector<Shape>& input_shapes) {
  LayerAccess::build(layer, {input_shapes});
}

void Layer::expect_indices(std::int64_t count) { state_->index_count = count; }

Regularizer Layer::activity_regularizer() const { return state_->activity_regularizer; }

void Layer::set_activity_regularizer(const Regularizer& regularizer) {
  state_->activity_regularizer = regularizer;
  if (Config& kept = state_->kept_options; !kept.is_null()) kept = kept.with("activity_regularizer", {});
  state_->note_change();
}

Tensor Layer::add_weight(const std::string& name, const Shape& shape, const WeightOptions& options) {
  LayerState& layer = *state_;
  if (const auto* shared = shared_variable(layer, name, detail::InsideLayer::current() == &layer && !ran_build()))
    return shared->tensor;
  return detail::make_weight(layer, name, shape, options);
}

Tensor detail::make_weight(LayerState& layer, const std::string& name, const Shape& shape,
                           const WeightOptions& options) {
  if (std::ranges::count(shape, any_size) > 0) {
    detail::fail("the weight '", name, "' would have shape ", shape, ": its input must not leave that length open");
  }
  detail::claim_weight_from_file(name, shape);
  const Tensor weight = empty(shape, layer.dtype, layer.device.value_or(Device()));
  weight.assign(detail::is_reading_file() ? zeros(shape, layer.dtype) : options.initializer(shape, layer.dtype));
  weight.impl()->is_weight = true;
  weight.impl()->constraint = detail::constraint_of(layer, name, options.constraint);
  layer.variables.push_back(
      {name, weight, options.trainable ? Kind::trainable : Kind::non_trainable, options.regularizer});
  return weight.set_requires_grad(options.trainable);
}

SeedGenerator Layer::add_seed_generator(std::optional<std::uint64_t> seed) {
  LayerState& layer = *state_;
  const std::string name = generators_ == 0 ? "seed" : detail::text("seed_", generators_);
  ++generators_;
  if (const auto* shared = shared_variable(layer, name, detail::InsideLayer::current() == &layer && !ran_build()))
    return SeedGenerator(shared->tensor);
  SeedGenerator generator(detail::seeds_come_from_file() ? 0 : seed, layer.device.value_or(Device()));
  layer.variables.push_back({name, generator.state(), Kind::random_state});
  return generator;
}

std::vector<Tensor> Layer::weights() const {
  return weights_where(*state_, [](const auto&) { return true; });
}

std::vector<Tensor> Layer::trainable_weights() const {
  return weights_where(*state_, [](const auto& found) { return found.is_trained; });
}

std::vector<Tensor> Layer::non_trainable_weights() const {
  return weights_where(*state_, [](const auto& found) { return !found.is_trained; });
}

std::vector<Tensor> Layer::get_weights() const {
  std::vector<Tensor> copies;
  for (const Tensor& weight : weights()) copies.emplace_back(empty(weight.shape(), weight.dtype())).assign(weight);
  return copies;
}

void Layer::set_weights(const std::vector<Tensor>& values) {
  const std::vector<Tensor> targets = weights();
  if (values.size() != targets.size()) {
    detail::fail(name(), ": set_weights got ", values.size(), " tensors for ", targets.size(), " weights",
                 built() ? "" : "; it is not built yet, so give it an input shape or call it first");
  }
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (values[i].shape() != targets[i].shape()) {
      detail::fail(name(), ": weight ", i, " has shape ", targets[i].shape(), ", but set_weights got ",
                   values[i].shape());
    }
  }
  for (std::size_t i = 0; i < targets.size(); ++i) targets[i].assign(values[i]);
}

std::int64_t Layer::count_params() const {
  std::int64_t count = 0;
  for (const Tensor& weight : weights()) count += weight.size();
  return count;
}

Tensor Layer::regularization_loss() const {
  detail::check_kept_options(*state_);
  Tensor total;
  for (const auto& [path, variable, is_trained] : detail::find_variables(*state_)) {
    if (!is_trained || variable->regularizer.is_none()) continue;
    const Tensor penalty = variable->regularizer(variable->tensor);
    total = total.defined() ? total + penalty : penalty;
  }
  return total;
}

}  // namespace oribi
