#pragma once

#include "kernels/optimizer.hpp"
#include "kernels/tail.hpp"

namespace oribi::cuda {

/// The end of a classifier, a sample at a time: the last dense layer, softmax cross-entropy, whether the guess was
/// right, and the gradient back through that layer. What is not wanted is absent.
struct Head {
  static constexpr std::int64_t most_classes = 16;
  static constexpr std::int64_t most_features = 2048;

  Parts parts{};       ///< If present, the features are first made from these,
  Tail features_tail;  ///< through this.
  Operand features, weights, bias, labels;
  Operand logits, losses, hits;

  Operand dlosses, dlogits;
  Tail dfeatures;
};

void launch_head(const Head& head, const Launch& launch);

}  // namespace oribi::cuda
