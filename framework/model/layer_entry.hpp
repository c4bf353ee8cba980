// Layers as configs, and back.
#pragma once

#include "oribi/config.hpp"
#include "oribi/layer.hpp"

namespace oribi::detail {

/// Its type, name, `trainable` and own config.
Config describe_layer(const Layer& layer);

/// Throws, naming every type that is not registered.
AnyLayer rebuild_layer(const Config& description);

}  // namespace oribi::detail
