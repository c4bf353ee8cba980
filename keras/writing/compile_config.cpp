#include "writing/compile_config.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "oribi/detail/model_access.hpp"
#include "vocabulary.hpp"
#include "weights/optimizer_variables.hpp"
#include "writing/model_config.hpp"

namespace oribi::keras::detail {
namespace {

/// Keras 3 ignores `decay`, but has a schedule that does the same.
Config keras_learning_rate(const Optimizer& optimizer) {
  constexpr const char* module = "keras.optimizers.schedules";
  const Config settings = optimizer.config()["config"];
  const Config& rate = settings["learning_rate"];
  const double decay = settings.get("decay", 0).as_number();
  if (decay == 0) return rate.is_number() ? rate : keras_object(module, rate["class_name"].as_string(), rate["config"]);
  if (!rate.is_number()) fail("Keras 3 cannot combine the optimizer's decay with a schedule");
  return keras_object(module, "InverseTimeDecay",
                      {{"initial_learning_rate", rate}, {"decay_steps", 1}, {"decay_rate", decay}});
}

Config optimizer_entry(const Optimizer& optimizer) {
  const Config config = optimizer.config();
  const std::string& keras_class = config["class_name"].as_string();
  std::vector<Config::Member> settings;
  for (const auto& [key, value] : config["config"].members()) {
    if (value.is_null() || key == "decay") continue;
    if (key == "weight_decay" && value.as_number() == 0 && keras_class != "AdamW") continue;
    settings.emplace_back(key, key == "learning_rate" ? keras_learning_rate(optimizer) : value);
  }
  return keras_object("keras.optimizers", keras_class, Config::object(std::move(settings)));
}

/// The name that Keras 3 knows in every place.
std::string full_name(const std::string& function) {
  static const std::map<std::string, std::string> aliases{{"huber_loss", "huber"},
                                                          {"kld", "kl_divergence"},
                                                          {"logcosh", "log_cosh"},
                                                          {"mae", "mean_absolute_error"},
                                                          {"mape", "mean_absolute_percentage_error"},
                                                          {"mse", "mean_squared_error"},
                                                          {"msle", "mean_squared_logarithmic_error"}};
  return aliases.contains(function) ? aliases.at(function) : function;
}

std::string class_for(const std::string& function) {
  const std::string name = full_name(function);
  std::string joined;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name[i] != '_') joined += i == 0 || name[i - 1] == '_' ? static_cast<char>(name[i] - 'a' + 'A') : name[i];
  }
  return name == "kl_divergence" ? "KLDivergence" : joined;
}

/// Of a loss or metric, without those that are off.
Config function_options(const Config& config) {
  std::vector<Config::Member> options;
  for (const auto& [key, value] : config.members()) {
    if (is_among(key, {"name", "custom", "function"}) || value == false) continue;
    if (key != "label_smoothing" || value.as_number() != 0) options.emplace_back(key, value);
  }
  return Config::object(std::move(options));
}

Config loss_entry(const Loss& loss) {
  if (!loss.defined()) return {};
  const Config options = function_options(loss.config());
  if (loss.config().has("custom") || (options.has("label_smoothing") && loss.name().starts_with("sparse"))) {
    notice(text("Keras has no loss like this model's ", loss.name(), ", so the file goes without it"));
    return {};
  }
  return options.members().empty() ? full_name(loss.name())
                                   : keras_object("keras.losses", class_for(loss.name()), options);
}

Config metric_entry(const Metric& metric) {
  const std::string& function = metric.config()["function"].as_string();
  const Config options = function_options(metric.config());
  const bool has_class = !is_among(full_name(function), {"acc", "accuracy", "huber", "log_cosh"});
  if (!has_class || (options.members().empty() && metric.name() == full_name(function))) return full_name(function);
  return keras_object("keras.metrics", class_for(function), options.with("name", metric.name()));
}

void add_metrics(const std::vector<Metric>& metrics, std::vector<Config>& entries) {
  for (const Metric& metric : metrics) {
    if (metric.is_builtin()) {
      entries.push_back(metric_entry(metric));
    } else {
      notice(text("Keras has no metric like this model's ", metric.name(), ", so the file goes without it"));
    }
  }
}

}  // namespace

Config compile_config_of(const Model& model) {
  const CompileOptions& compiled = *oribi::detail::compile_settings(model);
  const std::vector<std::string> names = model.output_names();
  std::vector<OutputOptions> outputs(names.size());
  for (std::size_t i = 0; i < compiled.outputs.size(); ++i) {
    const OutputOptions& given = compiled.outputs[i];
    outputs.at(given.name.empty() ? i : std::ranges::find(names, given.name) - names.begin()) = given;
  }
  std::vector<Config> losses;
  std::vector<Config> weights;
  std::vector<Config> metrics;
  for (const OutputOptions& output : outputs) {
    losses.push_back(loss_entry(output.loss.defined() ? output.loss : compiled.loss));
    weights.emplace_back(output.loss_weight);
    std::vector<Config> own;
    add_metrics(compiled.metrics, own);
    add_metrics(output.metrics, own);
    metrics.push_back(Config::array(std::move(own)));
  }
  const auto for_outputs = [](const std::vector<Config>& entries, const Config& usual) {
    if (std::ranges::count(entries, usual) == std::ssize(entries)) return Config();
    return entries.size() == 1 ? entries[0] : Config::array(entries);
  };
  return {{"optimizer", optimizer_entry(compiled.optimizer)},
          {"loss", for_outputs(losses, {})},
          {"loss_weights", for_outputs(weights, 1.0)},
          {"metrics", for_outputs(metrics, Config::array())}};
}

std::vector<Tensor> optimizer_variables_of(const Model& model, const WeightTree& weights) {
  const Optimizer optimizer = model.optimizer();
  std::vector<Tensor> variables{Tensor({}, std::vector<std::int64_t>{optimizer.iterations()})};
  if (keras_learning_rate(optimizer).is_number()) variables.push_back(full({}, optimizer.learning_rate()));
  for (const Tensor& slot : slots_in_keras_order(model, trained_weights(weights, model), true))
    variables.push_back(slot);
  return variables;
}

}  // namespace oribi::keras::detail
