#pragma once

#include <cstdint>
#include <string>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"

namespace oribi {

struct Conv1DOptions {
  std::int64_t strides = 1;
  std::string padding = "valid";  ///< Or "same", or "causal": no output depends on a later step.
  std::int64_t dilation_rate = 1;
  std::int64_t groups = 1;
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

/// A convolution over (batch, steps, channels).
class ORIBI_API Conv1D : public detail::BuiltinLayer {
 public:
  Conv1D(std::int64_t filters, std::int64_t kernel_size, Conv1DOptions options = {});
  static Conv1D from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::int64_t filters_;
  std::int64_t kernel_size_;
  Conv1DOptions options_;
  Tensor kernel_, bias_;
};

}  // namespace oribi
