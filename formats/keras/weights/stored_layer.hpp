// What the two layouts of weights share: a file's layers, and how they meet a model's.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "oribi/detail/weight_order.hpp"
#include "weights/weight_tree.hpp"

namespace oribi::keras::detail {

struct WeightMatch {
  Tensor weight;
  Tensor stored;
  std::string stored_name;
};

using NamedArrays = std::vector<std::pair<std::string, Tensor>>;

struct StoredLayer {
  std::string name;  ///< Such as "encoder/dense_1"; empty if the file does not say.
  NamedArrays arrays;
};

/// Throws unless the counts and the shapes agree.
void match_layer(const WeightTree& layer, const std::vector<Tensor>& weights, const NamedArrays& stored,
                 std::vector<WeightMatch>& matches);

/// For each of the model's layers, given by its weights, the number of the stored one.
std::vector<std::size_t> pair_layers(const Model& model, const std::vector<std::vector<Tensor>>& layers,
                                     const std::vector<StoredLayer>& stored,
                                     const oribi::detail::PairingOptions& options = {});

}  // namespace oribi::keras::detail
