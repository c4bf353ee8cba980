#include "reading/training.hpp"

#include <algorithm>
#include <functional>

#include "reading/layer_options.hpp"
#include "vocabulary.hpp"

namespace oribi::keras::detail {
namespace {

bool is_instance(const Config& value) { return value.is_object() && value.has("class_name"); }

/// For a message.
std::string spelling_of(const Config& entry) {
  const Config name = is_instance(entry) ? entry[entry["class_name"] == "function" ? "config" : "class_name"] : entry;
  return name.is_string() ? name.as_string() : option_text("value", name);
}

Config of_keras(const Config& entry) {
  if (is_instance(entry) && entry["class_name"] != "function" && !is_keras_class(entry)) fail("it is the user's own");
  return entry;
}

Optimizer read_optimizer(const Config& entry, KerasVersion version) {
  if (entry.is_string()) return entry.as_string();
  const Config& written = entry["config"];
  std::string keras_class = entry["class_name"].as_string();
  if (version.major == 2 && keras_class.starts_with("Custom>") && written.has("jit_compile")) {
    keras_class.erase(0, keras_class.find('>') + 1);  // So Keras 2.11 to 2.15 name their own.
  } else if (!is_keras_class(entry)) {
    fail("it is the user's own");
  }
  if (keras_class.starts_with("LossScaleOptimizer")) return read_optimizer(written["inner_optimizer"], version);

  const Config defaults = Optimizer(keras_class).config();
  Config settings = defaults["config"];
  for (auto [key, value] : written.members()) {
    if (is_neutral(key, value) || is_among(key, {"name", "jit_compile", "is_legacy_optimizer", "ema_momentum",
                                                 "ema_overwrite_frequency", "loss_scale_factor"})) {
      continue;
    }
    if (key == "lr") key = "learning_rate";
    if (key == "clipnorm" && version.major == 2 && version.minor < 4 && !version.is_tf_keras) key = "global_clipnorm";
    const bool is_known = key == "decay" || std::ranges::count(settings.members(), key, &Config::Member::first) > 0;
    if (!is_known || !is_keras_class(value)) fail("it has ", option_text(key, value));
    settings = settings.with(key, value);
  }
  return Optimizer::from_config(defaults.with("config", settings));
}

/// Keras 2 stores the metrics of one of several outputs under names that start with the output's, as oribi's logs do.
Metric read_metric(const Config& entry, const std::string& prefix) {
  Metric metric = Metric::from_config(of_keras(entry));
  if (prefix.empty() || !metric.name().starts_with(prefix)) return metric;
  return Metric::from_config(metric.config().with("name", metric.name().substr(prefix.size())));
}

void read_metrics(const Config& entry, const std::string& prefix, std::vector<Metric>& metrics) {
  if (entry.is_array()) {
    for (const Config& item : entry.items()) read_metrics(item, prefix, metrics);
  } else if (!entry.is_null()) {
    try {
      metrics.push_back(read_metric(entry, prefix));
    } catch (const Error&) {
      notice(text("oribi does not implement the file's metric ", spelling_of(entry), ", and leaves it out"));
    }
  }
}

/// One entry for each output, from a dictionary by their names, a list in their order, or one entry for all.
std::vector<Config> for_each_output(const Config& setting, const std::vector<std::string>& outputs) {
  std::vector<Config> entries(outputs.size());
  if (setting.is_array()) {
    if (setting.items().size() != outputs.size()) {
      fail("it has ", setting.items().size(), " entries for ", outputs.size(), " outputs");
    }
    entries = setting.items();
  } else if (setting.is_object() && !is_instance(setting)) {
    for (const auto& [name, entry] : setting.members()) {
      const auto found = std::ranges::find(outputs, name);
      if (found == outputs.end()) fail("it names '", name, "', which is not an output");
      entries[found - outputs.begin()] = entry;
    }
  } else {
    std::ranges::fill(entries, setting);
  }
  return entries;
}

/// A plain list is for every output in Keras 2, and has an entry for each in Keras 3.
std::vector<Config> metrics_for_each_output(const Config& metrics, const std::vector<std::string>& outputs,
                                            KerasVersion version) {
  const bool is_for_each =
      !metrics.is_array() || (metrics.items().size() == outputs.size() &&
                              (version.major > 2 || std::ranges::any_of(metrics.items(), &Config::is_array)));
  return is_for_each ? for_each_output(metrics, outputs) : std::vector(outputs.size(), metrics);
}

}  // namespace

TrainingSettings read_training(const Config& config, const std::vector<std::string>& outputs, KerasVersion version) {
  TrainingSettings training;
  std::vector<OutputOptions>& judged = training.options.outputs;
  judged.resize(outputs.size());
  const auto attempt = [&](const std::string& what, const std::function<void()>& read) {
    try {
      read();
    } catch (const Error& error) {
      training.lacking.push_back(text(what, " (", error.what(), ")"));
    }
  };

  const Config optimizer = config.get("optimizer", config.get("optimizer_config", "rmsprop"));
  attempt("the optimizer " + spelling_of(optimizer), [&] {
    training.optimizer = read_optimizer(optimizer, version);
    training.is_legacy_optimizer = version.major == 2 && optimizer.is_object() && !optimizer["config"].has("use_ema") &&
                                   !optimizer["config"].has("ema_momentum");
  });
  attempt("the setting loss", [&] {
    const std::vector<Config> losses = for_each_output(config.get("loss", {}), outputs);
    if (std::ranges::all_of(losses, &Config::is_null)) fail("there is none");
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (!losses[i].is_null())
        attempt("the loss " + spelling_of(losses[i]), [&] { judged[i].loss = Loss::from_config(of_keras(losses[i])); });
    }
  });
  attempt("the setting loss_weights", [&] {
    const std::vector<Config> weights = for_each_output(config.get("loss_weights", {}), outputs);
    for (std::size_t i = 0; i < outputs.size(); ++i)
      judged[i].loss_weight = weights[i].is_null() ? 1 : weights[i].as_number();
  });
  attempt("the setting metrics", [&] {
    const std::vector<Config> metrics = metrics_for_each_output(config.get("metrics", {}), outputs, version);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      read_metrics(metrics[i], version.major == 2 && outputs.size() > 1 ? outputs[i] + '_' : "", judged[i].metrics);
    }
  });
  if (config.get("weighted_metrics", {}).to_json().find('"') != std::string::npos) {
    notice("oribi does not implement the file's weighted_metrics, and leaves them out");
  }
  if (outputs.size() == 1 && judged[0].loss_weight == 1) {
    training.options.loss = judged[0].loss;
    training.options.metrics = judged[0].metrics;
    judged.clear();
  }
  return training;
}

}  // namespace oribi::keras::detail
