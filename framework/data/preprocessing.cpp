#include "preprocessing.hpp"

#include <mutex>
#include <utility>

#include "builtins.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/mutex.hpp"
#include "oribi/detail/text.hpp"

namespace oribi {
namespace {

class TransformRegistry {
 public:
  static TransformRegistry& instance() {
    return detail::lasting([] { return TransformRegistry(); });
  }

  void add(const std::string& name, TransformFactory factory) {
    const std::scoped_lock lock(mutex_);
    factories_[name] = std::move(factory);
  }

  TransformFactory find(const std::string& name) {
    const std::scoped_lock lock(mutex_);
    const auto found = factories_.find(name);
    if (found == factories_.end()) {
      detail::fail("unknown transform \"", name, "\": call register_transform for it before loading the model");
    }
    return found->second;
  }

 private:
  detail::Mutex mutex_;
  std::map<std::string, TransformFactory> factories_;
};

}  // namespace

void register_transform(const std::string& name, TransformFactory factory) {
  if (name.empty()) detail::fail("register_transform: the name is empty");
  if (!factory) detail::fail("register_transform: the factory for \"", name, "\" is empty");
  TransformRegistry::instance().add(name, std::move(factory));
}

namespace detail {

Config resizing_config(const PictureResizing& resizing) {
  return {{"size", resizing.size},
          {"interpolation", resizing.interpolation},
          {"crop_to_aspect_ratio", resizing.crop_to_aspect_ratio},
          {"antialias", resizing.antialias}};
}

PictureResizing resizing_from(const Config& config) {
  make_transform("resize", config, {});  // Checks it.
  return {config["size"].as_size(), config["interpolation"].as_string(), config["crop_to_aspect_ratio"].as_bool(),
          config["antialias"].as_bool()};
}

Transform make_transform(const std::string& name, const Config& config,
                         const std::map<std::string, Tensor>& statistics) {
  ensure_builtins();
  return TransformRegistry::instance().find(name)(config, statistics);
}

}  // namespace detail
}  // namespace oribi
