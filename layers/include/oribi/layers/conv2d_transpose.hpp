#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"

namespace oribi {

struct Conv2DTransposeOptions {
  Size2D strides = 1;
  std::string padding = "valid";           ///< Or "same", which multiplies the size by the strides.
  std::optional<Size2D> output_padding{};  ///< Cells at the bottom and right; less than the strides.
  Size2D dilation_rate = 1;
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

/// The transpose of a convolution, which enlarges images. The kernel is (height, width, filters, input channels).
class ORIBI_API Conv2DTranspose : public detail::BuiltinLayer {
 public:
  Conv2DTranspose(std::int64_t filters, Size2D kernel_size, Conv2DTransposeOptions options = {});
  static Conv2DTranspose from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::int64_t filters_;
  Size2D kernel_size_;
  Conv2DTransposeOptions options_;
  Tensor kernel_, bias_;
};

}  // namespace oribi
