// The differentiable functions that layers and losses are made of. Images are (batch, height, width, channels).
#pragma once

#include <optional>
#include <string>

#include "oribi/random.hpp"
#include "oribi/tensor.hpp"

namespace oribi {

Tensor relu(const Tensor& x);
Tensor sigmoid(const Tensor& x);
Tensor softplus(const Tensor& x);
/// Over the last axis.
Tensor softmax(const Tensor& x);
Tensor log_softmax(const Tensor& x);

/// An activation by its Keras name. An unknown name throws and lists the known ones.
Tensor activate(const Tensor& x, const std::string& activation);
namespace detail {
/// Throws as `activate` would.
void check_activation(const std::string& name);
}  // namespace detail

struct ConvOptions {
  Size2D strides = 1;
  std::string padding = "valid";  ///< Or "same", which puts an odd cell at the bottom and right.
  Size2D dilation_rate = 1;
};
/// The kernel is (height, width, input channels, filters).
Tensor conv2d(const Tensor& x, const Tensor& kernel, const ConvOptions& options = {});

struct PoolOptions {
  std::optional<Size2D> strides{};  ///< By default the pool size.
  std::string padding = "valid";    ///< Or "same". Padded cells never count.
};
Tensor max_pool(const Tensor& x, Size2D pool_size, const PoolOptions& options = {});
Tensor average_pool(const Tensor& x, Size2D pool_size, const PoolOptions& options = {});

/// Zeroes a share `rate` of the values and scales the rest by 1 / (1 - rate). Advances the generator.
Tensor dropout(const Tensor& x, double rate, const SeedGenerator& generator);

struct BatchNormResult {
  Tensor output;
  Tensor mean;      ///< Outside autograd, like the variance.
  Tensor variance;  ///< Divided by n, not n - 1.
};
/// Normalizes each entry of the last axis by the batch's own mean and variance.
BatchNormResult batch_norm_training(const Tensor& x, const Tensor& gamma, const Tensor& beta, double epsilon = 1e-3);
/// The same with given statistics, which get no gradient.
Tensor batch_norm(const Tensor& x, const Tensor& mean, const Tensor& variance, const Tensor& gamma, const Tensor& beta,
                  double epsilon = 1e-3);
/// In place: average = average * momentum + value * (1 - momentum).
void update_moving_average(const Tensor& average, const Tensor& value, double momentum);

/// -log(softmax(logits)[label]) for each row, without overflow. A label outside the classes throws.
Tensor softmax_cross_entropy(const Tensor& logits, const Tensor& labels);

}  // namespace oribi
