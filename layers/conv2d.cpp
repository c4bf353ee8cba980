#include "oribi/layers/conv2d.hpp"

#include "fields.hpp"
#include "shared_options.hpp"

namespace oribi {
namespace {

detail::Fields conv2d_fields(Conv2DOptions& o) {
  return detail::with_kernel_fields(
      o, {{"strides", o.strides}, {"padding", o.padding}, {"dilation_rate", o.dilation_rate}, {"groups", o.groups}});
}

}  // namespace

Conv2D::Conv2D(std::int64_t filters, Size2D kernel_size, Conv2DOptions options)
    : BuiltinLayer("Conv2D", options),
      filters_(detail::checked_count("Conv2D: filters", filters)),
      kernel_size_(detail::checked_size("Conv2D: kernel_size", kernel_size)),
      options_(std::move(options)) {
  detail::check_window_options("Conv2D", detail::window_of(options_), options_.activation);
  detail::check_filter_groups("Conv2D", filters_, options_.groups);
}

Conv2D Conv2D::from_config(const Config& config) {
  return {detail::read_argument<std::int64_t>(config, "filters"), detail::read_argument<Size2D>(config, "kernel_size"),
          detail::read_options(config, conv2d_fields)};
}

Config Conv2D::config() const {
  return detail::with_options({{"filters", filters_}, {"kernel_size", kernel_size_}}, options_, conv2d_fields);
}

void Conv2D::build(const Shape& input_shape) {
  detail::check_is_image(input_shape);
  const std::int64_t channels = detail::channels_per_group(input_shape[-1], options_.groups);
  kernel_ = add_weight("kernel", {kernel_size_.height, kernel_size_.width, channels, filters_},
                       {options_.kernel_initializer, true, options_.kernel_regularizer});
  if (options_.use_bias)
    bias_ = add_weight("bias", {filters_}, {options_.bias_initializer, true, options_.bias_regularizer});
}

Tensor Conv2D::call(const Tensor& x, bool /*training*/) {
  detail::check_is_image(x.shape());
  detail::check_channels(x.shape(), kernel_.shape()[2] * options_.groups);
  return activate(detail::plus_bias(conv2d(x, kernel_, detail::window_of(options_)), bias_), options_.activation);
}

}  // namespace oribi
