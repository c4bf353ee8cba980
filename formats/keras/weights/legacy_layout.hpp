// The layout of .h5 files: a group for each of the model's own layers, which lists that layer's weights.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "containers/hdf5.hpp"
#include "weights/stored_layer.hpp"

namespace oribi::keras::detail {

/// The group that lists the layers, if the file has this layout.
std::optional<std::string> legacy_root(const Hdf5Contents& file);

NamedArrays listed_arrays(const Hdf5Contents& file, const std::string& group);

/// See `match_weights`.
std::vector<WeightMatch> match_legacy_weights(const WeightTree& tree, const Hdf5Contents& file, const std::string& root,
                                              const Model* named);

}  // namespace oribi::keras::detail
