#include "weights/stored_layer.hpp"

#include "vocabulary.hpp"

namespace oribi::keras::detail {

void match_layer(const WeightTree& layer, const std::vector<Tensor>& weights, const NamedArrays& stored,
                 std::vector<WeightMatch>& matches) {
  if (weights.size() != stored.size()) {
    fail(layer.name, " has ", weights.size(), " weights, but the file holds ", stored.size(), " for it");
  }
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const auto& [name, array] = stored[i];
    if (array.shape() != weights[i].shape()) {
      fail("weight ", i, " of ", layer.name, " has shape ", weights[i].shape(), ", but '", name, "' in the file has ",
           array.shape());
    }
    matches.push_back({weights[i], array, name});
  }
}

std::vector<std::size_t> pair_layers(const Model& model, const std::vector<std::vector<Tensor>>& layers,
                                     const std::vector<StoredLayer>& stored,
                                     const oribi::detail::PairingOptions& options) {
  std::vector<oribi::detail::StoredWeights> described;
  for (const StoredLayer& layer : stored) {
    described.push_back({.layer = layer.name});
    for (const auto& [name, array] : layer.arrays) described.back().shapes.push_back(array.shape());
  }
  return oribi::detail::pair_weights(model, layers, described, options);
}

}  // namespace oribi::keras::detail
