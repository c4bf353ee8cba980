// Rebuilding the transforms that a model has saved.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "oribi/dataset.hpp"

namespace oribi::detail {

/// As the transform "resize" describes itself.
Config resizing_config(const PictureResizing& resizing);
PictureResizing resizing_from(const Config& config);

/// Rebuilds a transform from its rule's name, config and statistics. Throws if the name is not registered.
Transform make_transform(const std::string& name, const Config& config,
                         const std::map<std::string, Tensor>& statistics);

}  // namespace oribi::detail
