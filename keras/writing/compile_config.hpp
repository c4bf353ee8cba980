#pragma once

#include <vector>

#include "oribi/model.hpp"
#include "weights/weight_tree.hpp"

namespace oribi::keras::detail {

/// For a model that has an optimizer. A notice tells of each loss and metric that Keras could not load.
Config compile_config_of(const Model& model);

/// The optimizer's state, as Keras 3 lists its variables.
std::vector<Tensor> optimizer_variables_of(const Model& model, const WeightTree& weights);

}  // namespace oribi::keras::detail
