#include "io/layer_registry.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "core/builtins.hpp"
#include "oribi/detail/text.hpp"
#include "training/model_state.hpp"

namespace oribi {
namespace {

using LayerFactory = std::function<AnyLayer(const Config&)>;

struct LayerRegistry {
  std::mutex mutex;
  std::map<std::string, LayerFactory> factories;
};

LayerRegistry& layer_registry() {
  static LayerRegistry registry;
  return registry;
}

LayerFactory find_factory(const std::string& type) {
  detail::ensure_builtins();
  LayerRegistry& registry = layer_registry();
  const std::lock_guard lock(registry.mutex);
  const auto found = registry.factories.find(type);
  return found == registry.factories.end() ? LayerFactory() : found->second;
}

void find_unknown_types(const Config& description, std::set<std::string>& unknown) {
  if (description.has("same_as")) return;
  const std::string& type = description["class_name"].as_string();
  if (type == "Sequential") {
    for (const Config& layer : description["config"]["layers"].items()) find_unknown_types(layer, unknown);
  } else if (!find_factory(type)) {
    unknown.insert(type);
  }
}

/// Counts every use of a layer, since a few models that each repeat the one before make a number beyond any run.
class LayerCounter {
 public:
  void count(const Config& description) {
    constexpr std::int64_t most = 10000;
    const std::int64_t before = total_;
    if (description.has("same_as")) {
      const std::int64_t number = description["same_as"].as_integer();
      if (number < 0 || number >= std::ssize(sizes_)) detail::fail("there is no earlier layer number ", number);
      total_ += sizes_[number];
    } else {
      if (description["class_name"].as_string() == "Sequential") {
        for (const Config& layer : description["config"]["layers"].items()) count(layer);
      }
      sizes_.push_back(++total_ - before);
    }
    if (total_ > most) detail::fail("the model has more than ", most, " layers, the limit for a file");
  }

 private:
  std::int64_t total_ = 0;
  std::vector<std::int64_t> sizes_;  ///< Of each layer with those inside it, by the numbers that "same_as" uses.
};

/// A layer that occurs again, in the same model or a nested one, is written as the number of its first occurrence.
Config describe_once(const Layer& layer, std::vector<const detail::LayerState*>& described);

Config describe_stack(const Model& model, std::vector<const detail::LayerState*>& described) {
  std::vector<Config> layers;
  for (const AnyLayer& layer : model.layers()) layers.push_back(describe_once(*layer, described));
  return {{"input_shape", model.model_state().input}, {"layers", Config::array(std::move(layers))}};
}

Config describe_once(const Layer& layer, std::vector<const detail::LayerState*>& described) {
  if (const auto earlier = std::ranges::find(described, &layer.state()); earlier != described.end()) {
    return {{"same_as", earlier - described.begin()}};
  }
  const auto* model = dynamic_cast<const Model*>(&layer);
  const Config config = model != nullptr ? describe_stack(*model, described) : layer.config();
  described.push_back(&layer.state());
  return {{"class_name", layer.type()}, {"name", layer.name()}, {"trainable", layer.trainable()}, {"config", config}};
}

AnyLayer rebuild_once(const Config& description, std::vector<AnyLayer>& rebuilt);

AnyLayer rebuild_stack(const Config& config, std::vector<AnyLayer>& rebuilt) {
  Sequential model({}, {.input_shape = config.get("input_shape", Shape()).as_shape()});
  for (const Config& layer : config["layers"].items()) model.add(rebuild_once(layer, rebuilt));
  return model;
}

AnyLayer rebuild_once(const Config& description, std::vector<AnyLayer>& rebuilt) {
  if (description.has("same_as")) return rebuilt[description["same_as"].as_integer()];
  const std::string& type = description["class_name"].as_string();
  const std::string& name = description["name"].as_string();
  try {
    const Config& config = description["config"];
    AnyLayer layer = type == "Sequential" ? rebuild_stack(config, rebuilt) : find_factory(type)(config);
    layer->state().name = name;
    layer->state().name_is_final = true;
    layer->state().trainable = description["trainable"].as_bool();
    rebuilt.push_back(layer);
    return layer;
  } catch (const Error&) {
    detail::rethrow_with_context(name);
  }
}

}  // namespace

void register_layer(const std::string& type, std::function<AnyLayer(const Config&)> factory) {
  detail::ensure_builtins();  // First, so that the user's factory for a built-in type stays.
  const std::lock_guard lock(layer_registry().mutex);
  layer_registry().factories[type] = std::move(factory);
}

Config Model::config() const {
  std::vector<const detail::LayerState*> described;
  return describe_stack(*this, described);
}

Config detail::describe_layer(const Layer& layer) {
  std::vector<const LayerState*> described;
  Config description = describe_once(layer, described);
  LayerCounter().count(description);
  return description;
}

AnyLayer detail::rebuild_layer(const Config& description) {
  LayerCounter().count(description);
  std::set<std::string> unknown;
  find_unknown_types(description, unknown);
  if (!unknown.empty()) {
    fail("unknown layer type ", join({unknown.begin(), unknown.end()}),
         "; call register_layer for each before loading");
  }
  std::vector<AnyLayer> rebuilt;
  return rebuild_once(description, rebuilt);
}

}  // namespace oribi
