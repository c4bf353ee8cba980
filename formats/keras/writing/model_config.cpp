#include "writing/model_config.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "oribi/detail/model_access.hpp"
#include "vocabulary.hpp"
#include "writing/layer_config.hpp"

namespace oribi::keras::detail {
namespace {

using oribi::detail::ModelGraph;
using oribi::detail::ModelNode;
using oribi::detail::NodeOutput;

/// Keras calls these on a list, even of one tensor.
bool merges(const Layer& layer) { return is_builtin(layer) && traits_of(layer)->takes_list; }

/// The names of a functional model's layers, and the numbers of their calls.
class NodeNames {
 public:
  explicit NodeNames(const ModelGraph& graph) : graph_(graph) {
    std::set<std::string> taken;
    std::map<const void*, std::int64_t> counts;
    for (const ModelNode& node : graph.nodes) {
      const void* layer = &node.layer->state();
      calls_.push_back(counts[layer]++);
      if (calls_.back() > 0) continue;
      std::string name = keras_name(node.layer->name());
      while (!taken.insert(name).second) name += '_';
      names_[layer] = name;
    }
  }

  const std::string& name_of(const Layer& layer) const { return names_.at(&layer.state()); }

  Config tensor(NodeOutput output) const {
    const ModelNode& node = graph_.nodes[output.node];
    return {{"class_name", "__keras_tensor__"},
            {"config",
             {{"shape", node.shapes[output.index]},
              {"dtype", to_string(node.dtypes[output.index])},
              {"keras_history", history(output, 0)}}}};
  }

  /// Here, and only here, the calls of a nested functional model count from 1.
  Config ends(const std::vector<NodeOutput>& outputs) const {
    std::vector<Config> ends = mapped(outputs, [&](NodeOutput output) {
      return history(output, graph_.nodes[output.node].layer->type() == "Functional" ? 1 : 0);
    });
    return ends.size() == 1 ? ends[0] : Config::array(std::move(ends));
  }

 private:
  Config history(NodeOutput output, int first_call) const {
    return Config::array({name_of(*graph_.nodes[output.node].layer), calls_[output.node] + first_call, output.index});
  }

  const ModelGraph& graph_;
  std::map<const void*, std::string> names_;
  std::vector<std::int64_t> calls_;
};

class ConfigWriter {
 public:
  explicit ConfigWriter(const Model& top) : last_(top.layers().empty() ? nullptr : &top.layers().back()->state()) {}

  Config entry(const Layer& layer, const std::string& name) {
    if (!written_.insert(&layer.state()).second && !layer.weights().empty()) {
      refuse(layer, "it occurs in more than one model, or twice in a Sequential, which Keras cannot load");
    }
    const auto* model = dynamic_cast<const Model*>(&layer);
    if (model == nullptr) return keras_object("keras.layers", layer.type(), layer_options(layer, name));
    const Config config{{"name", name}, {"trainable", layer.trainable()}};
    if (!layer.trainable() && !layer.trainable_weights().empty()) {
      refuse(layer, "it is frozen but some of its layers are not; thaw it and freeze the others");
    }
    return model->type() == "Sequential" ? sequential(*model, config) : functional(*model, config);
  }

  std::vector<std::string> refusals;

 private:
  void refuse(const Layer& layer, const std::string& reason) {
    refusals.push_back(text(layer.name(), " (", layer.type(), "): ", reason));
  }

  Config layer_options(const Layer& layer, const std::string& name) {
    try {
      const Config options = keras_options_of(layer).with("name", name).with("dtype", dtype_);
      if (options.get("activation", "") == "glu" && &layer.state() != last_) {
        fail("Keras builds the layers after a glu for twice its outputs");
      }
      // Some classes without weights do not take it.
      return layer.weights().empty() ? options : options.with("trainable", layer.trainable());
    } catch (const Error& error) {
      refuse(layer, error.what());
      return Config::object();
    }
  }

  void note_precision(const ModelGraph& graph) {
    for (const ModelNode& node : graph.nodes) {
      if (std::ranges::count(node.dtypes, DType::float64) > 0) dtype_ = "float64";
    }
  }

  static Config input_entry(const ModelNode& node, const std::string& name) {
    return keras_object("keras.layers", "InputLayer",
                        {{"batch_shape", node.shapes[0]}, {"dtype", to_string(node.dtypes[0])}, {"name", name}});
  }

  Config sequential(const Model& model, const Config& config) {
    const ModelGraph& graph = oribi::detail::graph_of(model);
    note_precision(graph);
    std::set<std::string> taken;
    const auto unique_name = [&](const Layer& layer) {
      std::string name = keras_name(layer.name());
      while (!taken.insert(name).second) name += '_';
      return name;
    };
    std::vector<Config> layers;
    for (const AnyLayer& layer : model.layers()) layers.push_back(entry(*layer, unique_name(*layer)));
    if (graph.nodes.empty()) return keras_object("keras", "Sequential", config.with("layers", Config::array(layers)));
    for (const ModelNode& node : graph.nodes) {
      if (merges(*node.layer) && node.inputs.size() == 1) refuse(*node.layer, "a Sequential gives it nothing to merge");
    }
    const ModelNode& input = graph.nodes.front();
    layers.insert(layers.begin(), input_entry(input, unique_name(*input.layer)));
    return keras_object("keras", "Sequential", config.with("layers", Config::array(std::move(layers))))
        .with("build_config", {{"input_shape", input.shapes[0]}});
  }

  static Config inbound_node(const ModelNode& node, const NodeNames& names) {
    std::vector<Config> tensors = mapped(node.inputs, [&](NodeOutput input) { return names.tensor(input); });
    const Config argument =
        tensors.size() == 1 && !merges(*node.layer) ? tensors[0] : Config::array(std::move(tensors));
    // Keras refuses the argument where it means nothing.
    const bool has_modes = !is_builtin(*node.layer) || traits_of(*node.layer)->has_modes;
    return {{"args", Config::array({argument})},
            {"kwargs", node.form.training && has_modes ? Config{{"training", *node.form.training}} : Config::object()}};
  }

  Config functional(const Model& model, const Config& config) {
    const ModelGraph& graph = oribi::detail::graph_of(model);
    note_precision(graph);
    const NodeNames names(graph);
    std::vector<Config> layers;
    std::vector<NodeOutput> inputs;
    std::map<const void*, std::vector<Config>> calls;
    const auto add = [&](const Config& described, const Layer& layer) {
      layers.push_back(
          described.with("name", names.name_of(layer)).with("inbound_nodes", Config::array(calls[&layer.state()])));
    };
    for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
      const ModelNode& node = graph.nodes[i];
      if (i < graph.input_count) {
        add(input_entry(node, names.name_of(*node.layer)), *node.layer);
        inputs.push_back({i, 0});
      } else {
        for (const std::string& name : node.form.keywords)
          refuse(*node.layer, "it is called with the argument " + name);
        calls[&node.layer->state()].push_back(inbound_node(node, names));
      }
    }
    for (const AnyLayer& layer : model.layers()) add(entry(*layer, names.name_of(*layer)), *layer);
    return keras_object("keras.src.models.functional", "Functional",
                        config.with("layers", Config::array(std::move(layers)))
                            .with("input_layers", names.ends(inputs))
                            .with("output_layers", names.ends(graph.outputs)))
        .with("registered_name", "Functional");
  }

  const void* last_;
  std::set<const void*> written_;
  std::string dtype_ = "float32";
};

}  // namespace

std::string keras_name(std::string name) {
  std::ranges::replace(name, '/', '_');
  return name;
}

Config keras_object(const std::string& module, const std::string& keras_class, const Config& config) {
  return {{"module", module}, {"class_name", keras_class}, {"config", config}, {"registered_name", Config()}};
}

Config keras_config_of(const Model& model) {
  ConfigWriter writer(model);
  Config config = writer.entry(model, keras_name(model.name()));
  for (const InputSignature& input : model.signature().inputs) {
    for (const Transform& step : input.preprocessing) {
      // Keras's users scale their input themselves, but they could not tell fitted statistics.
      if (step.rule().name() == "rescale") continue;
      writer.refusals.push_back(text("the preprocessing ", step.rule().name(),
                                     ", which it took from its data set; use a ",
                                     "Rescaling or Normalization layer in its place"));
    }
  }
  if (!writer.refusals.empty()) {
    fail("a .keras file cannot hold:\n  ", join(writer.refusals, "\n  "), "\nA .safetensors file can");
  }
  return config;
}

}  // namespace oribi::keras::detail
