#pragma once

#include <optional>

#include "kernels/product.hpp"

namespace oribi::cuda {

/// The end of a classifier, a sample at a time: the last dense layer, softmax cross-entropy, whether the guess was
/// right, and the gradient back through that layer. What is not wanted is absent.
struct Head {
  static constexpr std::int64_t most_features = 2048;

  PartialSums sums{};  ///< If present, the features are first made from these and their bias,
  BufferView features_bias;
  PrintedKernel kernel;  ///< through the epilogue in this.
  BufferView features, weights, bias, labels;
  BufferView logits, losses, hits;

  BufferView dlosses, dlogits;
  BufferView dfeatures;
  std::optional<double> mask_scale;  ///< If set, that passes only where the features are positive.

  bool has_targets() const { return labels.type != Type::int32; }
  /// For the weights and one sample's features.
  std::int64_t shared_bytes() const { return weights.bytes() + 4 * weights.dims[0]; }
};

void launch_head(const Head& head, const Launch& launch);

}  // namespace oribi::cuda
