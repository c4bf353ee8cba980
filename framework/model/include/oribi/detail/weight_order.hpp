// Which of a file's weights belongs to which of a model's.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "oribi/export.h"
#include "oribi/model.hpp"

namespace oribi::detail {

/// One weight in a file, or all of one layer's.
struct StoredWeights {
  std::string layer{};   ///< Such as "encoder/dense_1"; empty if the file does not say.
  std::string weight{};  ///< Such as "kernel"; empty for all of the layer's.
  std::vector<Shape> shapes{};
};

struct PairingOptions {
  /// The file lists a nested model's layers flat, and in an order that depends on which of them were frozen.
  bool has_flat_models = false;
};

/// For each entry of `own`, which are weights of `model`, the number of its entry in `stored`. The two lists are
/// equally long, and would be in the same order for the same model.
///
/// Names that a user gave and that both sides have decide; the rest goes by order. Automatic names count only among
/// layers that lie side by side, and there only by which number is higher. Throws, naming the layers, if the names show
/// another order and do not settle it. The caller still has to check the shapes.
ORIBI_API std::vector<std::size_t> pair_weights(const Model& model, const std::vector<std::vector<Tensor>>& own,
                                                const std::vector<StoredWeights>& stored,
                                                const PairingOptions& options = {});

}  // namespace oribi::detail
