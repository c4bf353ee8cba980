#include "oribi/optimizers.hpp"

#include <algorithm>
#include <map>

#include "apply.hpp"
#include "constraints.hpp"
#include "optimizer_state.hpp"
#include "oribi/autograd.hpp"
#include "oribi/detail/checks.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/mapped.hpp"
#include "oribi/detail/utf8.hpp"
#include "tracer.hpp"

namespace oribi {
namespace {

using backend::Rule;
using detail::OptimizerState;

template <class Options>
Config with_common_settings(const Options& options, const Config& own_settings) {
  return own_settings.with("learning_rate", options.learning_rate.config())
      .with("weight_decay", options.weight_decay)
      .with("clipnorm", options.clipnorm)
      .with("clipvalue", options.clipvalue)
      .with("global_clipnorm", options.global_clipnorm);
}

Config settings_of(const SGDOptions& o) {
  return with_common_settings(o, {{"momentum", o.momentum}, {"nesterov", o.nesterov}, {"decay", o.decay}});
}

template <class Options>
Config adam_settings_of(const Options& o) {
  return with_common_settings(
      o, {{"beta_1", o.beta_1}, {"beta_2", o.beta_2}, {"epsilon", o.epsilon}, {"amsgrad", o.amsgrad}});
}

Config settings_of(const AdadeltaOptions& o) {
  return with_common_settings(o, {{"rho", o.rho}, {"epsilon", o.epsilon}});
}

Config settings_of(const AdagradOptions& o) {
  return with_common_settings(o, {{"initial_accumulator_value", o.initial_accumulator_value}, {"epsilon", o.epsilon}});
}

Config settings_of(const RMSpropOptions& o) {
  return with_common_settings(
      o, {{"rho", o.rho}, {"momentum", o.momentum}, {"epsilon", o.epsilon}, {"centered", o.centered}});
}

struct OptimizerClass {
  Rule rule;
  Config defaults;
};

const std::map<std::string, OptimizerClass>& optimizer_classes() {
  return detail::lasting([] {
    return std::map<std::string, OptimizerClass>{{"Adadelta", {Rule::adadelta, settings_of(AdadeltaOptions())}},
                                                 {"Adagrad", {Rule::adagrad, settings_of(AdagradOptions())}},
                                                 {"Adam", {Rule::adam, adam_settings_of(AdamOptions())}},
                                                 {"AdamW", {Rule::adam, adam_settings_of(AdamWOptions())}},
                                                 {"RMSprop", {Rule::rmsprop, settings_of(RMSpropOptions())}},
                                                 {"SGD", {Rule::sgd, settings_of(SGDOptions())}}};
  });
}

Optimizer optimizer_of(const std::string& class_name, const Config& settings) {
  return Optimizer::from_config({{"class_name", class_name}, {"config", settings}});
}

Optimizer named_optimizer(const std::string& name) {
  std::map<std::string, std::string> class_names;
  for (const auto& entry : optimizer_classes()) class_names[detail::ascii_lower(entry.first)] = entry.first;
  return optimizer_of(detail::choose("optimizer", detail::ascii_lower(name), class_names), Config::object());
}

void read_optimizer_settings(OptimizerState& state, const Config& settings) {
  const auto number = [&](const char* key, auto check) { return check(key, settings.get(key, 0).as_number()); };
  backend::Update& update = state.update;
  const bool is_adam = update.rule == Rule::adam;
  update.momentum =
      is_adam ? number("beta_1", detail::checked_below_one) : number("momentum", detail::checked_fraction);
  update.rho = number(is_adam ? "beta_2" : "rho", detail::checked_below_one);
  update.epsilon = number("epsilon", detail::checked_not_negative);
  update.weight_decay = number("weight_decay", detail::checked_not_negative);
  update.nesterov = settings.get("nesterov", false).as_bool() ? 1 : 0;
  if (is_adam && settings["amsgrad"].as_bool()) update.rule = Rule::amsgrad;
  if (update.rule == Rule::rmsprop && settings["centered"].as_bool()) update.rule = Rule::centered_rmsprop;
  if (update.rule == Rule::adagrad)
    state.initial_slot_value = number("initial_accumulator_value", detail::checked_not_negative);
  state.decay = number("decay", detail::checked_not_negative);
  state.learning_rate = LearningRate::from_config(settings["learning_rate"]);

  int clips = 0;
  for (const auto& [key, field] : {std::pair{"clipnorm", &state.clipnorm},
                                   {"clipvalue", &state.clipvalue},
                                   {"global_clipnorm", &state.global_clipnorm}}) {
    if (!settings.has(key)) continue;
    *field = number(key, detail::checked_positive);
    if (++clips > 1) detail::fail("only one of clipnorm, clipvalue and global_clipnorm can be set");
  }
}

Tensor scale_to_norm(const Tensor& sum_of_squares, double limit) {
  return limit / maximum(sqrt(sum_of_squares), limit);
}

/// All gradients are complete here and none is used yet: the place for whatever must see them together.
void clip_gradients(const OptimizerState& state, std::vector<Tensor>& gradients) {
  for (Tensor& gradient : gradients) {
    if (state.clipvalue) gradient = clip(gradient, -*state.clipvalue, *state.clipvalue);
    if (state.clipnorm) gradient = gradient * scale_to_norm(sum(square(gradient)), *state.clipnorm);
  }
  if (!state.global_clipnorm) return;
  const auto squares = detail::mapped(gradients, [](const Tensor& gradient) { return sum(square(gradient)); });
  const Tensor scale = scale_to_norm(sum(stack(squares)), *state.global_clipnorm);
  for (Tensor& gradient : gradients) gradient = gradient * scale;
}

void check_gradients(const std::vector<Tensor>& gradients, const std::vector<Tensor>& weights) {
  if (gradients.size() != weights.size()) {
    detail::fail("apply_gradients: got ", gradients.size(), " gradients for ", weights.size(), " weights");
  }
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (gradients[i].shape() != weights[i].shape()) {
      detail::fail("apply_gradients: gradient ", i, " has shape ", gradients[i].shape(), " but its weight ",
                   weights[i].shape());
    }
    if (!is_floating(weights[i].dtype()) || weights[i].dtype() != weights[0].dtype()) {
      detail::fail("apply_gradients: the weights must share a floating-point type, but weight ", i, " is ",
                   weights[i].dtype());
    }
    if (const auto& constraint = weights[i].impl()->constraint) constraint->check();
  }
}

bool same_memory(const Tensor& a, const Tensor& b) {
  return a.impl()->storage == b.impl()->storage && a.impl()->offset == b.impl()->offset && a.size() == b.size();
}

}  // namespace

void OptimizerState::place_on(const Device& device) {
  if (iterations.defined()) {
    if (iterations.device() == device) return;
    detail::fail("this optimizer's state is on ", iterations.device().name(), ", but the weights are on ",
                 device.name());
  }
  const SuspendTracing once;
  rate = full({}, learning_rate(0), DType::float64, device);
  iterations = zeros({}, DType::int64, device);
}

const OptimizerState::Slots* OptimizerState::find_slots(const Tensor& weight) const {
  for (auto [entry, end] = slots.equal_range(weight.impl()->storage.get()); entry != end; ++entry) {
    if (same_memory(entry->second.weight, weight)) return &entry->second;
  }
  return nullptr;
}

std::vector<Tensor> OptimizerState::slots_of(const Tensor& weight) {
  if (const Slots* found = find_slots(weight)) return found->values;
  const SuspendTracing once;
  std::vector<Tensor> values(update.slot_count());
  for (Tensor& slot : values) slot = full(weight.shape(), initial_slot_value, weight.dtype(), weight.device());
  slots.emplace(weight.impl()->storage.get(), Slots{weight, values});
  return values;
}

Optimizer::Optimizer(const std::string& name) : Optimizer(named_optimizer(name)) {}

Optimizer Optimizer::from_config(const Config& config) {
  const std::string& class_name = config["class_name"].as_string();
  const OptimizerClass& kind = detail::choose("optimizer", class_name, optimizer_classes());
  auto state = std::make_shared<OptimizerState>();
  state->update.rule = kind.rule;
  try {
    Config settings = config["config"];
    for (const auto& [key, value] : kind.defaults.members()) settings = settings.with(key, settings.get(key, value));
    state->config = config.with("config", settings);
    read_optimizer_settings(*state, settings);
  } catch (const Error&) {
    detail::rethrow_with_context(class_name);
  }
  return Optimizer(std::move(state));
}

Config Optimizer::config() const {
  return state_->config.with("config", state_->config["config"].with("learning_rate", state_->learning_rate.config()));
}

void Optimizer::apply_gradients(const std::vector<Tensor>& gradients, const std::vector<Tensor>& weights) const {
  check_gradients(gradients, weights);
  if (weights.empty()) return;
  OptimizerState& state = *state_;
  state.place_on(weights.front().device());
  const NoGrad no_grad;
  const detail::OpScope scope("optimizer");

  detail::OpCall update{.op = backend::Op::optimizer_update, .attributes = detail::attributes(state.update)};
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i].size() == 0) continue;
    update.inputs.push_back(cast(gradients[i], weights[i].dtype()));
    update.state.push_back(weights[i]);
    for (const Tensor& slot : state.slots_of(weights[i])) update.state.push_back(slot);
  }
  if (update.inputs.empty()) return;
  clip_gradients(state, update.inputs);

  Tensor rate = state.learning_rate.is_schedule() ? state.learning_rate(state.iterations) : state.rate;
  if (state.decay != 0) rate = rate / affine(cast(state.iterations, DType::float64), state.decay, 1);
  detail::apply_all(
      {.op = backend::Op::advance, .attributes = detail::attributes(std::int64_t{1}), .state = {state.iterations}});
  update.inputs.insert(update.inputs.begin(), {state.iterations, rate});
  detail::apply_all(std::move(update));
  for (const Tensor& weight : weights) {
    if (const auto& constraint = weight.impl()->constraint) weight.assign((*constraint)(weight));
  }
}

std::int64_t Optimizer::iterations() const {
  return state_->iterations.defined() ? static_cast<std::int64_t>(state_->iterations.item()) : 0;
}

double Optimizer::learning_rate() const {
  const LearningRate& rate = state_->learning_rate;
  return rate.is_schedule() ? rate(iterations()) : rate.config().as_number();
}

void Optimizer::set_learning_rate(double rate) const {
  if (state_->learning_rate.is_schedule()) {
    detail::fail("cannot set the learning rate: it follows the schedule ",
                 state_->learning_rate.config()["class_name"].as_string());
  }
  state_->learning_rate = rate;
  if (state_->rate.defined()) state_->rate.assign(full({}, rate, DType::float64));
}

SGD::SGD(const SGDOptions& options) : Optimizer(optimizer_of("SGD", settings_of(options))) {}
Adam::Adam(const AdamOptions& options) : Optimizer(optimizer_of("Adam", adam_settings_of(options))) {}
AdamW::AdamW(const AdamWOptions& options) : Optimizer(optimizer_of("AdamW", adam_settings_of(options))) {}
Adadelta::Adadelta(const AdadeltaOptions& options) : Optimizer(optimizer_of("Adadelta", settings_of(options))) {}
Adagrad::Adagrad(const AdagradOptions& options) : Optimizer(optimizer_of("Adagrad", settings_of(options))) {}
RMSprop::RMSprop(const RMSpropOptions& options) : Optimizer(optimizer_of("RMSprop", settings_of(options))) {}

}  // namespace oribi
