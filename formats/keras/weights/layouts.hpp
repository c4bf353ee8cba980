// Where Keras keeps each weight in an HDF5 file.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "containers/hdf5.hpp"
#include "containers/zip.hpp"
#include "reading/blueprint.hpp"
#include "weights/stored_layer.hpp"

namespace oribi::keras::detail {

/// Names the groups of one model's layers, in their order: "layers/dense/", "layers/dense_1/" and so on.
class GroupNames {
 public:
  std::string next(const std::string& keras_class);

 private:
  std::map<std::string, int> counts_;
};

/// Keras 2 on Windows put backslashes between the parts of a path.
std::string with_slashes(std::string path);

/// Finds a stored array of the right shape for every weight, and throws if one is missing or left over. The file may
/// have the layout of .keras and .weights.h5 files, or the legacy one. It goes by order, unless `named` is the
/// tree's model: then the layers' names count, which the file or else its `outline` may have.
std::vector<WeightMatch> match_weights(const WeightTree& tree, const Hdf5Contents& file, const Model* named = nullptr,
                                       const Blueprint& outline = {});

/// The optimizer's variables in Keras's order; none if the file has none.
std::vector<Tensor> stored_optimizer_variables(const Hdf5Contents& file);

/// By their paths in a .keras or .weights.h5 file.
struct LaidOutWeights {
  std::map<std::string, Tensor> arrays;
  std::vector<std::string> groups;
  std::vector<Hdf5Text> attributes;
  ZipEntries assets;  ///< For a .keras file.
};

LaidOutWeights lay_out_weights(const WeightTree& model);

/// The text of an attribute, or else an empty string.
std::string text_attribute(const Hdf5Contents& file, const std::string& group, const std::string& name);

}  // namespace oribi::keras::detail
