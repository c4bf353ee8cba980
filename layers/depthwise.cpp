#include "oribi/layers/depthwise.hpp"

#include "fields.hpp"
#include "shared_options.hpp"

namespace oribi {
namespace {

template <class Options>
detail::Fields depthwise_fields(Options& o) {
  return {{"strides", o.strides},
          {"padding", o.padding},
          {"depth_multiplier", o.depth_multiplier},
          {"dilation_rate", o.dilation_rate},
          {"activation", o.activation},
          {"use_bias", o.use_bias},
          {"depthwise_initializer", o.depthwise_initializer},
          {"bias_initializer", o.bias_initializer},
          {"depthwise_regularizer", o.depthwise_regularizer},
          {"bias_regularizer", o.bias_regularizer}};
}

detail::Fields separable_fields(SeparableConv2DOptions& o) {
  detail::Fields fields = depthwise_fields(o);
  fields.emplace_back("pointwise_initializer", o.pointwise_initializer);
  fields.emplace_back("pointwise_regularizer", o.pointwise_regularizer);
  return fields;
}

/// A kernel of (height, width, channels, multiplier) is that of a convolution with a group for each channel.
Tensor convolve_each_channel(const Tensor& x, const Tensor& kernel, const ConvOptions& window) {
  const Shape& shape = kernel.shape();
  detail::check_is_image(x.shape());
  detail::check_channels(x.shape(), shape[2]);
  return conv2d(x, reshape(kernel, {shape[0], shape[1], 1, shape[2] * shape[3]}), window);
}

}  // namespace

DepthwiseConv2D::DepthwiseConv2D(Size2D kernel_size, DepthwiseConv2DOptions options)
    : BuiltinLayer("DepthwiseConv2D", options),
      kernel_size_(detail::checked_size("DepthwiseConv2D: kernel_size", kernel_size)),
      options_(std::move(options)) {
  detail::check_window_options("DepthwiseConv2D", detail::window_of(options_), options_.activation);
  detail::checked_count("DepthwiseConv2D: depth_multiplier", options_.depth_multiplier);
}

DepthwiseConv2D DepthwiseConv2D::from_config(const Config& config) {
  return DepthwiseConv2D(detail::read_argument<Size2D>(config, "kernel_size"),
                         detail::read_options(config, depthwise_fields<DepthwiseConv2DOptions>));
}

Config DepthwiseConv2D::config() const {
  return detail::with_options({{"kernel_size", kernel_size_}}, options_, depthwise_fields<DepthwiseConv2DOptions>);
}

void DepthwiseConv2D::build(const Shape& input_shape) {
  detail::check_is_image(input_shape);
  kernel_ = add_weight("kernel", {kernel_size_.height, kernel_size_.width, input_shape[-1], options_.depth_multiplier},
                       {options_.depthwise_initializer, true, options_.depthwise_regularizer});
  if (options_.use_bias) {
    bias_ = add_weight("bias", {input_shape[-1] * options_.depth_multiplier},
                       {options_.bias_initializer, true, options_.bias_regularizer});
  }
}

Tensor DepthwiseConv2D::call(const Tensor& x, bool /*training*/) {
  const Tensor filtered = convolve_each_channel(x, kernel_, detail::window_of(options_));
  return activate(detail::plus_bias(filtered, bias_), options_.activation);
}

SeparableConv2D::SeparableConv2D(std::int64_t filters, Size2D kernel_size, SeparableConv2DOptions options)
    : BuiltinLayer("SeparableConv2D", options),
      filters_(detail::checked_count("SeparableConv2D: filters", filters)),
      kernel_size_(detail::checked_size("SeparableConv2D: kernel_size", kernel_size)),
      options_(std::move(options)) {
  detail::check_window_options("SeparableConv2D", detail::window_of(options_), options_.activation);
  detail::checked_count("SeparableConv2D: depth_multiplier", options_.depth_multiplier);
}

SeparableConv2D SeparableConv2D::from_config(const Config& config) {
  return {detail::read_argument<std::int64_t>(config, "filters"), detail::read_argument<Size2D>(config, "kernel_size"),
          detail::read_options(config, separable_fields)};
}

Config SeparableConv2D::config() const {
  return detail::with_options({{"filters", filters_}, {"kernel_size", kernel_size_}}, options_, separable_fields);
}

void SeparableConv2D::build(const Shape& input_shape) {
  detail::check_is_image(input_shape);
  depthwise_kernel_ = add_weight("depthwise_kernel",
                                 {kernel_size_.height, kernel_size_.width, input_shape[-1], options_.depth_multiplier},
                                 {options_.depthwise_initializer, true, options_.depthwise_regularizer});
  pointwise_kernel_ = add_weight("pointwise_kernel", {1, 1, input_shape[-1] * options_.depth_multiplier, filters_},
                                 {options_.pointwise_initializer, true, options_.pointwise_regularizer});
  if (options_.use_bias)
    bias_ = add_weight("bias", {filters_}, {options_.bias_initializer, true, options_.bias_regularizer});
}

Tensor SeparableConv2D::call(const Tensor& x, bool /*training*/) {
  const Tensor filtered = convolve_each_channel(x, depthwise_kernel_, detail::window_of(options_));
  return activate(detail::plus_bias(conv2d(filtered, pointwise_kernel_), bias_), options_.activation);
}

}  // namespace oribi
