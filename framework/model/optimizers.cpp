#include "oribi/optimizers.hpp"

#include <algorithm>
#include <map>

#include "optimizer_state.hpp"
#include "oribi/detail/checks.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/mapped.hpp"
#include "oribi/detail/utf8.hpp"

namespace oribi {
namespace {

using backend::Rule;
using detail::OptimizerState;

Config texts_or_null(const std::vector<std::string>& texts) {
  return texts.empty() ? Config() : Config::array({texts.begin(), texts.end()});
}

template <class Options>
Config with_common_settings(const Options& options, const Config& own_settings) {
  return own_settings.with("learning_rate", options.learning_rate.config())
      .with("weight_decay", options.weight_decay)
      .with("clipnorm", options.clipnorm)
      .with("clipvalue", options.clipvalue)
      .with("global_clipnorm", options.global_clipnorm)
      .with("use_ema", options.use_ema)
      .with("ema_momentum", options.ema_momentum)
      .with("ema_overwrite_frequency", options.ema_overwrite_frequency)
      .with("gradient_accumulation_steps", options.gradient_accumulation_steps)
      .with("exclude_from_weight_decay", texts_or_null(options.exclude_from_weight_decay));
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

Config settings_of(const MomentOptions& o) {
  return with_common_settings(o, {{"beta_1", o.beta_1}, {"beta_2", o.beta_2}, {"epsilon", o.epsilon}});
}

Config settings_of(const LionOptions& o) {
  return with_common_settings(o, {{"beta_1", o.beta_1}, {"beta_2", o.beta_2}});
}

Config settings_of(const AdafactorOptions& o) {
  return with_common_settings(o, {{"beta_2_decay", o.beta_2_decay},
                                  {"epsilon_1", o.epsilon_1},
                                  {"epsilon_2", o.epsilon_2},
                                  {"clip_threshold", o.clip_threshold},
                                  {"relative_step", o.relative_step}});
}

Config settings_of(const FtrlOptions& o) {
  return with_common_settings(o, {{"learning_rate_power", o.learning_rate_power},
                                  {"initial_accumulator_value", o.initial_accumulator_value},
                                  {"l1_regularization_strength", o.l1_regularization_strength},
                                  {"l2_regularization_strength", o.l2_regularization_strength},
                                  {"l2_shrinkage_regularization_strength", o.l2_shrinkage_regularization_strength},
                                  {"beta", o.beta}});
}

Config settings_of(const MuonOptions& o) {
  return with_common_settings(o, {{"adam_beta_1", o.adam_beta_1},
                                  {"adam_beta_2", o.adam_beta_2},
                                  {"adam_weight_decay", o.adam_weight_decay},
                                  {"epsilon", o.epsilon},
                                  {"exclude_layers", texts_or_null(o.exclude_layers)},
                                  {"exclude_embeddings", o.exclude_embeddings},
                                  {"muon_a", o.muon_a},
                                  {"muon_b", o.muon_b},
                                  {"muon_c", o.muon_c},
                                  {"adam_lr_ratio", o.adam_lr_ratio},
                                  {"momentum", o.momentum},
                                  {"ns_steps", o.ns_steps},
                                  {"nesterov", o.nesterov},
                                  {"rms_rate", o.rms_rate},
                                  {"flatten_kernels", o.flatten_kernels}});
}

struct OptimizerClass {
  Config defaults;
  Rule rule = Rule::sgd;
  const detail::ComposedRule* composed = nullptr;
};

const std::map<std::string, OptimizerClass>& optimizer_classes() {
  return detail::lasting([] {
    return std::map<std::string, OptimizerClass>{
        {"Adadelta", {settings_of(AdadeltaOptions()), Rule::adadelta}},
        {"Adafactor", {settings_of(AdafactorOptions()), {}, &detail::adafactor_rule}},
        {"Adagrad", {settings_of(AdagradOptions()), Rule::adagrad}},
        {"Adam", {adam_settings_of(AdamOptions()), Rule::adam}},
        {"AdamW", {adam_settings_of(AdamWOptions()), Rule::adam}},
        {"Adamax", {settings_of(MomentOptions()), {}, &detail::adamax_rule}},
        {"Ftrl", {settings_of(FtrlOptions()), {}, &detail::ftrl_rule}},
        {"Lamb", {settings_of(MomentOptions()), {}, &detail::lamb_rule}},
        {"Lion", {settings_of(LionOptions()), {}, &detail::lion_rule}},
        {"Muon", {settings_of(MuonOptions()), {}, &detail::muon_rule}},
        {"Nadam", {settings_of(MomentOptions()), {}, &detail::nadam_rule}},
        {"RMSprop", {settings_of(RMSpropOptions()), Rule::rmsprop}},
        {"SGD", {settings_of(SGDOptions()), Rule::sgd}}};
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

/// Those that `read_optimizer_settings` leaves in the config.
void check_rule_settings(const Config& settings) {
  for (const auto& [key, value] : settings.members()) {
    if (value.is_null()) continue;
    if (detail::is_among(key, {"beta_1", "beta_2", "adam_beta_1", "adam_beta_2"})) {
      detail::checked_below_one(key, value.as_number());
    } else if (detail::is_among(key, {"beta_2_decay", "learning_rate_power"})) {
      if (!(value.as_number() <= 0)) detail::fail(key, " must be 0 or less, not ", value.as_number());
    } else if (key.ends_with("_strength") || detail::is_among(key, {"adam_lr_ratio", "adam_weight_decay", "beta",
                                                                    "epsilon_1", "epsilon_2", "rms_rate"})) {
      detail::checked_not_negative(key, value.as_number());
    } else if (key == "clip_threshold") {
      detail::checked_positive(key, value.as_number());
    } else if (key == "ns_steps" && (value.as_integer() < 0 || value.as_integer() > 100)) {
      detail::fail("ns_steps must be from 0 to 100, not ", value.as_integer());
    }
  }
}

std::vector<detail::NamePattern> patterns_in(const Config& settings, const char* key) {
  const Config given = settings.get(key, Config::array());
  const std::vector<Config> texts = given.is_array() ? given.items() : std::vector<Config>(1, given);
  return detail::mapped(texts, [](const Config& text) { return detail::NamePattern(text.as_string()); });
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
  state.initial_slot_value = number("initial_accumulator_value", detail::checked_not_negative);
  state.decay = number("decay", detail::checked_not_negative);
  state.learning_rate = LearningRate::from_config(settings["learning_rate"]);
  check_rule_settings(settings);
  state.not_decayed = patterns_in(settings, "exclude_from_weight_decay");
  state.not_orthogonalized = patterns_in(settings, "exclude_layers");
  const auto count = [&](const char* key, std::int64_t otherwise) {
    return settings.has(key) ? detail::checked_count(key, settings[key].as_integer()) : otherwise;
  };
  state.accumulation_steps = count("gradient_accumulation_steps", 1);
  state.ema_overwrite_frequency = count("ema_overwrite_frequency", 0);
  if (settings["use_ema"].as_bool()) state.ema_momentum = number("ema_momentum", detail::checked_fraction);

  int clips = 0;
  for (const auto& [key, field] : {std::pair{"clipnorm", &state.clipnorm},
                                   {"clipvalue", &state.clipvalue},
                                   {"global_clipnorm", &state.global_clipnorm}}) {
    if (!settings.has(key)) continue;
    *field = number(key, detail::checked_positive);
    if (++clips > 1) detail::fail("only one of clipnorm, clipvalue and global_clipnorm can be set");
  }
}

std::shared_ptr<OptimizerState> state_of_groups(const Optimizer& default_optimizer,
                                                const std::vector<std::pair<std::string, Optimizer>>& optimizer_map) {
  auto state = std::make_shared<OptimizerState>();
  state->config = {{"class_name", "MultiOptimizer"}};
  state->for_the_rest = default_optimizer;
  bool is_nested = default_optimizer.state().for_the_rest.has_value();
  for (const auto& [pattern, optimizer] : optimizer_map) {
    if (std::ranges::count(optimizer_map, pattern, [](const auto& entry) { return entry.first; }) > 1)
      detail::fail("MultiOptimizer: the pattern '", pattern, "' is given twice");
    is_nested = is_nested || optimizer.state().for_the_rest;
    state->groups.push_back({detail::NamePattern(pattern), optimizer});
  }
  if (is_nested) detail::fail("a MultiOptimizer cannot hold another");
  return state;
}

}  // namespace

Optimizer::Optimizer(const std::string& name) : Optimizer(named_optimizer(name)) {}

Optimizer Optimizer::from_config(const Config& config) {
  const std::string& class_name = config["class_name"].as_string();
  if (class_name == "MultiOptimizer") {
    const auto entry = [](const Config::Member& member) { return std::pair(member.first, from_config(member.second)); };
    return Optimizer(state_of_groups(from_config(config["config"]["default_optimizer"]),
                                     detail::mapped(config["config"]["optimizer_map"].members(), entry)));
  }
  const OptimizerClass& kind = detail::choose("optimizer", class_name, optimizer_classes());
  auto state = std::make_shared<OptimizerState>();
  state->update.rule = kind.rule;
  state->composed = kind.composed;
  try {
    Config settings = config["config"];
    for (const auto& [key, value] : kind.defaults.members()) {
      // Where Keras's default is a number, its None turns that part off.
      const bool may_be_off = class_name == "Muon" && (key == "rms_rate" || key.ends_with("weight_decay"));
      if (may_be_off && std::ranges::count(settings.members(), key, &Config::Member::first) > 0) continue;
      settings = settings.with(key, settings.get(key, value));
    }
    state->config = config.with("config", settings);
    read_optimizer_settings(*state, settings);
  } catch (const Error&) {
    detail::rethrow_with_context(class_name);
  }
  return Optimizer(std::move(state));
}

Config Optimizer::config() const {
  if (state_->for_the_rest) {
    const auto entry = [](const OptimizerState::Group& group) {
      return Config::Member(group.pattern.text(), group.optimizer.config());
    };
    return state_->config.with("config", {{"default_optimizer", state_->for_the_rest->config()},
                                          {"optimizer_map", Config::object(detail::mapped(state_->groups, entry))}});
  }
  return state_->config.with("config", state_->config["config"].with("learning_rate", state_->learning_rate.config()));
}

std::int64_t Optimizer::iterations() const {
  return state_->iterations.defined() ? static_cast<std::int64_t>(state_->iterations.item()) : 0;
}

double Optimizer::learning_rate() const {
  if (state_->for_the_rest) return state_->for_the_rest->learning_rate();
  const LearningRate& rate = state_->learning_rate;
  return rate.is_schedule() ? rate(iterations()) : rate.config().as_number();
}

void Optimizer::set_learning_rate(double rate) const {
  if (state_->for_the_rest)
    detail::fail("cannot set the learning rate of a MultiOptimizer: set those of its optimizers");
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
Nadam::Nadam(const MomentOptions& options) : Optimizer(optimizer_of("Nadam", settings_of(options))) {}
Adamax::Adamax(const MomentOptions& options) : Optimizer(optimizer_of("Adamax", settings_of(options))) {}
Lamb::Lamb(const MomentOptions& options) : Optimizer(optimizer_of("Lamb", settings_of(options))) {}
Lion::Lion(const LionOptions& options) : Optimizer(optimizer_of("Lion", settings_of(options))) {}
Adafactor::Adafactor(const AdafactorOptions& options) : Optimizer(optimizer_of("Adafactor", settings_of(options))) {}
Ftrl::Ftrl(const FtrlOptions& options) : Optimizer(optimizer_of("Ftrl", settings_of(options))) {}
Muon::Muon(const MuonOptions& options) : Optimizer(optimizer_of("Muon", settings_of(options))) {}

MultiOptimizer::MultiOptimizer(const Optimizer& default_optimizer,
                               const std::vector<std::pair<std::string, Optimizer>>& optimizer_map)
    : Optimizer(state_of_groups(default_optimizer, optimizer_map)) {}

}  // namespace oribi
