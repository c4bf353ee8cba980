#include "oribi/layers/conv1d.hpp"

#include "fields.hpp"
#include "shared_options.hpp"

namespace oribi {
namespace {

detail::Fields conv1d_fields(Conv1DOptions& o) {
  return detail::with_kernel_fields(
      o, {{"strides", o.strides}, {"padding", o.padding}, {"dilation_rate", o.dilation_rate}, {"groups", o.groups}});
}

}  // namespace

Conv1D::Conv1D(std::int64_t filters, std::int64_t kernel_size, Conv1DOptions options)
    : BuiltinLayer("Conv1D", options),
      filters_(detail::checked_count("Conv1D: filters", filters)),
      kernel_size_(detail::checked_length("Conv1D: kernel_size", kernel_size)),
      options_(std::move(options)) {
  detail::checked_length("Conv1D: strides", options_.strides);
  detail::checked_length("Conv1D: dilation_rate", options_.dilation_rate);
  detail::check_choice("padding", options_.padding, {"valid", "same", "causal"});
  detail::check_filter_groups("Conv1D", filters_, options_.groups);
  detail::check_activation(options_.activation);
}

Conv1D Conv1D::from_config(const Config& config) {
  return {detail::read_argument<std::int64_t>(config, "filters"),
          detail::read_argument<std::int64_t>(config, "kernel_size"), detail::read_options(config, conv1d_fields)};
}

Config Conv1D::config() const {
  return detail::with_options({{"filters", filters_}, {"kernel_size", detail::list_of_one(kernel_size_)}}, options_,
                              conv1d_fields)
      .with("strides", detail::list_of_one(options_.strides))
      .with("dilation_rate", detail::list_of_one(options_.dilation_rate));
}

void Conv1D::build(const Shape& input_shape) {
  detail::check_is_sequence(input_shape);
  kernel_ = add_weight("kernel", {kernel_size_, detail::channels_per_group(input_shape[-1], options_.groups), filters_},
                       {options_.kernel_initializer, true, options_.kernel_regularizer});
  if (options_.use_bias)
    bias_ = add_weight("bias", {filters_}, {options_.bias_initializer, true, options_.bias_regularizer});
}

Tensor Conv1D::call(const Tensor& x, bool /*training*/) {
  detail::check_is_sequence(x.shape());
  detail::check_channels(x.shape(), kernel_.shape()[1] * options_.groups);
  const bool causal = options_.padding == "causal";
  const Tensor steps = causal ? pad(x, {{0, 0}, {(kernel_size_ - 1) * options_.dilation_rate, 0}, {0, 0}}) : x;
  const Tensor filtered =
      conv2d(expand_dims(steps, 1), expand_dims(kernel_, 0),
             {{1, options_.strides}, causal ? "valid" : options_.padding, {1, options_.dilation_rate}});
  return activate(squeeze(detail::plus_bias(filtered, bias_), 1), options_.activation);
}

}  // namespace oribi
