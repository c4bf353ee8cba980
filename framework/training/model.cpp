// A model's layers and shapes. Training is in fit.cpp and step.cpp, prediction in predictor.cpp, files in io/.
#include "oribi/model.hpp"

#include <algorithm>
#include <set>

#include "data/preprocessing.hpp"
#include "graph/tracer.hpp"
#include "oribi/autograd.hpp"
#include "oribi/detail/checks.hpp"
#include "oribi/ops.hpp"
#include "training/model_state.hpp"

namespace oribi {
namespace {

using detail::fail;
using detail::ModelState;
using detail::TensorSpec;

/// Builds the layer and finds its output for one sample, by calling it on a stand-in, or on zeros if it needs values.
TensorSpec probe(Layer& layer, const TensorSpec& sample, const Device& device) {
  constexpr std::int64_t batch = 2;
  detail::LayerState& state = layer.state();
  if (state.built && state.device != device) {
    fail(layer.name(), " was built on ", state.device.value_or(Device()).name(), ", but the model is on ",
         device.name());
  }
  state.device = device;
  const NoGrad no_grad;
  const detail::SuspendTracing outside_any_trace;
  std::optional<detail::Tracer> tracer;
  const Shape shape = sample.shape.insert(0, batch);
  const Tensor output =
      layer(layer.traceable() ? tracer.emplace(device).add_input(shape, sample.dtype) : zeros(shape, sample.dtype));
  if (output.rank() == 0 || output.shape()[0] != batch) {
    fail(layer.name(), " must keep the batch axis, but turns shape ", shape, " into ", output.shape());
  }
  return {output.shape().erase(0), output.dtype()};
}

TensorSpec last_output(const Model& model, const Shape& input) {
  const ModelState& state = model.model_state();
  return state.outputs.empty() ? TensorSpec{input, model.state().dtype} : state.outputs.back();
}

/// Builds the layers that wait for the input shape. If one fails, they all go on waiting.
void set_input(const Model& model, const Shape& input) {
  ModelState& state = model.model_state();
  detail::LayerState& own = model.state();
  if (!own.device) own.device = default_device();
  own.dtype = detail::floatx();
  state.input.reset();
  state.outputs.clear();
  detail::TentativeBuilds builds;
  for (const AnyLayer& layer : state.layers) {
    state.outputs.push_back(probe(*layer, last_output(model, input), model.device()));
  }
  builds.keep();
  state.input = input;
  own.name = model.name();
  own.input_shape = input.insert(0, any_size);
  own.built = true;
}

const Shape& known_input(const Model& model) {
  const std::optional<Shape>& input = model.model_state().input;
  if (!input)
    fail(model.name(), " does not know its input shape yet: start it with Input({...}), or give it data first");
  return *input;
}

bool contains_layer(const detail::LayerState& outer, const detail::LayerState& inner) {
  return &outer == &inner ||
         std::ranges::any_of(outer.parts, [&](const auto& part) { return contains_layer(*part, inner); });
}

/// The first layer, loss or metric that cannot be traced, or "".
std::string untraceable_part(const Model& model, bool with_loss) {
  for (const AnyLayer& layer : model.layers()) {
    if (!layer->traceable()) return "the layer " + layer->name();
  }
  const std::optional<CompileOptions>& compiled = model.model_state().compiled;
  if (!with_loss || !compiled) return "";
  for (const Metric& metric : compiled->metrics) {
    if (!metric.traceable()) return "the metric " + metric.name();
  }
  return compiled->loss.traceable() ? "" : "the loss " + compiled->loss.name();
}

}  // namespace

Model::Model(const LayerOptions& options) : Layer(options), model_(std::make_shared<ModelState>()) {}

void Model::build(const Shape& input_shape) {
  if (!built()) set_input(*this, input_shape.erase(0));
}

Tensor Model::call(const Tensor& x, bool training) {
  Tensor value = x;
  for (const AnyLayer& layer : model_->layers) value = layer(value, training);
  return value;
}

const std::vector<AnyLayer>& Model::layers() const { return model_->layers; }
Shape Model::input_shape() const { return known_input(*this).insert(0, any_size); }
Shape Model::output_shape() const { return last_output(*this, known_input(*this)).shape.insert(0, any_size); }
Device Model::device() const {
  const std::optional<Device>& placed = state().device;
  return placed ? *placed : default_device();
}
const std::vector<std::string>& Model::class_names() const { return model_->class_names; }
const std::vector<Transform>& Model::preprocessing() const { return model_->preprocessing; }
bool Model::traceable() const { return untraceable_part(*this, false).empty(); }
void Model::stop_training() { model_->stop_requested = true; }
void Model::interrupt() { model_->interrupt_requested = true; }

AnyLayer Model::get_layer(const std::string& name) const {
  std::map<std::string, AnyLayer> by_name;
  for (const AnyLayer& layer : model_->layers) {
    const AnyLayer& first = by_name.emplace(layer->name(), layer).first->second;
    if (layer->name() == name && &first->state() != &layer->state()) {
      fail(this->name(), " has two layers named '", name, "'; take the one you mean from layers()");
    }
  }
  return detail::choose("layer", name, by_name);
}

void Model::compile(const CompileOptions& options) {
  if (!options.loss.defined()) fail("compile needs a loss, such as {.loss = \"sparse_categorical_crossentropy\"}");
  if (model_->running_callbacks != nullptr) fail("a model cannot be compiled while it is being fitted");
  std::set<std::string> names{"loss"};
  for (const Metric& metric : options.metrics) {
    if (!names.insert(metric.name()).second) fail("compile: two results would be named '", metric.name(), "'");
  }
  model_->compiled = options;
  model_->why_not_compiled.clear();
  model_->batch_plans.clear();
  model_->batch_totals.reset();
}

Optimizer Model::optimizer() const {
  if (!model_->compiled) fail(name(), " has no optimizer: call compile first");
  return model_->compiled->optimizer;
}

Input::Input(const Shape& shape) : Layer({.input_shape = shape}) {
  if (shape.rank() == 0) fail("Input needs the shape of one sample, such as {28, 28, 1}");
}

Sequential::Sequential(const std::vector<AnyLayer>& layers, const LayerOptions& options) : Model(options) {
  if (options.input_shape.rank() > 0) set_input(*this, options.input_shape);
  for (const AnyLayer& layer : layers) add(layer);
  if (!options.trainable) set_trainable(false);
}

void Sequential::add(const AnyLayer& layer) {
  ModelState& model = model_state();
  detail::LayerState& added = layer->state();
  if (contains_layer(added, state())) fail("a model cannot contain itself");
  const bool is_input = dynamic_cast<const Input*>(&*layer) != nullptr;
  const bool is_first = model.layers.empty() && !model.input;
  if (is_input && !is_first) fail("Input must be the first entry of a model");

  const auto* nested = dynamic_cast<const Model*>(&*layer);
  const Shape declared = nested != nullptr ? nested->model_state().input.value_or(Shape()) : added.declared_input;
  if (is_first && declared.rank() > 0) set_input(*this, declared);
  if (is_input) return;

  state().name_part(*layer);
  detail::TentativeBuilds builds;
  if (model.input) model.outputs.push_back(probe(*layer, last_output(*this, *model.input), device()));
  builds.keep();
  model.layers.push_back(layer);
  state().adopt(added);
}

namespace detail {

Tensor fit_to_input(const Model& model, const Tensor& x) {
  if (x.rank() == 0) fail("the input must have a batch axis, but is a scalar");
  const Shape sample = x.shape().erase(0);
  if (!model.built()) set_input(model, sample.rank() == 0 ? Shape{1} : sample);
  const Shape& input = known_input(model);
  const auto trimmed = [](const Shape& shape) { return shape.rank() > 0 && shape[-1] == 1 ? shape.erase(-1) : shape; };
  if (sample != input && trimmed(sample) != input && sample != trimmed(input)) {
    fail(model.name(), " takes inputs of shape ", model.input_shape(), ", but got ", sample.insert(0, any_size));
  }
  return reshape(x, input.insert(0, x.shape()[0]));
}

bool can_trace(const Model& model, bool with_loss) {
  ModelState& state = model.model_state();
  if (state.compiled && state.compiled->run_eagerly) return false;
  const std::string part = untraceable_part(model, with_loss);
  if (!part.empty() && !state.told_of_eager.exchange(true)) {
    notice(text(model.name(), " runs eagerly, which is slower, because ", part, " does not declare itself traceable"));
  }
  return part.empty();
}

const CompileOptions& compiled_options(const Model& model, const char* who) {
  const ModelState& state = model.model_state();
  if (!state.compiled || !state.compiled->loss.defined()) {
    fail(who, " needs a loss: call compile on ", model.name(), " first", state.why_not_compiled);
  }
  return *state.compiled;
}

Dataset with_preprocessing(const Model& model, const Dataset& data) {
  const bool adds_nothing = model.preprocessing().empty() || !preprocessing_of(data).empty();
  return adds_nothing ? data : data.augment(model.preprocessing());
}

std::int64_t batch_size_for(std::optional<std::int64_t> option, std::optional<std::int64_t> of_data) {
  return checked_count("the batch size", option.value_or(of_data.value_or(32)));
}

}  // namespace detail
}  // namespace oribi
