#pragma once

#include "kernels/optimizer.hpp"
#include "kernels/tail.hpp"

namespace oribi::cuda {

/// The end of a classifier, a sample at a time: the last dense layer, softmax cross-entropy, whether the guess was
/// right, and the gradient back through that layer. What is not wanted is absent.
struct Head {
  static constexpr std::int64_t most_classes = 16;
  static constexpr std::int64_t most_features = 2048;
  static constexpr int most_parts = 32;

  Parts parts{};       ///< If present, the features are first made from these,
  Tail features_tail;  ///< through this.
  Operand features, weights, bias, labels;
  Operand logits, losses, hits;

  Operand dlosses, dlogits;
  Tail dfeatures;  ///< At most a gate, on the features.

  bool has_targets() const { return labels.type != Type::int32; }
  /// For the weights and one sample's features.
  std::int64_t shared_bytes() const { return weights.bytes() + 4 * weights.dims[0]; }
};

void launch_head(const Head& head, const Launch& launch);

}  // namespace oribi::cuda
