// Checks and config keys that several layers have in common.
#pragma once

#include <string>

#include "oribi/config.hpp"
#include "oribi/detail/checks.hpp"
#include "oribi/layer.hpp"

namespace oribi::detail {

inline Size2D checked_size(const std::string& what, Size2D size) {
  if (size.height < 1 || size.width < 1) fail(what, " must be 1 or more, not ", size);
  return size;
}

inline void check_is_image(const Shape& shape) {
  if (shape.rank() != 4) fail("needs inputs of shape (batch, height, width, channels), not ", shape);
}

/// `config` with the options of a layer that has a kernel, a bias and an activation.
template <class Options>
Config with_kernel_options(const Config& config, const Options& options) {
  return config.with("activation", options.activation)
      .with("use_bias", options.use_bias)
      .with("kernel_initializer", options.kernel_initializer.config())
      .with("bias_initializer", options.bias_initializer.config())
      .with("kernel_regularizer", options.kernel_regularizer.config())
      .with("bias_regularizer", options.bias_regularizer.config());
}

template <class Options>
Options read_kernel_options(const Config& config, Options options) {
  options.activation = config["activation"].as_string();
  options.use_bias = config["use_bias"].as_bool();
  options.kernel_initializer = Initializer::from_config(config["kernel_initializer"]);
  options.bias_initializer = Initializer::from_config(config["bias_initializer"]);
  options.kernel_regularizer = Regularizer::from_config(config["kernel_regularizer"]);
  options.bias_regularizer = Regularizer::from_config(config["bias_regularizer"]);
  return options;
}

}  // namespace oribi::detail
