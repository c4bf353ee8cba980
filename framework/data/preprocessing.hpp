// The part of a data set's transforms that a model keeps, saves and rebuilds.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "oribi/dataset.hpp"

namespace oribi::detail {

/// The transforms that also act outside training, fitted and in order.
std::vector<Transform> preprocessing_of(const Dataset& data);

/// Rebuilds a transform from its rule's name, config and statistics. Throws if the name is not registered.
Transform make_transform(const std::string& name, const Config& config,
                         const std::map<std::string, Tensor>& statistics);

}  // namespace oribi::detail
