#include "oribi/layers/conv2d.hpp"

#include "oribi/nn.hpp"
#include "oribi/ops.hpp"
#include "shared_options.hpp"

namespace oribi {

Conv2D::Conv2D(std::int64_t filters, Size2D kernel_size, Conv2DOptions options)
    : BuiltinLayer("Conv2D", options),
      filters_(detail::checked_count("Conv2D: filters", filters)),
      kernel_size_(detail::checked_size("Conv2D: kernel_size", kernel_size)),
      options_(std::move(options)) {
  detail::checked_size("Conv2D: strides", options_.strides);
  detail::checked_size("Conv2D: dilation_rate", options_.dilation_rate);
  detail::check_choice("padding", options_.padding, {"valid", "same"});
  detail::check_activation(options_.activation);
}

Conv2D Conv2D::from_config(const Config& config) {
  const Conv2DOptions window{config["strides"].as_size(), config["padding"].as_string(),
                             config["dilation_rate"].as_size()};
  return {config["filters"].as_integer(), config["kernel_size"].as_size(), detail::read_kernel_options(config, window)};
}

Config Conv2D::config() const {
  return detail::with_kernel_options({{"filters", filters_},
                                      {"kernel_size", kernel_size_},
                                      {"strides", options_.strides},
                                      {"padding", options_.padding},
                                      {"dilation_rate", options_.dilation_rate}},
                                     options_);
}

void Conv2D::build(const Shape& input_shape) {
  detail::check_is_image(input_shape);
  kernel_ = add_weight("kernel", {kernel_size_.height, kernel_size_.width, input_shape[-1], filters_},
                       {options_.kernel_initializer, true, options_.kernel_regularizer});
  if (options_.use_bias)
    bias_ = add_weight("bias", {filters_}, {options_.bias_initializer, true, options_.bias_regularizer});
}

Tensor Conv2D::call(const Tensor& x, bool /*training*/) {
  const Tensor filtered = conv2d(x, kernel_, {options_.strides, options_.padding, options_.dilation_rate});
  return activate(options_.use_bias ? filtered + bias_ : filtered, options_.activation);
}

}  // namespace oribi
