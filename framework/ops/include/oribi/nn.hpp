// The differentiable functions that layers and losses are made of. Images are (batch, height, width, channels).
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "oribi/export.h"
#include "oribi/ops.hpp"
#include "oribi/random.hpp"
#include "oribi/tensor.hpp"

namespace oribi {

/// Over the last axis.
ORIBI_API Tensor softmax(const Tensor& x);
ORIBI_API Tensor log_softmax(const Tensor& x);

/// An activation by its Keras name. An unknown name throws and lists the known ones.
ORIBI_API Tensor activate(const Tensor& x, const std::string& activation);
namespace detail {
/// Throws as `activate` would.
ORIBI_API void check_activation(const std::string& name);
}  // namespace detail

struct ConvOptions {
  Size2D strides = 1;
  std::string padding = "valid";  ///< Or "same", which puts an odd cell at the bottom and right.
  Size2D dilation_rate = 1;
};
/// The kernel is (height, width, input channels / groups, filters); the shapes tell the number of groups.
ORIBI_API Tensor conv2d(const Tensor& x, const Tensor& kernel, const ConvOptions& options = {});

struct ConvTransposeOptions {
  Size2D strides = 1;
  std::string padding = "valid";           ///< Or "same", which multiplies the size by the strides.
  std::optional<Size2D> output_padding{};  ///< Cells at the bottom and right; less than the strides.
  Size2D dilation_rate = 1;
};
/// The kernel is (height, width, filters, input channels).
ORIBI_API Tensor conv2d_transpose(const Tensor& x, const Tensor& kernel, const ConvTransposeOptions& options = {});
namespace detail {
/// Throws as `conv2d_transpose` would.
void check_output_padding(const std::string& context, Size2D padding, Size2D strides);
}  // namespace detail

struct PoolOptions {
  std::optional<Size2D> strides{};  ///< By default the pool size.
  std::string padding = "valid";    ///< Or "same". Padded cells never count.
};
ORIBI_API Tensor max_pool(const Tensor& x, Size2D pool_size, const PoolOptions& options = {});
ORIBI_API Tensor average_pool(const Tensor& x, Size2D pool_size, const PoolOptions& options = {});

/// Zeroes a share `rate` of the values and scales the rest by 1 / (1 - rate). Advances the generator.
ORIBI_API Tensor dropout(const Tensor& x, double rate, const SeedGenerator& generator);
/// Numbers in [0, 1), or from the standard normal distribution. They are drawn on the generator's device, and anew in
/// each replay. Both advance the generator.
ORIBI_API Tensor random_uniform(const Shape& shape, const SeedGenerator& generator, DType dtype = DType::float32);
ORIBI_API Tensor random_normal(const Shape& shape, const SeedGenerator& generator, DType dtype = DType::float32);

struct BatchNormResult {
  Tensor output;
  Tensor mean;      ///< Outside autograd, like the variance.
  Tensor variance;  ///< Divided by n, not n - 1.
};
/// Normalizes each entry of the last axis by the batch's own mean and variance.
ORIBI_API BatchNormResult batch_norm_training(const Tensor& x, const Tensor& gamma, const Tensor& beta,
                                              double epsilon = 1e-3);
/// The same with given statistics, which get no gradient.
ORIBI_API Tensor batch_norm(const Tensor& x, const Tensor& mean, const Tensor& variance, const Tensor& gamma,
                            const Tensor& beta, double epsilon = 1e-3);
/// In place: average = average * momentum + value * (1 - momentum).
ORIBI_API void update_moving_average(const Tensor& average, const Tensor& value, double momentum);

/// Normalizes over the axes along which `gamma` has several entries, as it broadcasts against x: for a vector, over the
/// last. `beta` has the same shape.
ORIBI_API Tensor layer_norm(const Tensor& x, const Tensor& gamma, const Tensor& beta, double epsilon = 1e-3);

/// -log(softmax(logits)[label]) for each row, without overflow. A label outside the classes throws.
/// Labels of the logits' own shape are weights for the classes, such as one-hot rows.
ORIBI_API Tensor softmax_cross_entropy(const Tensor& logits, const Tensor& labels);

struct ViewOptions {
  bool mirror = true;      ///< Each view also from right to left.
  std::int64_t shift = 1;  ///< Two more views, moved by so many pixels along the diagonal. They share half the weight.
};
/// Test-time augmentation: the mean of what `net` gives for several views of a batch of pictures.
ORIBI_API Tensor mean_over_views(const std::function<Tensor(const Tensor&)>& net, const Tensor& images,
                                 const ViewOptions& options = {});

}  // namespace oribi
