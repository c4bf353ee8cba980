#include "layer_registry.hpp"

#include <map>
#include <mutex>
#include <typeindex>
#include <unordered_map>
#include <utility>

#include "builtins.hpp"
#include "file_limits.hpp"
#include "layer_state.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/model_access.hpp"
#include "oribi/detail/mutex.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

using LayerFactory = std::function<AnyLayer(const Config&)>;
using LayerCopier = AnyLayer (*)(const Layer&);

struct LayerRegistry {
  Mutex mutex;
  std::map<std::string, LayerFactory> factories;
  /// Not a std::map: MinGW's GCC 12 has no consistent order for classes in unnamed namespaces and others.
  std::unordered_map<std::type_index, LayerCopier> copiers;
};

LayerRegistry& layer_registry() {
  ensure_builtins();  // First, so that the user's factory for a built-in type stays.
  return lasting([] { return LayerRegistry(); });
}

template <class Map>
typename Map::mapped_type find_registered(Map LayerRegistry::* table, const typename Map::key_type& key) {
  LayerRegistry& registry = layer_registry();
  const std::lock_guard lock(registry.mutex);
  const auto found = (registry.*table).find(key);
  return found == (registry.*table).end() ? nullptr : found->second;
}

}  // namespace

void register_layer_factory(const std::string& type, LayerFactory factory) {
  LayerRegistry& registry = layer_registry();
  const std::lock_guard lock(registry.mutex);
  registry.factories[type] = std::move(factory);
}

void register_layer_class(const std::type_info& type, LayerCopier copy) {
  LayerRegistry& registry = layer_registry();
  const std::lock_guard lock(registry.mutex);
  registry.copiers[type] = copy;
}

bool is_layer_registered(const std::string& type) {
  return find_registered(&LayerRegistry::factories, type) != nullptr;
}

std::vector<std::string> registered_layer_types() {
  LayerRegistry& registry = layer_registry();
  const std::lock_guard lock(registry.mutex);
  return keys_in(registry.factories);
}

AnyLayer make_layer(const std::string& type, const Config& config, const std::string& name) {
  const LayerFactory factory = find_registered(&LayerRegistry::factories, type);
  if (!factory) fail("unknown layer type ", type, "; call register_layer for it first");
  claim_calls_from_file(1);
  AnyLayer layer = factory(config);
  if (!name.empty()) layer->state().set_name(name);
  return layer;
}

AnyLayer copy_layer(const Layer& layer) {
  if (typeid(layer) == typeid(Model)) return static_cast<const Model&>(layer);
  if (typeid(layer) == typeid(Sequential)) return static_cast<const Sequential&>(layer);
  const LayerCopier copy = find_registered(&LayerRegistry::copiers, typeid(layer));
  if (copy == nullptr) {
    const std::string name = layer.Layer::type();
    fail("a functional model keeps a copy of each layer, and does not know the class ", name, ": write AnyLayer(", name,
         "(...))(x), or first call register_layer with a factory that returns one");
  }
  return copy(layer);
}

}  // namespace oribi::detail
