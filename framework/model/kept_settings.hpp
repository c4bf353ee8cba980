// How training treats the options that `keep_training_option` has kept.
#pragma once

#include <memory>
#include <string>

#include "constraints.hpp"
#include "layer_state.hpp"

namespace oribi::detail {

/// Null if the weight of that name has none.
std::shared_ptr<const Constraint> kept_constraint(const LayerState& layer, const std::string& weight);

/// Throws if the loss would lack something that this layer, or one inside it, has kept.
void check_kept_options(const LayerState& top);

}  // namespace oribi::detail
