#pragma once

#include <cstdint>
#include <string>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"

namespace oribi {

struct Conv2DOptions {
  Size2D strides = 1;
  std::string padding = "valid";  ///< Or "same".
  Size2D dilation_rate = 1;
  std::int64_t groups = 1;  ///< Each group of filters sees only its own share of the channels.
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

/// A convolution over (batch, height, width, channels).
class ORIBI_API Conv2D : public detail::BuiltinLayer {
 public:
  Conv2D(std::int64_t filters, Size2D kernel_size, Conv2DOptions options = {});
  static Conv2D from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::int64_t filters_;
  Size2D kernel_size_;
  Conv2DOptions options_;
  Tensor kernel_, bias_;
};

}  // namespace oribi
