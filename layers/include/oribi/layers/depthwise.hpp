#pragma once

#include <cstdint>
#include <string>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"

namespace oribi {

struct DepthwiseConv2DOptions {
  Size2D strides = 1;
  std::string padding = "valid";  ///< Or "same".
  std::int64_t depth_multiplier = 1;
  Size2D dilation_rate = 1;
  std::string activation = "linear";
  bool use_bias = true;
  Initializer depthwise_initializer = "glorot_uniform";
  Initializer bias_initializer = "zeros";
  Regularizer depthwise_regularizer{};
  Regularizer bias_regularizer{};
  Regularizer activity_regularizer{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Convolves each channel by itself, with `depth_multiplier` filters.
class ORIBI_API DepthwiseConv2D : public detail::BuiltinLayer {
 public:
  explicit DepthwiseConv2D(Size2D kernel_size, DepthwiseConv2DOptions options = {});
  static DepthwiseConv2D from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  Size2D kernel_size_;
  DepthwiseConv2DOptions options_;
  Tensor kernel_, bias_;
};

struct SeparableConv2DOptions {
  Size2D strides = 1;
  std::string padding = "valid";  ///< Or "same".
  Size2D dilation_rate = 1;
  std::int64_t depth_multiplier = 1;
  std::string activation = "linear";
  bool use_bias = true;
  Initializer depthwise_initializer = "glorot_uniform";
  Initializer pointwise_initializer = "glorot_uniform";
  Initializer bias_initializer = "zeros";
  Regularizer depthwise_regularizer{};
  Regularizer pointwise_regularizer{};
  Regularizer bias_regularizer{};
  Regularizer activity_regularizer{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// A depthwise convolution, then a 1x1 convolution that mixes the channels.
class ORIBI_API SeparableConv2D : public detail::BuiltinLayer {
 public:
  SeparableConv2D(std::int64_t filters, Size2D kernel_size, SeparableConv2DOptions options = {});
  static SeparableConv2D from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::int64_t filters_;
  Size2D kernel_size_;
  SeparableConv2DOptions options_;
  Tensor depthwise_kernel_, pointwise_kernel_, bias_;
};

}  // namespace oribi
