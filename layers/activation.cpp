#include "oribi/layers/activation.hpp"

#include "oribi/nn.hpp"

namespace oribi {

Activation::Activation(std::string activation, const LayerOptions& options)
    : BuiltinLayer("Activation", options), activation_(std::move(activation)) {
  detail::check_activation(activation_);
}

Activation Activation::from_config(const Config& config) { return Activation(config["activation"].as_string()); }

Config Activation::config() const { return {{"activation", activation_}}; }

Tensor Activation::call(const Tensor& x, bool /*training*/) { return activate(x, activation_); }

}  // namespace oribi
