#pragma once

#include <cstdint>

#include "oribi/model.hpp"
#include "reading/blueprint.hpp"
#include "weights/weight_tree.hpp"

namespace oribi::keras::detail {

struct AssembledModel {
  Model model;
  WeightTree weights;
};

/// Connects and builds the blueprint's layers, so a blueprint serves once.
AssembledModel assemble(const Blueprint& blueprint, KerasVersion version);

}  // namespace oribi::keras::detail
