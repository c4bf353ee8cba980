#pragma once

#include <cstdint>
#include <string>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"

namespace oribi {

struct DenseOptions {
  std::string activation = "linear";
  bool use_bias = true;
  Initializer kernel_initializer = "glorot_uniform";
  Initializer bias_initializer = "zeros";
  Regularizer kernel_regularizer{};
  Regularizer bias_regularizer{};
  Regularizer activity_regularizer{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// activation(x * kernel + bias), over the last axis.
class ORIBI_API Dense : public detail::BuiltinLayer {
 public:
  explicit Dense(std::int64_t units, DenseOptions options = {});
  static Dense from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::int64_t units_;
  DenseOptions options_;
  Tensor kernel_, bias_;
};

}  // namespace oribi
