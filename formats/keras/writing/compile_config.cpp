#include "writing/compile_config.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "oribi/detail/kept_settings.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/model_access.hpp"
#include "vocabulary.hpp"
#include "weights/optimizer_variables.hpp"
#include "writing/model_config.hpp"

namespace oribi::keras::detail {
namespace {

/// Keras refuses a whole number for some options, and for others goes on to compute in integers.
Config with_reals(const Config& value) {
  if (value.is_number()) return value.as_number();
  return value.is_array() ? Config::array(mapped(value.items(), with_reals)) : value;
}

/// With the options that its class has: a config that was written by hand may hold others.
Config schedule_entry(const std::string& keras_class, const Config& given) {
  const auto& options = oribi::detail::lasting([] {
    return std::map<std::string, std::vector<const char*>>{
        {"CosineDecay", {"initial_learning_rate", "decay_steps", "alpha", "warmup_target", "warmup_steps"}},
        {"CosineDecayRestarts", {"initial_learning_rate", "first_decay_steps", "t_mul", "m_mul", "alpha"}},
        {"ExponentialDecay", {"initial_learning_rate", "decay_steps", "decay_rate", "staircase"}},
        {"InverseTimeDecay", {"initial_learning_rate", "decay_steps", "decay_rate", "staircase"}},
        {"PiecewiseConstantDecay", {"boundaries", "values"}},
        {"PolynomialDecay", {"initial_learning_rate", "decay_steps", "end_learning_rate", "power", "cycle"}}};
  });
  if (keras_class == "PiecewiseConstantDecay" && given["boundaries"].items().empty()) {
    const Config& rate = given["values"].items().front();
    return schedule_entry(keras_class, {{"boundaries", Config::array({0})}, {"values", Config::array({rate, rate})}});
  }
  Config settings = Config::object();
  for (const std::string key : options.at(keras_class)) {
    const bool counts_steps = key.ends_with("_steps") || key == "boundaries";
    if (given.has(key)) settings = settings.with(key, counts_steps ? given[key] : with_reals(given[key]));
  }
  return keras_object("keras.optimizers.schedules", keras_class, settings);
}

/// Keras 3 ignores `decay`, but has a schedule that does the same.
Config keras_learning_rate(const Optimizer& optimizer) {
  const Config settings = optimizer.config()["config"];
  const Config& rate = settings["learning_rate"];
  const double decay = settings.get("decay", 0).as_number();
  if (decay == 0) return rate.is_number() ? rate : schedule_entry(rate["class_name"].as_string(), rate["config"]);
  if (!rate.is_number()) fail("Keras 3 cannot combine the optimizer's decay with a schedule");
  return schedule_entry("InverseTimeDecay",
                        {{"initial_learning_rate", rate}, {"decay_steps", 1}, {"decay_rate", decay}});
}

Config optimizer_entry(const Optimizer& optimizer) {
  const Config config = optimizer.config();
  const std::string& keras_class = config["class_name"].as_string();
  if (keras_class == "MultiOptimizer") {
    const auto entry_of = [](const Config& inner) { return optimizer_entry(Optimizer::from_config(inner)); };
    const auto group = [&](const Config::Member& one) { return Config::Member(one.first, entry_of(one.second)); };
    const Config map{{"default_optimizer", entry_of(config["config"]["default_optimizer"])},
                     {"optimizer_map", Config::object(mapped(config["config"]["optimizer_map"].members(), group))}};
    return keras_object("keras.optimizers", keras_class,
                        {{"optimizer_map", keras_object("keras.optimizers", "OptimizerMap", map)}});
  }
  if (config["config"].has("exclude_from_weight_decay")) {
    notice("a .keras file cannot hold exclude_from_weight_decay, so give it again after loading");
  }
  const Config defaults = Optimizer(keras_class).config()["config"];
  std::vector<Config::Member> settings;
  for (const auto& [key, usual] : defaults.members()) {
    const Config& value = config["config"][key];
    if ((value.is_null() && usual.is_null()) || is_among(key, {"decay", "exclude_from_weight_decay"})) continue;
    if (key == "flatten_kernels") {
      if (value.as_bool()) fail("Keras's Muon has no flatten_kernels");
      continue;
    }
    if (key == "weight_decay" && usual.as_number() == 0 && value.as_number() == 0) continue;
    if ((key == "use_ema" || key.starts_with("ema_")) && !config["config"]["use_ema"].as_bool()) continue;
    if (key == "learning_rate") {
      settings.emplace_back(key, keras_learning_rate(optimizer));
      continue;
    }
    const bool is_count = key.ends_with("_steps") || key.ends_with("_frequency");
    settings.emplace_back(key, is_count ? value : with_reals(value));
  }
  return keras_object("keras.optimizers", keras_class, Config::object(std::move(settings)));
}

/// The name that Keras 3 knows in every place.
std::string full_name(const std::string& function) {
  const auto& aliases = oribi::detail::lasting([] {
    return std::map<std::string, std::string>{{"huber_loss", "huber"},
                                              {"kld", "kl_divergence"},
                                              {"logcosh", "log_cosh"},
                                              {"mae", "mean_absolute_error"},
                                              {"mape", "mean_absolute_percentage_error"},
                                              {"mse", "mean_squared_error"},
                                              {"msle", "mean_squared_logarithmic_error"}};
  });
  return aliases.contains(function) ? aliases.at(function) : function;
}

std::string class_for(const std::string& function) {
  const std::string name = full_name(function);
  std::string joined;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name[i] != '_') joined += i == 0 || name[i - 1] == '_' ? static_cast<char>(name[i] - 'a' + 'A') : name[i];
  }
  if (name == "ctc") return "CTC";
  return name == "kl_divergence" ? "KLDivergence" : joined;
}

/// Those that are not off.
Config function_options(const Config& config) {
  Config options = Config::object();
  for (const auto& [key, value] : config.members()) {
    if (is_among(key, {"name", "custom", "function", "weighted"}) || value == false) continue;
    if (key == "label_smoothing" && value.as_number() == 0) continue;
    options = options.with(key, is_among(key, {"axis", "ignore_class", "k"}) ? value : with_reals(value));
  }
  return options;
}

/// Tells the user if it has not.
bool has_keras_the_like(const char* what, const Config& config) {
  const std::string& name = config["name"].as_string();
  const bool is_sparse = config.get("function", name).as_string().starts_with("sparse_categorical");
  if (!config.get("custom", false).as_bool() && config.get("function", name) != "ConfusionMatrix" &&
      !(is_sparse && config.get("label_smoothing", 0).as_number() != 0)) {
    return true;
  }
  notice(text("Keras has no ", what, " like this model's ", name, ", so the file goes without it"));
  return false;
}

std::vector<OutputEntries> output_entries(const Model& model, const CompileOptions& compiled) {
  const std::vector<std::string> names = model.output_names();
  std::vector<OutputOptions> outputs(names.size());
  for (std::size_t i = 0; i < compiled.outputs.size(); ++i) {
    const OutputOptions& given = compiled.outputs[i];
    const bool is_named = !given.name.empty() && names.size() > 1;
    outputs.at(is_named ? std::ranges::find(names, given.name) - names.begin() : i) = given;
  }
  std::vector<OutputEntries> entries;
  bool has_all_losses = true;
  for (OutputOptions& output : outputs) {
    const Loss& loss = output.loss.defined() ? output.loss : compiled.loss;
    has_all_losses = (!loss.defined() || has_keras_the_like("loss", loss.config())) && has_all_losses;
    entries.push_back({loss.defined() && has_all_losses ? loss_entry(loss) : Config(), output.loss_weight});
    output.metrics.insert(output.metrics.begin(), compiled.metrics.begin(), compiled.metrics.end());
    for (const Metric& metric : output.metrics) {
      if (!has_keras_the_like("metric", metric.config())) continue;
      (metric.is_weighted() ? entries.back().weighted_metrics : entries.back().metrics).push_back(metric_entry(metric));
    }
  }
  // With only some of its losses, the model would train on towards something else.
  for (OutputEntries& output : entries) output.loss = has_all_losses ? output.loss : Config();
  return entries;
}

}  // namespace

Config loss_entry(const Loss& loss) {
  const std::string function = full_name(loss.name());
  const Config options = function_options(loss.config());
  return options.members().empty() ? function : keras_object("keras.losses", class_for(function), options);
}

Config metric_entry(const Metric& metric) {
  const std::string function = full_name(metric.config()["function"].as_string());
  if (is_among(function, {"acc", "accuracy"})) return function;
  if (metric.rule() != nullptr) {
    std::vector<Config::Member> own = metric.config().members();
    std::erase_if(own, [](const auto& member) { return is_among(member.first, {"custom", "function", "weighted"}); });
    return keras_object("keras.metrics", function, Config::object(own).with("name", keras_name(metric.name())));
  }
  const Config options = function_options(metric.config());
  const Config named = options.with("name", keras_name(metric.name()));
  if (is_among(function, {"ctc", "dice", "huber", "log_cosh", "tversky"}) ||
      function.find("focal") != std::string::npos) {
    // Keras has these only as losses.
    const Config wrapped = keras_object("keras.losses", "function", function).with("registered_name", function);
    return keras_object("keras.metrics", "MeanMetricWrapper", named.with("fn", wrapped));
  }
  if (options.members().empty() && metric.name() == function) return function;
  return keras_object("keras.metrics", class_for(function), named);
}

Config objectives_config(const std::vector<OutputEntries>& outputs) {
  const auto for_outputs = [&](const Config& usual, const auto& entry_of) {
    const std::vector<Config> entries = mapped<Config>(outputs, entry_of);
    if (std::ranges::count(entries, usual) == std::ssize(entries)) return Config();
    return entries.size() == 1 ? entries[0] : Config::array(entries);
  };
  const Config none = Config::array();
  return {{"loss", for_outputs({}, [](const OutputEntries& output) { return output.loss; })},
          {"loss_weights", for_outputs(1.0, [](const OutputEntries& output) { return output.loss_weight; })},
          {"metrics", for_outputs(none, [](const OutputEntries& output) { return Config::array(output.metrics); })},
          {"weighted_metrics",
           for_outputs(none, [](const OutputEntries& output) { return Config::array(output.weighted_metrics); })}};
}

Config compile_config_of(const Model& model) {
  const std::optional<CompileOptions>& compiled = oribi::detail::compile_settings(model);
  const oribi::detail::KeptCompile* kept = oribi::detail::kept_compile(model);
  if (kept != nullptr && !kept->why_not_for_keras.empty()) {
    fail("a .keras file cannot hold ", kept->why_not_for_keras,
         ", which the model was loaded with; compile it anew first, or save it as .safetensors");
  }
  if (const std::string& reason = oribi::detail::why_not_compiled(model); kept == nullptr && !reason.empty()) {
    notice("the file goes without a loss, since " + reason);
  }
  if (!compiled) return kept != nullptr ? kept->settings : Config();
  if (compiled->train_step || compiled->test_step || !compiled->more_optimizers.empty()) {
    notice("a .keras file cannot hold the user's own step, so it goes without the compile settings");
    return {};
  }
  return (kept != nullptr ? kept->settings : objectives_config(output_entries(model, *compiled)))
      .with("optimizer", optimizer_entry(compiled->optimizer));
}

std::map<std::string, Tensor> optimizer_arrays_of(const Model& model, const WeightTree& weights) {
  std::map<std::string, Tensor> arrays;
  std::map<std::string, int> counts;
  const auto add = [&](const std::string& group, const std::vector<Tensor>& variables) {
    for (const Tensor& variable : variables) arrays[text(group, "/vars/", counts[group]++)] = variable;
  };
  if (!oribi::detail::compile_settings(model)) {
    add("optimizer", oribi::detail::kept_compile(model)->optimizer_variables);
    return arrays;
  }
  const std::vector<OptimizerPart> parts = oribi::detail::optimizer_parts(model, trained_weights(weights, model));
  for (const OptimizerPart& part : parts) {
    const std::string keras_class = part.optimizer.config()["class_name"].as_string();
    const bool has_rate = keras_class != "MultiOptimizer" && keras_learning_rate(part.optimizer).is_number();
    add("optimizer", keras_variables(part, has_rate));
    if (&part == parts.data()) continue;
    // Keras has those of an inner optimizer twice.
    const int number = counts[keras_class]++;
    add(text("optimizer/optimizers/", oribi::detail::snake_case(keras_class), number == 0 ? "" : text('_', number)),
        keras_variables(part, has_rate));
  }
  return arrays;
}

}  // namespace oribi::keras::detail
