#include "oribi/layers/conv2d_transpose.hpp"

#include "fields.hpp"
#include "shared_options.hpp"

namespace oribi {
namespace {

detail::Fields conv2d_transpose_fields(Conv2DTransposeOptions& o) {
  return detail::with_kernel_fields(o, {{"strides", o.strides},
                                        {"padding", o.padding},
                                        {"output_padding", o.output_padding},
                                        {"dilation_rate", o.dilation_rate}});
}

}  // namespace

Conv2DTranspose::Conv2DTranspose(std::int64_t filters, Size2D kernel_size, Conv2DTransposeOptions options)
    : BuiltinLayer("Conv2DTranspose", options),
      filters_(detail::checked_count("Conv2DTranspose: filters", filters)),
      kernel_size_(detail::checked_size("Conv2DTranspose: kernel_size", kernel_size)),
      options_(std::move(options)) {
  detail::check_window_options("Conv2DTranspose", detail::window_of(options_), options_.activation);
  detail::check_output_padding("Conv2DTranspose", options_.output_padding.value_or(0), options_.strides);
}

Conv2DTranspose Conv2DTranspose::from_config(const Config& config) {
  return {detail::read_argument<std::int64_t>(config, "filters"), detail::read_argument<Size2D>(config, "kernel_size"),
          detail::read_options(config, conv2d_transpose_fields)};
}

Config Conv2DTranspose::config() const {
  return detail::with_options({{"filters", filters_}, {"kernel_size", kernel_size_}}, options_,
                              conv2d_transpose_fields);
}

void Conv2DTranspose::build(const Shape& input_shape) {
  detail::check_is_image(input_shape);
  kernel_ = add_weight("kernel", {kernel_size_.height, kernel_size_.width, filters_, input_shape[-1]},
                       {options_.kernel_initializer, true, options_.kernel_regularizer});
  if (options_.use_bias)
    bias_ = add_weight("bias", {filters_}, {options_.bias_initializer, true, options_.bias_regularizer});
}

Tensor Conv2DTranspose::call(const Tensor& x, bool /*training*/) {
  const Tensor spread = conv2d_transpose(
      x, kernel_, {options_.strides, options_.padding, options_.output_padding, options_.dilation_rate});
  return activate(detail::plus_bias(spread, bias_), options_.activation);
}

}  // namespace oribi
