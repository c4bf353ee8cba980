#pragma once

#include <cstdint>
#include <string>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"

namespace oribi {

struct EmbeddingOptions {
  Initializer embeddings_initializer = "random_uniform";
  Regularizer embeddings_regularizer{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Turns each whole number in [0, input_dim) into a learned vector. Any other number is an error, unless a recorded
/// model has computed it for itself: that cannot throw, and gives NaN.
class ORIBI_API Embedding : public detail::BuiltinLayer {
 public:
  Embedding(std::int64_t input_dim, std::int64_t output_dim, EmbeddingOptions options = {});
  static Embedding from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::int64_t input_dim_;
  std::int64_t output_dim_;
  EmbeddingOptions options_;
  Tensor embeddings_;
};

}  // namespace oribi
