// Compile settings in a model file's description.
#include <utility>

#include "model_state.hpp"
#include "native_file.hpp"
#include "optimizer_state.hpp"
#include "oribi/detail/kept_settings.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

Config describe_metrics(const std::vector<Metric>& metrics) { return Config::array(mapped(metrics, &Metric::config)); }

std::vector<Metric> read_metrics(const Config& entries) {
  std::vector<Metric> metrics;
  for (const Config& metric : entries.items()) {
    const std::string& name = metric["name"].as_string();
    if (metric["custom"].as_bool()) {
      notice(text("the user's own metric '", name, "' is not in the file; compile again to use it"));
    } else {
      metrics.push_back(Metric::from_config(metric));
    }
  }
  return metrics;
}

Config describe_settings(const Model& model, NativeWriter& writer) {
  const ModelState& state = model.model_state();
  const Config why_not = state.why_not_compiled.empty() ? Config() : state.why_not_compiled;
  if (!state.compiled) return why_not.is_null() ? Config() : Config{{"why_not", why_not}};
  const CompileOptions& compiled = *state.compiled;
  std::vector<Config> outputs;
  outputs.reserve(compiled.outputs.size());
  for (const OutputOptions& output : compiled.outputs) {
    // A Sequential's only output changes its name when a layer is added.
    outputs.push_back({{"name", state.objectives.output_count > 1 ? output.name : ""},
                       {"loss", output.loss.config()},
                       {"loss_weight", output.loss_weight},
                       {"metrics", describe_metrics(output.metrics)}});
  }
  const Tensor iterations({}, std::vector<std::int64_t>{compiled.optimizer.iterations()});
  return {{"optimizer", compiled.optimizer.config()},
          {"iterations", writer.add("optimizer/iterations", iterations)},
          {"loss", compiled.loss.config()},
          {"metrics", describe_metrics(compiled.metrics)},
          {"outputs", Config::array(std::move(outputs))},
          {"run_eagerly", compiled.run_eagerly},
          {"why_not", why_not}};
}

void read_settings(Model& model, const Config& config, NativeFile& file) {
  if (!config.has("optimizer")) return set_not_compiled(model, config["why_not"].as_string());
  const std::string own_loss = "its file could not hold the user's own loss; pass model.optimizer() to keep that state";
  std::string why_not = config.get("why_not", "").as_string();
  const auto loss_in = [&](const Config& entry) {
    if (!entry.has("loss")) return Loss();
    if (!entry["loss"].has("custom")) return Loss::from_config(entry["loss"]);
    why_not = own_loss;
    return Loss();
  };
  CompileOptions options{.optimizer = Optimizer::from_config(config["optimizer"]),
                         .loss = loss_in(config),
                         .metrics = read_metrics(config["metrics"]),
                         .run_eagerly = config["run_eagerly"].as_bool()};
  const Config outputs = config.get("outputs", Config::array());
  for (const Config& output : outputs.items()) {
    options.outputs.push_back({output["name"].as_string(), loss_in(output), output["loss_weight"].as_number(),
                               read_metrics(output["metrics"])});
  }
  options.optimizer.state().place_on(model.device());
  file.fill(options.optimizer.state().iterations, config["iterations"]);
  if (why_not.empty()) {
    model.compile(options);
  } else {
    set_not_compiled(model, why_not, options.optimizer);
  }
}

}  // namespace

Config describe_compile(const Model& model, NativeWriter& writer) {
  Config settings = describe_settings(model, writer);
  const KeptCompile* kept = kept_compile(model);
  if (kept == nullptr) return settings;
  std::vector<Config> variables;
  variables.reserve(kept->optimizer_variables.size());
  for (const Tensor& variable : kept->optimizer_variables) {
    variables.emplace_back(writer.add(text("optimizer/kept/", variables.size()), variable));
  }
  return settings.with("kept", {{"settings", kept->settings},
                                {"optimizer_variables", Config::array(std::move(variables))},
                                {"left_out", kept->left_out},
                                {"why_not_for_keras", kept->why_not_for_keras}});
}

void read_compile(Model& model, const Config& config, NativeFile& file) {
  read_settings(model, config, file);
  if (!config.has("kept")) return;
  const Config& kept = config["kept"];
  std::vector<Tensor> variables;
  for (const Config& name : kept["optimizer_variables"].items()) variables.push_back(file.tensor(name).clone());
  keep_compile(model,
               {kept["settings"], variables, kept["left_out"].as_string(), kept["why_not_for_keras"].as_string()});
}

}  // namespace oribi::detail
