#pragma once

#include <string>
#include <vector>

#include "oribi/layer.hpp"

namespace oribi::detail {

/// A copy of the whole object, given only its base. Throws unless its class has been registered.
AnyLayer copy_layer(const Layer& layer);

std::vector<std::string> registered_layer_types();

}  // namespace oribi::detail
