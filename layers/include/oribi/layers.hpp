// Generated from layers/table/table.cpp by the target generate_layers. Do not edit.
// clang-format off
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "oribi/dataset.hpp"
#include "oribi/detail/adapted_layer.hpp"
#include "oribi/detail/builtin_layer.hpp"
#include "oribi/detail/sequence_layers.hpp"
#include "oribi/detail/text_encoder.hpp"
#include "oribi/export.h"
#include "oribi/layers/option_values.hpp"
#include "oribi/nn.hpp"
#include "oribi/ops.hpp"

namespace oribi {

struct DenseOptions {
  /// The name of a function for the result.
  std::string activation = "linear";
  /// Whether to learn a bias.
  bool use_bias = true;
  Initializer kernel_initializer = "glorot_uniform";
  Initializer bias_initializer = "zeros";
  Regularizer kernel_regularizer{};
  Regularizer bias_regularizer{};
  /// A penalty on the output.
  Regularizer activity_regularizer{};
  Constraint kernel_constraint{};
  Constraint bias_constraint{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// `activation(x * kernel + bias)`, over the last axis.
class ORIBI_API Dense : public detail::BuiltinLayer {
 public:
  /// `units`: The length of the output's last axis.
  explicit Dense(std::int64_t units, DenseOptions options = {});
  static Dense from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::int64_t units_;
  DenseOptions options_;
  Tensor kernel_;
  Tensor bias_;
};

struct Conv1DOptions {
  /// The step between windows.
  std::int64_t strides = 1;
  /// With `"causal"`, no output depends on a later step. One of `"valid"`, `"same"`, `"causal"`.
  std::string padding = "valid";
  /// The step between a window's cells.
  std::int64_t dilation_rate = 1;
  /// Each group of filters sees only its own share of the channels.
  std::int64_t groups = 1;
  /// The name of a function for the result.
  std::string activation = "linear";
  /// Whether to learn a bias.
  bool use_bias = true;
  Initializer kernel_initializer = "glorot_uniform";
  Initializer bias_initializer = "zeros";
  Regularizer kernel_regularizer{};
  Regularizer bias_regularizer{};
  /// A penalty on the output.
  Regularizer activity_regularizer{};
  Constraint kernel_constraint{};
  Constraint bias_constraint{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// A convolution over sequences.
class ORIBI_API Conv1D : public detail::BuiltinLayer {
 public:
  /// `filters`: The number of output channels.
  /// `kernel_size`: The size of a window.
  Conv1D(std::int64_t filters, std::int64_t kernel_size, Conv1DOptions options = {});
  static Conv1D from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;

 private:
  void prepare();
  std::int64_t filters_;
  std::int64_t kernel_size_;
  Conv1DOptions options_;
  Tensor kernel_;
  Tensor bias_;
};

struct Conv2DOptions {
  /// The step between windows. A number, or a height and a width.
  Size2D strides = 1;
  /// Whether windows may reach past the edges. One of `"valid"`, `"same"`.
  std::string padding = "valid";
  /// The step between a window's cells. A number, or a height and a width.
  Size2D dilation_rate = 1;
  /// Each group of filters sees only its own share of the channels.
  std::int64_t groups = 1;
  /// The name of a function for the result.
  std::string activation = "linear";
  /// Whether to learn a bias.
  bool use_bias = true;
  Initializer kernel_initializer = "glorot_uniform";
  Initializer bias_initializer = "zeros";
  Regularizer kernel_regularizer{};
  Regularizer bias_regularizer{};
  /// A penalty on the output.
  Regularizer activity_regularizer{};
  Constraint kernel_constraint{};
  Constraint bias_constraint{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// A convolution over images.
class ORIBI_API Conv2D : public detail::BuiltinLayer {
 public:
  /// `filters`: The number of output channels.
  /// `kernel_size`: The size of a window. A number, or a height and a width.
  Conv2D(std::int64_t filters, Size2D kernel_size, Conv2DOptions options = {});
  static Conv2D from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  void prepare();
  std::int64_t filters_;
  Size2D kernel_size_;
  Conv2DOptions options_;
  Tensor kernel_;
  Tensor bias_;
};

struct Conv3DOptions {
  /// The step between windows. A number, or a depth, a height and a width.
  Size3D strides = 1;
  /// Whether windows may reach past the edges. One of `"valid"`, `"same"`.
  std::string padding = "valid";
  /// The step between a window's cells. A number, or a depth, a height and a width.
  Size3D dilation_rate = 1;
  /// Each group of filters sees only its own share of the channels.
  std::int64_t groups = 1;
  /// The name of a function for the result.
  std::string activation = "linear";
  /// Whether to learn a bias.
  bool use_bias = true;
  Initializer kernel_initializer = "glorot_uniform";
  Initializer bias_initializer = "zeros";
  Regularizer kernel_regularizer{};
  Regularizer bias_regularizer{};
  /// A penalty on the output.
  Regularizer activity_regularizer{};
  Constraint kernel_constraint{};
  Constraint bias_constraint{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// A convolution over volumes.
class ORIBI_API Conv3D : public detail::BuiltinLayer {
 public:
  /// `filters`: The number of output channels.
  /// `kernel_size`: The size of a window. A number, or a depth, a height and a width.
  Conv3D(std::int64_t filters, Size3D kernel_size, Conv3DOptions options = {});
  static Conv3D from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::int64_t filters_;
  Size3D kernel_size_;
  Conv3DOptions options_;
  Tensor kernel_;
  Tensor bias_;
};

struct Conv1DTransposeOptions {
  /// The step between windows.
  std::int64_t strides = 1;
  /// Whether windows may reach past the edges. One of `"valid"`, `"same"`.
  std::string padding = "valid";
  /// Steps to add at the end; less than the strides.
  std::optional<std::int64_t> output_padding{};
  /// The step between a window's cells.
  std::int64_t dilation_rate = 1;
  /// The name of a function for the result.
  std::string activation = "linear";
  /// Whether to learn a bias.
  bool use_bias = true;
  Initializer kernel_initializer = "glorot_uniform";
  Initializer bias_initializer = "zeros";
  Regularizer kernel_regularizer{};
  Regularizer bias_regularizer{};
  /// A penalty on the output.
  Regularizer activity_regularizer{};
  Constraint kernel_constraint{};
  Constraint bias_constraint{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// The transpose of a convolution over sequences.
class ORIBI_API Conv1DTranspose : public detail::BuiltinLayer {
 public:
  /// `filters`: The number of output channels.
  /// `kernel_size`: The size of a window.
  Conv1DTranspose(std::int64_t filters, std::int64_t kernel_size, Conv1DTransposeOptions options = {});
  static Conv1DTranspose from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  void prepare();
  std::int64_t filters_;
  std::int64_t kernel_size_;
  Conv1DTransposeOptions options_;
  Tensor kernel_;
  Tensor bias_;
};

struct Conv2DTransposeOptions {
  /// The step between windows. A number, or a height and a width.
  Size2D strides = 1;
  /// Whether windows may reach past the edges. One of `"valid"`, `"same"`.
  std::string padding = "valid";
  /// Cells to add at the bottom and right; less than the strides.
  std::optional<Size2D> output_padding{};
  /// The step between a window's cells. A number, or a height and a width.
  Size2D dilation_rate = 1;
  /// The name of a function for the result.
  std::string activation = "linear";
  /// Whether to learn a bias.
  bool use_bias = true;
  Initializer kernel_initializer = "glorot_uniform";
  Initializer bias_initializer = "zeros";
  Regularizer kernel_regularizer{};
  Regularizer bias_regularizer{};
  /// A penalty on the output.
  Regularizer activity_regularizer{};
  Constraint kernel_constraint{};
  Constraint bias_constraint{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// The transpose of a convolution. With the padding `"same"`, it multiplies the size by the strides.
class ORIBI_API Conv2DTranspose : public detail::BuiltinLayer {
 public:
  /// `filters`: The number of output channels.
  /// `kernel_size`: The size of a window. A number, or a height and a width.
  Conv2DTranspose(std::int64_t filters, Size2D kernel_size, Conv2DTransposeOptions options = {});
  static Conv2DTranspose from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  void prepare();
  std::int64_t filters_;
  Size2D kernel_size_;
  Conv2DTransposeOptions options_;
  Tensor kernel_;
  Tensor bias_;
};

struct DepthwiseConv1DOptions {
  /// The step between windows.
  std::int64_t strides = 1;
  /// Whether windows may reach past the edges. One of `"valid"`, `"same"`.
  std::string padding = "valid";
  /// The number of filters for each channel.
  std::int64_t depth_multiplier = 1;
  /// The step between a window's cells.
  std::int64_t dilation_rate = 1;
  /// The name of a function for the result.
  std::string activation = "linear";
  /// Whether to learn a bias.
  bool use_bias = true;
  Initializer depthwise_initializer = "glorot_uniform";
  Initializer bias_initializer = "zeros";
  Regularizer depthwise_regularizer{};
  Regularizer bias_regularizer{};
  /// A penalty on the output.
  Regularizer activity_regularizer{};
  Constraint depthwise_constraint{};
  Constraint bias_constraint{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Convolves each channel of a sequence by itself.
class ORIBI_API DepthwiseConv1D : public detail::BuiltinLayer {
 public:
  /// `kernel_size`: The size of a window.
  explicit DepthwiseConv1D(std::int64_t kernel_size, DepthwiseConv1DOptions options = {});
  static DepthwiseConv1D from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::int64_t kernel_size_;
  DepthwiseConv1DOptions options_;
  Tensor kernel_;
  Tensor bias_;
};

struct DepthwiseConv2DOptions {
  /// The step between windows. A number, or a height and a width.
  Size2D strides = 1;
  /// Whether windows may reach past the edges. One of `"valid"`, `"same"`.
  std::string padding = "valid";
  /// The number of filters for each channel.
  std::int64_t depth_multiplier = 1;
  /// The step between a window's cells. A number, or a height and a width.
  Size2D dilation_rate = 1;
  /// The name of a function for the result.
  std::string activation = "linear";
  /// Whether to learn a bias.
  bool use_bias = true;
  Initializer depthwise_initializer = "glorot_uniform";
  Initializer bias_initializer = "zeros";
  Regularizer depthwise_regularizer{};
  Regularizer bias_regularizer{};
  /// A penalty on the output.
  Regularizer activity_regularizer{};
  Constraint depthwise_constraint{};
  Constraint bias_constraint{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Convolves each channel by itself.
class ORIBI_API DepthwiseConv2D : public detail::BuiltinLayer {
 public:
  /// `kernel_size`: The size of a window. A number, or a height and a width.
  explicit DepthwiseConv2D(Size2D kernel_size, DepthwiseConv2DOptions options = {});
  static DepthwiseConv2D from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  Size2D kernel_size_;
  DepthwiseConv2DOptions options_;
  Tensor kernel_;
  Tensor bias_;
};

struct SeparableConv1DOptions {
  /// The step between windows.
  std::int64_t strides = 1;
  /// Whether windows may reach past the edges. One of `"valid"`, `"same"`.
  std::string padding = "valid";
  /// The step between a window's cells.
  std::int64_t dilation_rate = 1;
  /// The number of filters for each channel.
  std::int64_t depth_multiplier = 1;
  /// The name of a function for the result.
  std::string activation = "linear";
  /// Whether to learn a bias.
  bool use_bias = true;
  Initializer depthwise_initializer = "glorot_uniform";
  Initializer pointwise_initializer = "glorot_uniform";
  Initializer bias_initializer = "zeros";
  Regularizer depthwise_regularizer{};
  Regularizer pointwise_regularizer{};
  Regularizer bias_regularizer{};
  /// A penalty on the output.
  Regularizer activity_regularizer{};
  Constraint depthwise_constraint{};
  Constraint pointwise_constraint{};
  Constraint bias_constraint{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// A depthwise convolution over sequences, then a product that mixes the channels.
class ORIBI_API SeparableConv1D : public detail::BuiltinLayer {
 public:
  /// `filters`: The number of output channels.
  /// `kernel_size`: The size of a window.
  SeparableConv1D(std::int64_t filters, std::int64_t kernel_size, SeparableConv1DOptions options = {});
  static SeparableConv1D from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::int64_t filters_;
  std::int64_t kernel_size_;
  SeparableConv1DOptions options_;
  Tensor depthwise_kernel_;
  Tensor pointwise_kernel_;
  Tensor bias_;
};

struct SeparableConv2DOptions {
  /// The step between windows. A number, or a height and a width.
  Size2D strides = 1;
  /// Whether windows may reach past the edges. One of `"valid"`, `"same"`.
  std::string padding = "valid";
  /// The step between a window's cells. A number, or a height and a width.
  Size2D dilation_rate = 1;
  /// The number of filters for each channel.
  std::int64_t depth_multiplier = 1;
  /// The name of a function for the result.
  std::string activation = "linear";
  /// Whether to learn a bias.
  bool use_bias = true;
  Initializer depthwise_initializer = "glorot_uniform";
  Initializer pointwise_initializer = "glorot_uniform";
  Initializer bias_initializer = "zeros";
  Regularizer depthwise_regularizer{};
  Regularizer pointwise_regularizer{};
  Regularizer bias_regularizer{};
  /// A penalty on the output.
  Regularizer activity_regularizer{};
  Constraint depthwise_constraint{};
  Constraint pointwise_constraint{};
  Constraint bias_constraint{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// A depthwise convolution, then a 1x1 convolution that mixes the channels.
class ORIBI_API SeparableConv2D : public detail::BuiltinLayer {
 public:
  /// `filters`: The number of output channels.
  /// `kernel_size`: The size of a window. A number, or a height and a width.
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
  Tensor depthwise_kernel_;
  Tensor pointwise_kernel_;
  Tensor bias_;
};

struct EmbeddingOptions {
  Initializer embeddings_initializer = "random_uniform";
  Regularizer embeddings_regularizer{};
  Constraint embeddings_constraint{};
  /// Whether the number 0 is padding, which later layers skip.
  bool mask_zero = false;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Turns each whole number from 0 to `input_dim - 1` into a learned vector. A fraction is cut off, as in Keras. A
/// number outside that range is an error in a model's data; one that a recorded model computes for itself gives NaN.
class ORIBI_API Embedding : public detail::BuiltinLayer {
 public:
  /// `input_dim`: The number of vectors.
  /// `output_dim`: The length of each vector.
  Embedding(std::int64_t input_dim, std::int64_t output_dim, EmbeddingOptions options = {});
  static Embedding from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;

 private:
  void prepare();
  std::int64_t input_dim_;
  std::int64_t output_dim_;
  EmbeddingOptions options_;
  Tensor embeddings_;
};

struct EinsumDenseOptions {
  /// The name of a function for the result.
  std::string activation = "linear";
  /// The output's letters that a bias spans, if any.
  std::optional<std::string> bias_axes{};
  Initializer kernel_initializer = "glorot_uniform";
  Initializer bias_initializer = "zeros";
  Regularizer kernel_regularizer{};
  Regularizer bias_regularizer{};
  Constraint kernel_constraint{};
  Constraint bias_constraint{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// `activation(einsum(equation, x, kernel) + bias)`.
class ORIBI_API EinsumDense : public detail::BuiltinLayer {
 public:
  /// `equation`: Such as `"abc,cde->abde"` or `"...x,xy->...y"`.
  /// `output_shape`: Without the batch and the axes of `...`. A length that the input gives may be left open.
  EinsumDense(std::string equation, Shape output_shape, EinsumDenseOptions options = {});
  static EinsumDense from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::string equation_;
  Shape output_shape_;
  EinsumDenseOptions options_;
  Tensor kernel_;
  Tensor bias_;
};

struct Pooling1DOptions {
  /// The step between windows; by default their size.
  std::optional<std::int64_t> strides{};
  /// Whether windows may reach past the edges. One of `"valid"`, `"same"`.
  std::string padding = "valid";
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// The maximum of each window of a sequence.
class ORIBI_API MaxPooling1D : public detail::BuiltinLayer {
 public:
  /// `pool_size`: The size of a window.
  explicit MaxPooling1D(std::int64_t pool_size = 2, Pooling1DOptions options = {});
  static MaxPooling1D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::int64_t pool_size_;
  Pooling1DOptions options_;
};

struct Pooling2DOptions {
  /// The step between windows; by default their size. A number, or a height and a width.
  std::optional<Size2D> strides{};
  /// Whether windows may reach past the edges. One of `"valid"`, `"same"`.
  std::string padding = "valid";
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// The maximum of each window of an image.
class ORIBI_API MaxPooling2D : public detail::BuiltinLayer {
 public:
  /// `pool_size`: The size of a window. A number, or a height and a width.
  explicit MaxPooling2D(Size2D pool_size = 2, Pooling2DOptions options = {});
  static MaxPooling2D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Size2D pool_size_;
  Pooling2DOptions options_;
};

struct Pooling3DOptions {
  /// The step between windows; by default their size. A number, or a depth, a height and a width.
  std::optional<Size3D> strides{};
  /// Whether windows may reach past the edges. One of `"valid"`, `"same"`.
  std::string padding = "valid";
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// The maximum of each window of a volume.
class ORIBI_API MaxPooling3D : public detail::BuiltinLayer {
 public:
  /// `pool_size`: The size of a window. A number, or a depth, a height and a width.
  explicit MaxPooling3D(Size3D pool_size = 2, Pooling3DOptions options = {});
  static MaxPooling3D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Size3D pool_size_;
  Pooling3DOptions options_;
};

/// The mean of each window of a sequence. Padded cells do not count.
class ORIBI_API AveragePooling1D : public detail::BuiltinLayer {
 public:
  /// `pool_size`: The size of a window.
  explicit AveragePooling1D(std::int64_t pool_size = 2, Pooling1DOptions options = {});
  static AveragePooling1D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::int64_t pool_size_;
  Pooling1DOptions options_;
};

/// The mean of each window of an image. Padded cells do not count.
class ORIBI_API AveragePooling2D : public detail::BuiltinLayer {
 public:
  /// `pool_size`: The size of a window. A number, or a height and a width.
  explicit AveragePooling2D(Size2D pool_size = 2, Pooling2DOptions options = {});
  static AveragePooling2D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Size2D pool_size_;
  Pooling2DOptions options_;
};

/// The mean of each window of a volume. Padded cells do not count.
class ORIBI_API AveragePooling3D : public detail::BuiltinLayer {
 public:
  /// `pool_size`: The size of a window. A number, or a depth, a height and a width.
  explicit AveragePooling3D(Size3D pool_size = 2, Pooling3DOptions options = {});
  static AveragePooling3D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Size3D pool_size_;
  Pooling3DOptions options_;
};

struct GlobalPoolingOptions {
  /// Whether to keep the pooled axes, with length 1.
  bool keepdims = false;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// The maximum of each channel over the whole sequence.
class ORIBI_API GlobalMaxPooling1D : public detail::BuiltinLayer {
 public:
  explicit GlobalMaxPooling1D(GlobalPoolingOptions options = {});
  static GlobalMaxPooling1D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  GlobalPoolingOptions options_;
};

/// The maximum of each channel over the whole image.
class ORIBI_API GlobalMaxPooling2D : public detail::BuiltinLayer {
 public:
  explicit GlobalMaxPooling2D(GlobalPoolingOptions options = {});
  static GlobalMaxPooling2D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  GlobalPoolingOptions options_;
};

/// The maximum of each channel over the whole volume.
class ORIBI_API GlobalMaxPooling3D : public detail::BuiltinLayer {
 public:
  explicit GlobalMaxPooling3D(GlobalPoolingOptions options = {});
  static GlobalMaxPooling3D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  GlobalPoolingOptions options_;
};

/// The mean of each channel over the whole sequence.
class ORIBI_API GlobalAveragePooling1D : public detail::BuiltinLayer {
 public:
  explicit GlobalAveragePooling1D(GlobalPoolingOptions options = {});
  static GlobalAveragePooling1D from_config(const Config& config);
  Config config() const override;

 protected:
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;

 private:
  GlobalPoolingOptions options_;
};

/// The mean of each channel over the whole image.
class ORIBI_API GlobalAveragePooling2D : public detail::BuiltinLayer {
 public:
  explicit GlobalAveragePooling2D(GlobalPoolingOptions options = {});
  static GlobalAveragePooling2D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  GlobalPoolingOptions options_;
};

/// The mean of each channel over the whole volume.
class ORIBI_API GlobalAveragePooling3D : public detail::BuiltinLayer {
 public:
  explicit GlobalAveragePooling3D(GlobalPoolingOptions options = {});
  static GlobalAveragePooling3D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  GlobalPoolingOptions options_;
};

/// Passes its input on.
class ORIBI_API Identity : public detail::BuiltinLayer {
 public:
  explicit Identity(LayerOptions options = {});
  static Identity from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;
};

/// Makes each sample one row, which runs through the last axis first.
class ORIBI_API Flatten : public detail::BuiltinLayer {
 public:
  explicit Flatten(LayerOptions options = {});
  static Flatten from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;
};

/// Gives each sample another shape. Its values run through the last axis first.
class ORIBI_API Reshape : public detail::BuiltinLayer {
 public:
  /// `target_shape`: That of one sample. One length may be -1, for the rest.
  explicit Reshape(Shape target_shape, LayerOptions options = {});
  static Reshape from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  void prepare();
  Shape target_shape_;
};

/// Reorders the axes of each sample.
class ORIBI_API Permute : public detail::BuiltinLayer {
 public:
  /// `dims`: The new order of a sample's axes, which count from 1.
  explicit Permute(std::vector<int> dims, LayerOptions options = {});
  static Permute from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  void prepare();
  std::vector<int> dims_;
};

/// Makes a sequence of each vector.
class ORIBI_API RepeatVector : public detail::BuiltinLayer {
 public:
  /// `n`: The number of steps.
  explicit RepeatVector(std::int64_t n, LayerOptions options = {});
  static RepeatVector from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::int64_t n_;
};

/// Adds zeros at the ends of a sequence.
class ORIBI_API ZeroPadding1D : public detail::BuiltinLayer {
 public:
  /// `padding`: The cells to add. A number, or one for the start and one for the end.
  explicit ZeroPadding1D(Margin padding = 1, LayerOptions options = {});
  static ZeroPadding1D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Margin padding_;
};

/// Adds zeros around an image.
class ORIBI_API ZeroPadding2D : public detail::BuiltinLayer {
 public:
  /// `padding`: The cells to add. A number, or rows and columns; either may be a start and an end.
  explicit ZeroPadding2D(Margins2D padding = 1, LayerOptions options = {});
  static ZeroPadding2D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Margins2D padding_;
};

/// Cuts off the ends of a sequence.
class ORIBI_API Cropping1D : public detail::BuiltinLayer {
 public:
  /// `cropping`: The cells to remove. A number, or one for the start and one for the end.
  explicit Cropping1D(Margin cropping = 1, LayerOptions options = {});
  static Cropping1D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Margin cropping_;
};

/// Cuts off the edges of an image.
class ORIBI_API Cropping2D : public detail::BuiltinLayer {
 public:
  /// `cropping`: The cells to remove. A number, or rows and columns; either may be a start and an end.
  explicit Cropping2D(Margins2D cropping = 0, LayerOptions options = {});
  static Cropping2D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Margins2D cropping_;
};

/// Repeats each step.
class ORIBI_API UpSampling1D : public detail::BuiltinLayer {
 public:
  /// `size`: How many times as long the output is.
  explicit UpSampling1D(std::int64_t size = 2, LayerOptions options = {});
  static UpSampling1D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::int64_t size_;
};

struct UpSampling2DOptions {
  /// How to find values between pixels. One of `"nearest"`, `"bilinear"`, `"bicubic"`, `"lanczos3"`, `"lanczos5"`,
  /// `"area"`.
  std::string interpolation = "nearest";
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Enlarges an image by whole factors.
class ORIBI_API UpSampling2D : public detail::BuiltinLayer {
 public:
  /// `size`: How many times as large the output is. A number, or a height and a width.
  explicit UpSampling2D(Size2D size = 2, UpSampling2DOptions options = {});
  static UpSampling2D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Size2D size_;
  UpSampling2DOptions options_;
};

struct ResizingOptions {
  /// How to find values between pixels. One of `"nearest"`, `"bilinear"`, `"bicubic"`, `"lanczos3"`, `"lanczos5"`,
  /// `"area"`.
  std::string interpolation = "bilinear";
  /// Whether to cut out the middle, where it would stretch.
  bool crop_to_aspect_ratio = false;
  /// Whether to pad instead.
  bool pad_to_aspect_ratio = false;
  /// That of the padding.
  double fill_value = 0;
  /// Whether to average over all the pixels that shrink into one.
  bool antialias = false;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Brings images to one size.
class ORIBI_API Resizing : public detail::BuiltinLayer {
 public:
  /// `height`: That of the output.
  /// `width`: That of the output.
  Resizing(std::int64_t height, std::int64_t width, ResizingOptions options = {});
  static Resizing from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  void prepare();
  std::int64_t height_;
  std::int64_t width_;
  ResizingOptions options_;
};

/// The middle of each image. One that is too small is cropped to that aspect ratio and enlarged.
class ORIBI_API CenterCrop : public detail::BuiltinLayer {
 public:
  /// `height`: That of the output.
  /// `width`: That of the output.
  CenterCrop(std::int64_t height, std::int64_t width, LayerOptions options = {});
  static CenterCrop from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::int64_t height_;
  std::int64_t width_;
};

/// The sum of its inputs.
class ORIBI_API Add : public detail::BuiltinLayer {
 public:
  explicit Add(LayerOptions options = {});
  static Add from_config(const Config& config);
  Config config() const override;

 protected:
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;
};

/// The first of exactly two inputs, less the second.
class ORIBI_API Subtract : public detail::BuiltinLayer {
 public:
  explicit Subtract(LayerOptions options = {});
  static Subtract from_config(const Config& config);
  Config config() const override;

 protected:
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;
};

/// The product of its inputs.
class ORIBI_API Multiply : public detail::BuiltinLayer {
 public:
  explicit Multiply(LayerOptions options = {});
  static Multiply from_config(const Config& config);
  Config config() const override;

 protected:
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;
};

/// The mean of its inputs.
class ORIBI_API Average : public detail::BuiltinLayer {
 public:
  explicit Average(LayerOptions options = {});
  static Average from_config(const Config& config);
  Config config() const override;

 protected:
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;
};

/// The largest of its inputs, value by value.
class ORIBI_API Maximum : public detail::BuiltinLayer {
 public:
  explicit Maximum(LayerOptions options = {});
  static Maximum from_config(const Config& config);
  Config config() const override;

 protected:
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;
};

/// The least of its inputs, value by value.
class ORIBI_API Minimum : public detail::BuiltinLayer {
 public:
  explicit Minimum(LayerOptions options = {});
  static Minimum from_config(const Config& config);
  Config config() const override;

 protected:
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;
};

struct ConcatenateOptions {
  /// Any but that of the batch.
  int axis = -1;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Joins its inputs along an axis.
class ORIBI_API Concatenate : public detail::BuiltinLayer {
 public:
  explicit Concatenate(ConcatenateOptions options = {});
  static Concatenate from_config(const Config& config);
  Config config() const override;

 protected:
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;

 private:
  ConcatenateOptions options_;
};

struct DotOptions {
  /// Whether to scale both to an L2 norm of 1 first, which gives cosines.
  bool normalize = false;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// The sums of products of two samples along an axis of each.
class ORIBI_API Dot : public detail::BuiltinLayer {
 public:
  /// `axes`: One for both inputs, or one for each.
  explicit Dot(Axes axes, DotOptions options = {});
  static Dot from_config(const Config& config);
  Config config() const override;

 protected:
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;

 private:
  Axes axes_;
  DotOptions options_;
};

struct BatchNormalizationOptions {
  /// That of the channels.
  int axis = -1;
  /// That of the moving averages.
  double momentum = 0.99;
  /// Is added to the variance.
  double epsilon = 0.001;
  /// Whether to learn an offset, `beta`.
  bool center = true;
  /// Whether to learn a factor, `gamma`.
  bool scale = true;
  Initializer beta_initializer = "zeros";
  Initializer gamma_initializer = "ones";
  Initializer moving_mean_initializer = "zeros";
  Initializer moving_variance_initializer = "ones";
  Regularizer beta_regularizer{};
  Regularizer gamma_regularizer{};
  Constraint beta_constraint{};
  Constraint gamma_constraint{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Normalizes each channel by the batch's statistics in training, and by their moving averages outside it or when the
/// layer is frozen. The variance is the biased one.
class ORIBI_API BatchNormalization : public detail::BuiltinLayer {
 public:
  explicit BatchNormalization(BatchNormalizationOptions options = {});
  static BatchNormalization from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;

 private:
  BatchNormalizationOptions options_;
  Tensor gamma_;
  Tensor beta_;
  Tensor moving_mean_;
  Tensor moving_variance_;
};

struct LayerNormalizationOptions {
  /// What to normalize over. One axis or several.
  Axes axis = -1;
  /// Is added to the variance.
  double epsilon = 0.001;
  /// Whether to learn an offset, `beta`.
  bool center = true;
  /// Whether to learn a factor, `gamma`.
  bool scale = true;
  Initializer beta_initializer = "zeros";
  Initializer gamma_initializer = "ones";
  Regularizer beta_regularizer{};
  Regularizer gamma_regularizer{};
  Constraint beta_constraint{};
  Constraint gamma_constraint{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Normalizes each sample by its own mean and variance.
class ORIBI_API LayerNormalization : public detail::BuiltinLayer {
 public:
  explicit LayerNormalization(LayerNormalizationOptions options = {});
  static LayerNormalization from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  LayerNormalizationOptions options_;
  Tensor gamma_;
  Tensor beta_;
};

struct UnitNormalizationOptions {
  /// What to normalize over. One axis or several.
  Axes axis = -1;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Scales each sample to an L2 norm of 1. Zeros stay zeros.
class ORIBI_API UnitNormalization : public detail::BuiltinLayer {
 public:
  explicit UnitNormalization(UnitNormalizationOptions options = {});
  static UnitNormalization from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  UnitNormalizationOptions options_;
};

struct GroupNormalizationOptions {
  /// That of the channels.
  int axis = -1;
  /// Is added to the variance.
  double epsilon = 0.001;
  /// Whether to learn an offset, `beta`.
  bool center = true;
  /// Whether to learn a factor, `gamma`.
  bool scale = true;
  Initializer beta_initializer = "zeros";
  Initializer gamma_initializer = "ones";
  Regularizer beta_regularizer{};
  Regularizer gamma_regularizer{};
  Constraint beta_constraint{};
  Constraint gamma_constraint{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Normalizes each group of a sample's channels by its own mean and variance.
class ORIBI_API GroupNormalization : public detail::BuiltinLayer {
 public:
  /// `groups`: How many; -1 gives each channel its own.
  explicit GroupNormalization(std::int64_t groups = 32, GroupNormalizationOptions options = {});
  static GroupNormalization from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  void prepare();
  std::int64_t groups_;
  GroupNormalizationOptions options_;
  Tensor gamma_;
  Tensor beta_;
};

struct RMSNormalizationOptions {
  /// What to normalize over, which must come last. One axis or several.
  Axes axis = -1;
  /// Is added to the mean square.
  double epsilon = 1e-06;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Divides each sample by the root of its mean square, and learns a factor.
class ORIBI_API RMSNormalization : public detail::BuiltinLayer {
 public:
  explicit RMSNormalization(RMSNormalizationOptions options = {});
  static RMSNormalization from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  RMSNormalizationOptions options_;
  Tensor scale_;
};

struct SpectralNormalizationOptions {
  /// The steps that improve the estimate each time.
  std::int64_t power_iterations = 1;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// In training, first divides a layer's kernel by an estimate of its largest singular value, in place.
class ORIBI_API SpectralNormalization : public detail::BuiltinLayer {
 public:
  /// `layer`: One with a `kernel` or `embeddings`.
  explicit SpectralNormalization(AnyLayer layer, SpectralNormalizationOptions options = {});
  static SpectralNormalization from_config(const Config& config);
  Config config() const override;
  const AnyLayer& layer() const { return layer_; }
  bool traceable() const override { return layer_->traceable(); }

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  void prepare();
  Tensor kernel_;
  std::shared_ptr<detail::SpectralUse> last_use_;
  AnyLayer layer_;
  SpectralNormalizationOptions options_;
  Tensor vector_u_;
};

struct NormalizationOptions {
  /// Those whose entries have statistics of their own: one, several or none.
  Axes axis = -1;
  /// In place of `adapt`. A number, one for each channel, or a tensor.
  std::optional<Numbers> mean{};
  /// In place of `adapt`. A number, one for each channel, or a tensor.
  std::optional<Numbers> variance{};
  /// Whether to undo the normalization.
  bool invert = false;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// `(x - mean) / sqrt(variance)`, with statistics that `adapt` finds. If they are given, it has no weights. As in
/// Keras, the count is unused.
class ORIBI_API Normalization : public detail::BuiltinLayer {
 public:
  explicit Normalization(NormalizationOptions options = {});
  static Normalization from_config(const Config& config);
  Config config() const override;
  /// Takes the statistics of these samples.
  void adapt(const Tensor& x);
  void adapt(const Dataset& data);

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  void prepare();
  NormalizationOptions options_;
  Tensor mean_;
  Tensor variance_;
  Tensor count_;
};

struct RescalingOptions {
  /// Is added after that. A number, one for each channel, or a tensor.
  Numbers offset = 0.0;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// `x * scale + offset`, as floats. A scale of `1 / 255.0` makes a model right on raw pictures.
class ORIBI_API Rescaling : public detail::BuiltinLayer {
 public:
  /// `scale`: The factor. A number, one for each channel, or a tensor.
  explicit Rescaling(Numbers scale, RescalingOptions options = {});
  static Rescaling from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  void prepare();
  Numbers scale_;
  RescalingOptions options_;
};

/// Applies a function by its Keras name.
class ORIBI_API Activation : public detail::BuiltinLayer {
 public:
  /// `activation`: Such as `"relu"`, `"gelu"` or `"softmax"`. The error for an unknown one lists them all.
  explicit Activation(std::string activation, LayerOptions options = {});
  static Activation from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::string activation_;
};

struct ReLUOptions {
  /// Where the slope of 1 ends.
  std::optional<double> max_value{};
  /// The slope on the left.
  double negative_slope = 0;
  /// Where the slope of 1 starts.
  double threshold = 0;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// `min(x, max_value)` above the threshold, and `negative_slope * (x - threshold)` elsewhere.
class ORIBI_API ReLU : public detail::BuiltinLayer {
 public:
  explicit ReLU(ReLUOptions options = {});
  static ReLU from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  ReLUOptions options_;
};

/// `x` above 0, and `negative_slope * x` elsewhere.
class ORIBI_API LeakyReLU : public detail::BuiltinLayer {
 public:
  /// `negative_slope`: The slope on the left.
  explicit LeakyReLU(double negative_slope = 0.3, LayerOptions options = {});
  static LeakyReLU from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  double negative_slope_;
};

/// `x` above 0, and `alpha * (exp(x) - 1)` elsewhere.
class ORIBI_API ELU : public detail::BuiltinLayer {
 public:
  /// `alpha`: The scale of the negative part.
  explicit ELU(double alpha = 1, LayerOptions options = {});
  static ELU from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  double alpha_;
};

struct PReLUOptions {
  Initializer alpha_initializer = "zeros";
  Regularizer alpha_regularizer{};
  Constraint alpha_constraint{};
  /// A sample's axes, from 1, that share a slope; 1 and 2 give images one for each channel.
  Axes shared_axes{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// A leaky ReLU that learns its slopes.
class ORIBI_API PReLU : public detail::BuiltinLayer {
 public:
  explicit PReLU(PReLUOptions options = {});
  static PReLU from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  PReLUOptions options_;
  Tensor alpha_;
};

/// Turns scores into probabilities.
class ORIBI_API Softmax : public detail::BuiltinLayer {
 public:
  /// `axis`: What sums to 1. One axis or several.
  explicit Softmax(Axes axis = -1, LayerOptions options = {});
  static Softmax from_config(const Config& config);
  Config config() const override;

 protected:
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;

 private:
  Axes axis_;
};

struct DropoutOptions {
  /// That of the mask, with the batch axis; it broadcasts. A length left open (`any_size` in C++, `None` in Python,
  /// `NA` in R) is the input's.
  Shape noise_shape{};
  /// By default, one that the global seed determines.
  std::optional<std::uint64_t> seed{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// In training, zeroes a share of the values and scales the rest by `1 / (1 - rate)`.
class ORIBI_API Dropout : public detail::BuiltinLayer {
 public:
  /// `rate`: The share to drop.
  explicit Dropout(double rate, DropoutOptions options = {});
  static Dropout from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  double rate_;
  DropoutOptions options_;
  std::optional<SeedGenerator> generator_;
};

struct NoiseOptions {
  /// By default, one that the global seed determines.
  std::optional<std::uint64_t> seed{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Dropout of whole channels of a sequence.
class ORIBI_API SpatialDropout1D : public detail::BuiltinLayer {
 public:
  /// `rate`: The share to drop.
  explicit SpatialDropout1D(double rate, NoiseOptions options = {});
  static SpatialDropout1D from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  double rate_;
  NoiseOptions options_;
  std::optional<SeedGenerator> generator_;
};

/// Dropout of whole channels of an image.
class ORIBI_API SpatialDropout2D : public detail::BuiltinLayer {
 public:
  /// `rate`: The share to drop.
  explicit SpatialDropout2D(double rate, NoiseOptions options = {});
  static SpatialDropout2D from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  double rate_;
  NoiseOptions options_;
  std::optional<SeedGenerator> generator_;
};

struct AlphaDropoutOptions {
  /// That of the mask, with the batch axis; it broadcasts. A length left open (`any_size` in C++, `None` in Python,
  /// `NA` in R) is the input's.
  Shape noise_shape{};
  /// By default, one that the global seed determines.
  std::optional<std::uint64_t> seed{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Dropout for the activation `"selu"`: it keeps a mean of 0 and a variance of 1.
class ORIBI_API AlphaDropout : public detail::BuiltinLayer {
 public:
  /// `rate`: The share to drop.
  explicit AlphaDropout(double rate, AlphaDropoutOptions options = {});
  static AlphaDropout from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  double rate_;
  AlphaDropoutOptions options_;
  std::optional<SeedGenerator> generator_;
};

/// In training, multiplies by normal noise with mean 1 and the variance `rate / (1 - rate)`.
class ORIBI_API GaussianDropout : public detail::BuiltinLayer {
 public:
  /// `rate`: The share to drop.
  explicit GaussianDropout(double rate, NoiseOptions options = {});
  static GaussianDropout from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  double rate_;
  NoiseOptions options_;
  std::optional<SeedGenerator> generator_;
};

/// In training, adds normal noise with mean 0.
class ORIBI_API GaussianNoise : public detail::BuiltinLayer {
 public:
  /// `stddev`: That of the noise.
  explicit GaussianNoise(double stddev, NoiseOptions options = {});
  static GaussianNoise from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  double stddev_;
  NoiseOptions options_;
  std::optional<SeedGenerator> generator_;
};

struct RandomFlipOptions {
  /// By default, one that the global seed determines.
  std::optional<std::uint64_t> seed{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// In training, mirrors half of the images.
class ORIBI_API RandomFlip : public detail::BuiltinLayer {
 public:
  /// `mode`: The directions. One of `"horizontal"`, `"vertical"`, `"horizontal_and_vertical"`.
  explicit RandomFlip(std::string mode = "horizontal_and_vertical", RandomFlipOptions options = {});
  static RandomFlip from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::string mode_;
  RandomFlipOptions options_;
  std::optional<SeedGenerator> generator_;
};

struct RandomWarpOptions {
  /// What lies outside the image. One of `"reflect"`, `"constant"`, `"nearest"`, `"wrap"`.
  std::string fill_mode = "reflect";
  /// How to find values between pixels. One of `"nearest"`, `"bilinear"`.
  std::string interpolation = "bilinear";
  /// By default, one that the global seed determines.
  std::optional<std::uint64_t> seed{};
  /// That of the mode `"constant"`.
  double fill_value = 0;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// In training, turns images counterclockwise.
class ORIBI_API RandomRotation : public detail::BuiltinLayer {
 public:
  /// `factor`: A share of a full turn. A number for as much either way, or a lower and an upper bound.
  explicit RandomRotation(Factor factor, RandomWarpOptions options = {});
  static RandomRotation from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  Factor factor_;
  RandomWarpOptions options_;
  std::optional<SeedGenerator> generator_;
};

/// In training, zooms out by a positive share, and in by a negative one.
class ORIBI_API RandomZoom : public detail::BuiltinLayer {
 public:
  /// `height_factor`: A share of the height. A number for as much either way, or a lower and an upper bound.
  /// `width_factor`: A share of the width; by default the aspect ratio stays. A number for as much either way, or a
  /// lower and an upper bound.
  explicit RandomZoom(Factor height_factor, OptionalFactor width_factor = std::nullopt, RandomWarpOptions options = {});
  static RandomZoom from_config(const Config& config);
  Config config() const override;
  RandomZoom(Factor height_factor, RandomWarpOptions options);
  /// Without this, `RandomZoom({lower, upper})` could also mean a copy of `RandomZoom(lower, upper)`.
  explicit RandomZoom(const double (&height_factor)[2]);

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  Factor height_factor_;
  OptionalFactor width_factor_;
  RandomWarpOptions options_;
  std::optional<SeedGenerator> generator_;
};

/// In training, shifts images down and right.
class ORIBI_API RandomTranslation : public detail::BuiltinLayer {
 public:
  /// `height_factor`: A share of the height. A number for as much either way, or a lower and an upper bound.
  /// `width_factor`: A share of the width. A number for as much either way, or a lower and an upper bound.
  RandomTranslation(Factor height_factor, Factor width_factor, RandomWarpOptions options = {});
  static RandomTranslation from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  Factor height_factor_;
  Factor width_factor_;
  RandomWarpOptions options_;
  std::optional<SeedGenerator> generator_;
};

struct RandomContrastOptions {
  /// Results are clipped to it.
  std::array<double, 2> value_range = {0, 255};
  /// By default, one that the global seed determines.
  std::optional<std::uint64_t> seed{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// In training, multiplies each channel's distance from its mean by `1 - lower` to `1 + upper`.
class ORIBI_API RandomContrast : public detail::BuiltinLayer {
 public:
  /// `factor`: `lower` and `upper`, or a number for both.
  explicit RandomContrast(Factor factor, RandomContrastOptions options = {});
  static RandomContrast from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  void prepare();
  Factor factor_;
  RandomContrastOptions options_;
  std::optional<SeedGenerator> generator_;
};

struct RandomBrightnessOptions {
  /// Results are clipped to it.
  std::array<double, 2> value_range = {0, 255};
  /// By default, one that the global seed determines.
  std::optional<std::uint64_t> seed{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// In training, adds one number to all values of an image.
class ORIBI_API RandomBrightness : public detail::BuiltinLayer {
 public:
  /// `factor`: A share of the width of `value_range`. A number for as much either way, or a lower and an upper bound.
  explicit RandomBrightness(Factor factor, RandomBrightnessOptions options = {});
  static RandomBrightness from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  void prepare();
  Factor factor_;
  RandomBrightnessOptions options_;
  std::optional<SeedGenerator> generator_;
};

/// In training, cuts a batch's images at one random place. Outside it, or if they are too small, it resizes their
/// largest middle part of that aspect ratio.
class ORIBI_API RandomCrop : public detail::BuiltinLayer {
 public:
  /// `height`: That of the output.
  /// `width`: That of the output.
  RandomCrop(std::int64_t height, std::int64_t width, NoiseOptions options = {});
  static RandomCrop from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::int64_t height_;
  std::int64_t width_;
  NoiseOptions options_;
  std::optional<SeedGenerator> generator_;
};

/// In training, blends each sample with another of its batch, and `fit` their targets. Given a list of samples and
/// one-hot labels, it gives both.
class ORIBI_API MixUp : public detail::BuiltinLayer {
 public:
  /// `alpha`: Shares are drawn from Beta(alpha, alpha).
  explicit MixUp(double alpha = 0.2, NoiseOptions options = {});
  static MixUp from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;

 private:
  double alpha_;
  NoiseOptions options_;
  std::optional<SeedGenerator> generator_;
};

/// The same for images, with a rectangle of one in the other. Targets count by the areas.
class ORIBI_API CutMix : public detail::BuiltinLayer {
 public:
  /// `factor`: For each batch, alpha is drawn from 0 to this, or between a lower and an upper bound.
  explicit CutMix(Factor factor = 1.0, NoiseOptions options = {});
  static CutMix from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;

 private:
  void prepare();
  Factor factor_;
  NoiseOptions options_;
  std::optional<SeedGenerator> generator_;
};

/// Masks the steps whose values all equal `mask_value`, and makes them zeros.
class ORIBI_API Masking : public detail::BuiltinLayer {
 public:
  /// `mask_value`: What padding holds.
  explicit Masking(double mask_value = 0, LayerOptions options = {});
  static Masking from_config(const Config& config);
  Config config() const override;

 protected:
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;

 private:
  double mask_value_;
};

struct SimpleRNNOptions {
  /// The name of the function for the new values.
  std::string activation = "tanh";
  /// Whether to learn a bias.
  bool use_bias = true;
  Initializer kernel_initializer = "glorot_uniform";
  Initializer recurrent_initializer = "orthogonal";
  Initializer bias_initializer = "zeros";
  Regularizer kernel_regularizer{};
  Regularizer recurrent_regularizer{};
  Regularizer bias_regularizer{};
  Constraint kernel_constraint{};
  Constraint recurrent_constraint{};
  Constraint bias_constraint{};
  /// The share of the inputs to drop in training, the same ones at each step.
  double dropout = 0;
  /// The same for the state.
  double recurrent_dropout = 0;
  /// By default, one that the global seed determines.
  std::optional<std::uint64_t> seed{};
  /// Whether to give the output of each step, and not only of the last.
  bool return_sequences = false;
  /// Whether the last states are further outputs.
  bool return_state = false;
  /// Whether to start with the last step. The outputs then come in that order.
  bool go_backwards = false;
  /// Whether each sample goes on from the state of that in its place in the batch before.
  bool stateful = false;
  /// Has no effect.
  bool unroll = false;
  /// Whether a masked step gives zeros, and not the output before it.
  bool zero_output_for_mask = false;
  /// As in Keras 2: the steps are the first axis, and so each batch is one run of them.
  bool time_major = false;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// `h = activation(x * kernel + h * recurrent_kernel + bias)`, step by step.
class ORIBI_API SimpleRNN : public detail::RecurrentLayer {
 public:
  /// `units`: The length of the output and of each state.
  explicit SimpleRNN(std::int64_t units, SimpleRNNOptions options = {});
  static SimpleRNN from_config(const Config& config);
  Config config() const override;

 private:
  void prepare();
  std::int64_t units_;
  SimpleRNNOptions options_;
};

struct LSTMOptions {
  /// The name of the function for the new values.
  std::string activation = "tanh";
  /// The name of the function for the gates.
  std::string recurrent_activation = "sigmoid";
  /// Whether to learn a bias.
  bool use_bias = true;
  Initializer kernel_initializer = "glorot_uniform";
  Initializer recurrent_initializer = "orthogonal";
  Initializer bias_initializer = "zeros";
  /// Whether the forget gate's bias starts at 1.
  bool unit_forget_bias = true;
  Regularizer kernel_regularizer{};
  Regularizer recurrent_regularizer{};
  Regularizer bias_regularizer{};
  Constraint kernel_constraint{};
  Constraint recurrent_constraint{};
  Constraint bias_constraint{};
  /// The share of the inputs to drop in training, the same ones at each step.
  double dropout = 0;
  /// The same for the state.
  double recurrent_dropout = 0;
  /// By default, one that the global seed determines.
  std::optional<std::uint64_t> seed{};
  /// Whether to give the output of each step, and not only of the last.
  bool return_sequences = false;
  /// Whether the last states are further outputs.
  bool return_state = false;
  /// Whether to start with the last step. The outputs then come in that order.
  bool go_backwards = false;
  /// Whether each sample goes on from the state of that in its place in the batch before.
  bool stateful = false;
  /// Has no effect.
  bool unroll = false;
  /// Whether a masked step gives zeros, and not the output before it.
  bool zero_output_for_mask = false;
  /// As in Keras 2: the steps are the first axis, and so each batch is one run of them.
  bool time_major = false;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Long short-term memory. Its states are h and c, and its gates lie in the order i, f, c, o.
class ORIBI_API LSTM : public detail::RecurrentLayer {
 public:
  /// `units`: The length of the output and of each state.
  explicit LSTM(std::int64_t units, LSTMOptions options = {});
  static LSTM from_config(const Config& config);
  Config config() const override;

 private:
  void prepare();
  std::int64_t units_;
  LSTMOptions options_;
};

struct GRUOptions {
  /// The name of the function for the new values.
  std::string activation = "tanh";
  /// The name of the function for the gates.
  std::string recurrent_activation = "sigmoid";
  /// Whether to learn a bias.
  bool use_bias = true;
  Initializer kernel_initializer = "glorot_uniform";
  Initializer recurrent_initializer = "orthogonal";
  Initializer bias_initializer = "zeros";
  Regularizer kernel_regularizer{};
  Regularizer recurrent_regularizer{};
  Regularizer bias_regularizer{};
  Constraint kernel_constraint{};
  Constraint recurrent_constraint{};
  Constraint bias_constraint{};
  /// The share of the inputs to drop in training, the same ones at each step.
  double dropout = 0;
  /// The same for the state.
  double recurrent_dropout = 0;
  /// By default, one that the global seed determines.
  std::optional<std::uint64_t> seed{};
  /// Whether to give the output of each step, and not only of the last.
  bool return_sequences = false;
  /// Whether the last states are further outputs.
  bool return_state = false;
  /// Whether to start with the last step. The outputs then come in that order.
  bool go_backwards = false;
  /// Whether each sample goes on from the state of that in its place in the batch before.
  bool stateful = false;
  /// Has no effect.
  bool unroll = false;
  /// Whether a masked step gives zeros, and not the output before it.
  bool zero_output_for_mask = false;
  /// As in Keras 2: the steps are the first axis, and so each batch is one run of them.
  bool time_major = false;
  /// Whether the reset gate comes after the recurrent product, which then has a row of the bias too.
  bool reset_after = true;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// A gated recurrent unit. Its gates lie in the order z, r, h.
class ORIBI_API GRU : public detail::RecurrentLayer {
 public:
  /// `units`: The length of the output and of each state.
  explicit GRU(std::int64_t units, GRUOptions options = {});
  static GRU from_config(const Config& config);
  Config config() const override;

 private:
  void prepare();
  std::int64_t units_;
  GRUOptions options_;
};

struct ConvLSTM2DOptions {
  /// The step between windows. A number, or a height and a width.
  Size2D strides = 1;
  /// Whether windows may reach past the edges. One of `"valid"`, `"same"`.
  std::string padding = "valid";
  /// The step between a window's cells. A number, or a height and a width.
  Size2D dilation_rate = 1;
  /// The name of the function for the new values.
  std::string activation = "tanh";
  /// The name of the function for the gates.
  std::string recurrent_activation = "sigmoid";
  /// Whether to learn a bias.
  bool use_bias = true;
  Initializer kernel_initializer = "glorot_uniform";
  Initializer recurrent_initializer = "orthogonal";
  Initializer bias_initializer = "zeros";
  /// Whether the forget gate's bias starts at 1.
  bool unit_forget_bias = true;
  Regularizer kernel_regularizer{};
  Regularizer recurrent_regularizer{};
  Regularizer bias_regularizer{};
  Constraint kernel_constraint{};
  Constraint recurrent_constraint{};
  Constraint bias_constraint{};
  /// The share of the inputs to drop in training, the same ones at each step.
  double dropout = 0;
  /// The same for the state.
  double recurrent_dropout = 0;
  /// By default, one that the global seed determines.
  std::optional<std::uint64_t> seed{};
  /// Whether to give the output of each step, and not only of the last.
  bool return_sequences = false;
  /// Whether the last states are further outputs.
  bool return_state = false;
  /// Whether to start with the last step. The outputs then come in that order.
  bool go_backwards = false;
  /// Whether each sample goes on from the state of that in its place in the batch before.
  bool stateful = false;
  /// Has no effect.
  bool unroll = false;
  /// Whether a masked step gives zeros, and not the output before it.
  bool zero_output_for_mask = false;
  /// As in Keras 2: the steps are the first axis, and so each batch is one run of them.
  bool time_major = false;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// An LSTM over images, whose products are convolutions.
class ORIBI_API ConvLSTM2D : public detail::RecurrentLayer {
 public:
  /// `filters`: The number of channels of the output and of each state.
  /// `kernel_size`: The size of a window. A number, or a height and a width.
  ConvLSTM2D(std::int64_t filters, Size2D kernel_size, ConvLSTM2DOptions options = {});
  static ConvLSTM2D from_config(const Config& config);
  Config config() const override;

 private:
  void prepare();
  void build(const Shape& input_shape) override;
  std::vector<Shape> state_shapes(const Shape& input) const override;
  Run run(const Tensor& x, std::vector<Tensor> states, const Tensor& mask, bool training) const override;
  std::int64_t filters_;
  Size2D kernel_size_;
  ConvLSTM2DOptions options_;
};

struct SimpleRNNCellOptions {
  /// The name of the function for the new values.
  std::string activation = "tanh";
  /// Whether to learn a bias.
  bool use_bias = true;
  Initializer kernel_initializer = "glorot_uniform";
  Initializer recurrent_initializer = "orthogonal";
  Initializer bias_initializer = "zeros";
  Regularizer kernel_regularizer{};
  Regularizer recurrent_regularizer{};
  Regularizer bias_regularizer{};
  Constraint kernel_constraint{};
  Constraint recurrent_constraint{};
  Constraint bias_constraint{};
  /// The share of the inputs to drop in training, the same ones at each step.
  double dropout = 0;
  /// The same for the state.
  double recurrent_dropout = 0;
  /// By default, one that the global seed determines.
  std::optional<std::uint64_t> seed{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// One step of a `SimpleRNN`, for `RNN`.
class ORIBI_API SimpleRNNCell : public detail::RecurrentCell {
 public:
  /// `units`: The length of the output and of each state.
  explicit SimpleRNNCell(std::int64_t units, SimpleRNNCellOptions options = {});
  static SimpleRNNCell from_config(const Config& config);
  Config config() const override;

 private:
  void prepare();
  std::int64_t units_;
  SimpleRNNCellOptions options_;
};

struct LSTMCellOptions {
  /// The name of the function for the new values.
  std::string activation = "tanh";
  /// The name of the function for the gates.
  std::string recurrent_activation = "sigmoid";
  /// Whether to learn a bias.
  bool use_bias = true;
  Initializer kernel_initializer = "glorot_uniform";
  Initializer recurrent_initializer = "orthogonal";
  Initializer bias_initializer = "zeros";
  /// Whether the forget gate's bias starts at 1.
  bool unit_forget_bias = true;
  Regularizer kernel_regularizer{};
  Regularizer recurrent_regularizer{};
  Regularizer bias_regularizer{};
  Constraint kernel_constraint{};
  Constraint recurrent_constraint{};
  Constraint bias_constraint{};
  /// The share of the inputs to drop in training, the same ones at each step.
  double dropout = 0;
  /// The same for the state.
  double recurrent_dropout = 0;
  /// By default, one that the global seed determines.
  std::optional<std::uint64_t> seed{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// One step of an `LSTM`, for `RNN`.
class ORIBI_API LSTMCell : public detail::RecurrentCell {
 public:
  /// `units`: The length of the output and of each state.
  explicit LSTMCell(std::int64_t units, LSTMCellOptions options = {});
  static LSTMCell from_config(const Config& config);
  Config config() const override;

 private:
  void prepare();
  std::int64_t units_;
  LSTMCellOptions options_;
};

struct GRUCellOptions {
  /// The name of the function for the new values.
  std::string activation = "tanh";
  /// The name of the function for the gates.
  std::string recurrent_activation = "sigmoid";
  /// Whether to learn a bias.
  bool use_bias = true;
  Initializer kernel_initializer = "glorot_uniform";
  Initializer recurrent_initializer = "orthogonal";
  Initializer bias_initializer = "zeros";
  Regularizer kernel_regularizer{};
  Regularizer recurrent_regularizer{};
  Regularizer bias_regularizer{};
  Constraint kernel_constraint{};
  Constraint recurrent_constraint{};
  Constraint bias_constraint{};
  /// The share of the inputs to drop in training, the same ones at each step.
  double dropout = 0;
  /// The same for the state.
  double recurrent_dropout = 0;
  /// By default, one that the global seed determines.
  std::optional<std::uint64_t> seed{};
  /// Whether the reset gate comes after the recurrent product, which then has a row of the bias too.
  bool reset_after = true;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// One step of a `GRU`, for `RNN`.
class ORIBI_API GRUCell : public detail::RecurrentCell {
 public:
  /// `units`: The length of the output and of each state.
  explicit GRUCell(std::int64_t units, GRUCellOptions options = {});
  static GRUCell from_config(const Config& config);
  Config config() const override;

 private:
  void prepare();
  std::int64_t units_;
  GRUCellOptions options_;
};

/// Built-in cells as one, each of which takes the output of the one before.
class ORIBI_API StackedRNNCells : public detail::RecurrentCell {
 public:
  /// `cells`: Its states are theirs, in this order.
  explicit StackedRNNCells(std::vector<AnyLayer> cells, LayerOptions options = {});
  static StackedRNNCells from_config(const Config& config);
  Config config() const override;
  const std::vector<AnyLayer>& cells() const { return cells_; }
  std::vector<std::int64_t> state_size() const override;
  Run over_steps(const Tensor& x, std::vector<Tensor> states, const Tensor& mask, bool training,
                 bool backwards) const override;

 private:
  void prepare();
  void build(const Shape& input_shape) override;
  std::vector<AnyLayer> cells_;
};

struct RNNOptions {
  /// Whether to give the output of each step, and not only of the last.
  bool return_sequences = false;
  /// Whether the last states are further outputs.
  bool return_state = false;
  /// Whether to start with the last step. The outputs then come in that order.
  bool go_backwards = false;
  /// Whether each sample goes on from the state of that in its place in the batch before.
  bool stateful = false;
  /// Has no effect.
  bool unroll = false;
  /// Whether a masked step gives zeros, and not the output before it.
  bool zero_output_for_mask = false;
  /// As in Keras 2: the steps are the first axis, and so each batch is one run of them.
  bool time_major = false;
  /// The length of each state of a cell of your own.
  Shape state_size{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Runs a cell over the steps: a built-in one, or any layer or model.
class ORIBI_API RNN : public detail::RecurrentLayer {
 public:
  /// `cell`: Takes a step and the states, and gives an output and the next states.
  explicit RNN(AnyLayer cell, RNNOptions options = {});
  static RNN from_config(const Config& config);
  Config config() const override;
  const AnyLayer& cell() const { return cell_; }
  bool traceable() const override { return cell_->traceable(); }

 private:
  void prepare();
  void build(const Shape& input_shape) override;
  std::vector<Shape> state_shapes(const Shape& input) const override;
  Run run(const Tensor& x, std::vector<Tensor> states, const Tensor& mask, bool training) const override;
  AnyLayer cell_;
  RNNOptions options_;
};

struct BidirectionalOptions {
  /// How to join their outputs. One of `"concat"`, `"sum"`, `"mul"`, `"ave"`, or none.
  std::optional<std::string> merge_mode = "concat";
  /// By default like the first, with weights of its own.
  std::optional<AnyLayer> backward_layer{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Runs a recurrent layer forwards, and a second one backwards.
class ORIBI_API Bidirectional : public detail::BuiltinLayer {
 public:
  /// `layer`: The layer inside.
  explicit Bidirectional(AnyLayer layer, BidirectionalOptions options = {});
  static Bidirectional from_config(const Config& config);
  Config config() const override;
  const AnyLayer& forward_layer() const { return layer_; }
  const AnyLayer& backward_layer() const { return *options_.backward_layer; }

 protected:
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;

 private:
  void prepare();
  AnyLayer layer_;
  BidirectionalOptions options_;
};

/// Applies a layer or a model to each step.
class ORIBI_API TimeDistributed : public detail::BuiltinLayer {
 public:
  /// `layer`: The layer inside.
  explicit TimeDistributed(AnyLayer layer, LayerOptions options = {});
  static TimeDistributed from_config(const Config& config);
  Config config() const override;
  const AnyLayer& layer() const { return layer_; }
  bool traceable() const override { return layer_->traceable(); }

 protected:
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;

 private:
  void prepare();
  void build(const Shape& input_shape) override;
  AnyLayer layer_;
};

struct MultiHeadAttentionOptions {
  /// The width of a head's values; by default `key_dim`.
  std::optional<std::int64_t> value_dim{};
  /// The share of the attention's weights to drop in training.
  double dropout = 0;
  /// Whether to learn biases.
  bool use_bias = true;
  /// What replaces the query's last axis; by default nothing.
  Shape output_shape{};
  /// Those to attend over; by default all between the batch and the last.
  Axes attention_axes{};
  /// A query sees only keys that are fewer steps away.
  std::optional<std::int64_t> sliding_window{};
  Initializer kernel_initializer = "glorot_uniform";
  Initializer bias_initializer = "zeros";
  Regularizer kernel_regularizer{};
  Regularizer bias_regularizer{};
  Constraint kernel_constraint{};
  Constraint bias_constraint{};
  /// Whether the sigmoid of a further product of the query scales what the heads give.
  bool use_gate = false;
  /// By default, one that the global seed determines.
  std::optional<std::uint64_t> seed{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Attention of a query to a value, by a key. The key is by default the value, and that the query.
class ORIBI_API MultiHeadAttention : public detail::HeadedAttention {
 public:
  /// `num_heads`: The number of heads.
  /// `key_dim`: The width of a head's queries and keys.
  MultiHeadAttention(std::int64_t num_heads, std::int64_t key_dim, MultiHeadAttentionOptions options = {});
  static MultiHeadAttention from_config(const Config& config);
  Config config() const override;

 private:
  void prepare();
  std::int64_t num_heads_;
  std::int64_t key_dim_;
  MultiHeadAttentionOptions options_;
};

struct GroupQueryAttentionOptions {
  /// The share of the attention's weights to drop in training.
  double dropout = 0;
  /// Whether to learn biases.
  bool use_bias = true;
  /// A query sees only keys that are fewer steps away.
  std::optional<std::int64_t> sliding_window{};
  Initializer kernel_initializer = "glorot_uniform";
  Initializer bias_initializer = "zeros";
  Regularizer kernel_regularizer{};
  Regularizer bias_regularizer{};
  Constraint kernel_constraint{};
  Constraint bias_constraint{};
  /// Whether the sigmoid of a further product of the query scales what the heads give.
  bool use_gate = false;
  /// By default, one that the global seed determines.
  std::optional<std::uint64_t> seed{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// The same for sequences, where several heads share their keys and values.
class ORIBI_API GroupQueryAttention : public detail::HeadedAttention {
 public:
  /// `head_dim`: The width of a head.
  /// `num_query_heads`: The number of heads.
  /// `num_key_value_heads`: The number of groups, which must divide that.
  GroupQueryAttention(std::int64_t head_dim, std::int64_t num_query_heads, std::int64_t num_key_value_heads,
      GroupQueryAttentionOptions options = {});
  static GroupQueryAttention from_config(const Config& config);
  Config config() const override;

 private:
  void prepare();
  std::int64_t head_dim_;
  std::int64_t num_query_heads_;
  std::int64_t num_key_value_heads_;
  GroupQueryAttentionOptions options_;
};

struct AttentionOptions {
  /// Whether to learn a factor for the scores.
  bool use_scale = false;
  /// A product, or the sum of `tanh(query + key)`. One of `"dot"`, `"concat"`.
  std::string score_mode = "dot";
  /// The share of the attention's weights to drop in training.
  double dropout = 0;
  /// By default, one that the global seed determines.
  std::optional<std::uint64_t> seed{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Luong's attention of a query to a value, by a key, which is by default the value.
class ORIBI_API Attention : public detail::BuiltinLayer {
 public:
  explicit Attention(AttentionOptions options = {});
  static Attention from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;

 private:
  AttentionOptions options_;
  Tensor scale_;
  Tensor concat_score_weight_;
  std::optional<SeedGenerator> generator_;
};

struct AdditiveAttentionOptions {
  /// Whether to learn a factor for the scores.
  bool use_scale = true;
  /// The share of the attention's weights to drop in training.
  double dropout = 0;
  /// By default, one that the global seed determines.
  std::optional<std::uint64_t> seed{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Bahdanau's attention: the same, with the sum of `scale * tanh(query + key)` as the score.
class ORIBI_API AdditiveAttention : public detail::BuiltinLayer {
 public:
  explicit AdditiveAttention(AdditiveAttentionOptions options = {});
  static AdditiveAttention from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;

 private:
  AdditiveAttentionOptions options_;
  Tensor scale_;
  std::optional<SeedGenerator> generator_;
};

struct TextVectorizationOptions {
  /// The size of the vocabulary at most, counting `[UNK]` and, in the mode `"int"`, the padding.
  std::optional<std::int64_t> max_tokens{};
  /// As in Keras, these change ASCII characters only, but for `"unicode"`, which suits any script. One of
  /// `"lower_and_strip_punctuation"`, `"lower"`, `"strip_punctuation"`, `"unicode"`, or none.
  std::optional<std::string> standardize = "lower_and_strip_punctuation";
  /// Only `"unicode"` knows spaces beyond ASCII's, and scripts without any. With none, a string is a word. One of
  /// `"whitespace"`, `"character"`, `"unicode"`, or none.
  std::optional<std::string> split = "whitespace";
  /// The most words in a token, or a list of the widths wanted.
  Ngrams ngrams = 1;
  /// Token numbers, with 0 for padding and 1 for unknown tokens; or a value for each token, the first for unknown ones.
  /// One of `"int"`, `"multi_hot"`, `"count"`, `"tf_idf"`.
  std::string output_mode = "int";
  /// In the mode `"int"`, the length to cut or pad to; by default that of the longest text.
  std::optional<std::int64_t> output_sequence_length{};
  /// In the other modes, whether to give `max_tokens` values. Without it, `adapt` must come before the layer joins a
  /// model.
  bool pad_to_max_tokens = false;
  /// In place of `adapt`.
  std::vector<std::string> vocabulary{};
  /// One for each token of that vocabulary, in the mode `"tf_idf"`.
  std::vector<double> idf_weights{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Turns strings into token numbers or counts. It must read a model's input directly. Its vocabulary is given or found
/// by `adapt`, and is saved with the model.
class ORIBI_API TextVectorization : public detail::BuiltinLayer, public detail::AdaptedLayer,
    public detail::TextEncoder {
 public:
  explicit TextVectorization(TextVectorizationOptions options = {});
  static TextVectorization from_config(const Config& config);
  Config config() const override;
  /// Takes the most frequent tokens of these strings, or of a data set's first input that holds strings.
  void adapt(const Tensor& x);
  void adapt(const Dataset& data) override;
  /// `tokens` may start with the special ones, as those of `get_vocabulary` do. Copies share them.
  void set_vocabulary(const std::vector<std::string>& tokens, const std::vector<double>& idf_weights = {});
  /// A token's place in it is its number.
  std::vector<std::string> get_vocabulary(bool include_special_tokens = true) const;
  std::int64_t vocabulary_size() const;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  void prepare();
  Tensor encode(const Tensor& batch) const override;
  Shape encoded_shape(const Shape& sample) const override;
  DType encoded_dtype() const override;
  void take_adapted(const Config& config) const override;
  Config tokens_config() const;
  Config weights_config() const;
  std::shared_ptr<detail::Vocabulary> vocabulary_;
  TextVectorizationOptions options_;
};

struct StringLookupOptions {
  /// The size of the vocabulary at most, with the special tokens.
  std::optional<std::int64_t> max_tokens{};
  /// How many numbers the unknown tokens share, from 0 or after the mask's. With none, they are an error.
  std::int64_t num_oov_indices = 1;
  /// Gets the number 0 in the mode `"int"`, and else does not count.
  std::optional<std::string> mask_token{};
  /// What stands for the unknown ones in the vocabulary.
  std::string oov_token = "[UNK]";
  /// In place of `adapt`.
  std::vector<std::string> vocabulary{};
  /// One for each token of that vocabulary, in the mode `"tf_idf"`.
  std::vector<double> idf_weights{};
  /// Whether to turn numbers back into tokens.
  bool invert = false;
  /// A number for each value; or a row for each with a 1 at that number; or one row for the whole last axis. One of
  /// `"int"`, `"one_hot"`, `"multi_hot"`, `"binary"`, `"count"`, `"tf_idf"`.
  std::string output_mode = "int";
  /// Whether a row has `max_tokens` values. Without it, `adapt` must come before a layer that gives rows joins a model.
  bool pad_to_max_tokens = false;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Numbers strings by a vocabulary, which is given or found by `adapt`. It must read a model's input directly.
class ORIBI_API StringLookup : public detail::BuiltinLayer, public detail::AdaptedLayer, public detail::TextEncoder {
 public:
  explicit StringLookup(StringLookupOptions options = {});
  static StringLookup from_config(const Config& config);
  Config config() const override;
  /// Takes the most frequent of these values, or of those of a data set's only input.
  void adapt(const Tensor& x);
  void adapt(const Dataset& data) override;
  /// `tokens` may start with the special ones, as those of `get_vocabulary` do. Copies share them.
  void set_vocabulary(const std::vector<std::string>& tokens, const std::vector<double>& idf_weights = {});
  /// A token's place in it is its number.
  std::vector<std::string> get_vocabulary(bool include_special_tokens = true) const;
  std::int64_t vocabulary_size() const;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  void prepare();
  bool takes_numbers() const override { return options_.invert; }
  bool knows(const std::string& value) const override;
  Tensor encode(const Tensor& batch) const override;
  Shape encoded_shape(const Shape& sample) const override;
  DType encoded_dtype() const override;
  void take_adapted(const Config& config) const override;
  Config tokens_config() const;
  Config weights_config() const;
  std::shared_ptr<detail::Vocabulary> vocabulary_;
  StringLookupOptions options_;
};

struct IntegerLookupOptions {
  /// The size of the vocabulary at most, with the special tokens.
  std::optional<std::int64_t> max_tokens{};
  /// How many numbers the unknown tokens share, from 0 or after the mask's. With none, they are an error.
  std::int64_t num_oov_indices = 1;
  /// Gets the number 0 in the mode `"int"`, and else does not count.
  std::optional<std::int64_t> mask_token{};
  /// What stands for the unknown ones in the vocabulary.
  std::int64_t oov_token = -1;
  /// In place of `adapt`.
  std::vector<std::int64_t> vocabulary{};
  /// One for each token of that vocabulary, in the mode `"tf_idf"`.
  std::vector<double> idf_weights{};
  /// Whether to turn numbers back into tokens.
  bool invert = false;
  /// A number for each value; or a row for each with a 1 at that number; or one row for the whole last axis. One of
  /// `"int"`, `"one_hot"`, `"multi_hot"`, `"binary"`, `"count"`, `"tf_idf"`.
  std::string output_mode = "int";
  /// Whether a row has `max_tokens` values. Without it, `adapt` must come before a layer that gives rows joins a model.
  bool pad_to_max_tokens = false;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// The same for whole numbers, anywhere in a model.
class ORIBI_API IntegerLookup : public detail::BuiltinLayer, public detail::AdaptedLayer {
 public:
  explicit IntegerLookup(IntegerLookupOptions options = {});
  static IntegerLookup from_config(const Config& config);
  Config config() const override;
  /// Takes the most frequent of these values, or of those of a data set's only input.
  void adapt(const Tensor& x);
  void adapt(const Dataset& data) override;
  /// `tokens` may start with the special ones, as those of `get_vocabulary` do. Copies share them.
  void set_vocabulary(const std::vector<std::int64_t>& tokens, const std::vector<double>& idf_weights = {});
  /// A token's place in it is its number.
  std::vector<std::int64_t> get_vocabulary(bool include_special_tokens = true) const;
  std::int64_t vocabulary_size() const;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  void prepare();
  void take_adapted(const Config& config) const override;
  Config tokens_config() const;
  Config weights_config() const;
  std::shared_ptr<detail::Vocabulary> vocabulary_;
  IntegerLookupOptions options_;
};

struct CategoryEncodingOptions {
  /// A row for each value with a 1 at that number, or one row for the whole last axis. One of `"one_hot"`,
  /// `"multi_hot"`, `"binary"`, `"count"`.
  std::string output_mode = "multi_hot";
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Turns numbers from 0 to `num_tokens - 1` into rows. Any other number gives zeros.
class ORIBI_API CategoryEncoding : public detail::BuiltinLayer {
 public:
  /// `num_tokens`: The length of a row.
  explicit CategoryEncoding(std::int64_t num_tokens, CategoryEncodingOptions options = {});
  static CategoryEncoding from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  void prepare();
  std::int64_t num_tokens_;
  CategoryEncodingOptions options_;
};

struct DiscretizationOptions {
  /// In ascending order, in place of `adapt`.
  std::vector<double> bin_boundaries{};
  /// How many bins of equal counts `adapt` makes.
  std::optional<std::int64_t> num_bins{};
  /// The share of the values by which such a boundary may be off.
  double epsilon = 0.01;
  /// A number for each value; or a row for each with a 1 at that number; or one row for the whole last axis. One of
  /// `"int"`, `"one_hot"`, `"multi_hot"`, `"count"`.
  std::string output_mode = "int";
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Numbers each value by how many boundaries are at or below it. NaN goes into the last bin.
class ORIBI_API Discretization : public detail::BuiltinLayer, public detail::AdaptedLayer {
 public:
  explicit Discretization(DiscretizationOptions options = {});
  static Discretization from_config(const Config& config);
  Config config() const override;
  /// Takes the quantiles of these values, or of those of a data set's only input.
  void adapt(const Tensor& x);
  void adapt(const Dataset& data) override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  void prepare();
  void take_adapted(const Config& config) const override;
  Config boundaries_config() const;
  std::shared_ptr<std::vector<double>> boundaries_;
  DiscretizationOptions options_;
};

struct HashingOptions {
  /// A string or a number that gets bin 0 to itself.
  Config mask_value{};
  /// One or two numbers, with which the hash is SipHash in place of FarmHash.
  std::vector<std::int64_t> salt{};
  /// A number for each value; or a row for each with a 1 at that number; or one row for the whole last axis. One of
  /// `"int"`, `"one_hot"`, `"multi_hot"`, `"count"`.
  std::string output_mode = "int";
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Puts strings into bins by a hash, with no vocabulary; it must then read a model's input directly. A number goes
/// where its digits would, but makes its model run eagerly.
class ORIBI_API Hashing : public detail::BuiltinLayer, public detail::TextEncoder {
 public:
  /// `num_bins`: With that of the mask.
  explicit Hashing(std::int64_t num_bins, HashingOptions options = {});
  static Hashing from_config(const Config& config);
  Config config() const override;
  bool traceable() const override { return !*has_met_numbers_; }

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  void prepare();
  Tensor encode(const Tensor& batch) const override;
  Shape encoded_shape(const Shape& sample) const override;
  DType encoded_dtype() const override;
  bool takes_numbers() const override { return true; }
  std::shared_ptr<std::atomic<bool>> has_met_numbers_;
  std::int64_t num_bins_;
  HashingOptions options_;
};

}  // namespace oribi
