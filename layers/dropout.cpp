#include "oribi/layers/dropout.hpp"

#include <algorithm>
#include <numbers>

#include "fields.hpp"
#include "shared_options.hpp"

namespace oribi {
namespace {

detail::Fields dropout_fields(DropoutOptions& o) { return {{"noise_shape", o.noise_shape}, {"seed", o.seed}}; }
detail::Fields noise_fields(NoiseOptions& o) { return {{"seed", o.seed}}; }

Tensor drop_by_mask(const Tensor& x, const Shape& mask_shape, double rate, const SeedGenerator& generator) {
  const Tensor values = detail::floating(x);
  return rate == 0 ? values : values * dropout(ones(mask_shape, values.dtype(), x.device()), rate, generator);
}

Shape mask_shape_for(const Shape& input, const Shape& noise_shape) {
  Shape mask = noise_shape;
  for (int axis = -mask.rank(); axis < 0; ++axis) {
    if (axis >= -input.rank() && mask[axis] == any_size) mask[axis] = input[axis];
    if (axis < -input.rank() || (mask[axis] != 1 && mask[axis] != input[axis])) {
      detail::fail("the noise_shape ", noise_shape, " does not broadcast to the input's shape ", input);
    }
  }
  return mask;
}

}  // namespace

Dropout::Dropout(double rate, const DropoutOptions& options)
    : BuiltinLayer("Dropout", options),
      rate_(detail::checked_below_one("Dropout: rate", rate)),
      noise_shape_(options.noise_shape),
      seed_(options.seed) {
  if (std::ranges::any_of(noise_shape_, [](std::int64_t length) { return length < 1 && length != any_size; })) {
    detail::fail("Dropout: each length of noise_shape must be 1 or more, or any_size, not ", noise_shape_);
  }
}

Dropout Dropout::from_config(const Config& config) {
  return Dropout(detail::read_argument<double>(config, "rate"), detail::read_options(config, dropout_fields));
}

Config Dropout::config() const {
  return {{"rate", rate_}, {"seed", seed_}, {"noise_shape", noise_shape_.rank() == 0 ? Config() : noise_shape_}};
}

void Dropout::build(const Shape& /*input_shape*/) { generator_ = add_seed_generator(seed_); }

Tensor Dropout::call(const Tensor& x, bool training) {
  if (!training) return x;
  const Shape mask = noise_shape_.rank() == 0 ? x.shape() : mask_shape_for(x.shape(), noise_shape_);
  return mask == x.shape() ? dropout(x, rate_, *generator_) : drop_by_mask(x, mask, rate_, *generator_);
}

namespace detail {

SpatialDropout::SpatialDropout(const char* type, int spatial_axes, double rate, const NoiseOptions& options)
    : BuiltinLayer(type, options),
      spatial_axes_(spatial_axes),
      rate_(checked_below_one(text(type, ": rate"), rate)),
      seed_(options.seed) {}

Config SpatialDropout::config() const { return {{"rate", rate_}, {"seed", seed_}}; }

void SpatialDropout::build(const Shape& /*input_shape*/) { generator_ = add_seed_generator(seed_); }

Tensor SpatialDropout::call(const Tensor& x, bool training) {
  check_spatial_axes(x.shape(), spatial_axes_);
  return training ? drop_by_mask(x, broadcast_shape_of({0, -1}, x.shape()), rate_, *generator_) : x;
}

}  // namespace detail

SpatialDropout1D::SpatialDropout1D(double rate, const NoiseOptions& options)
    : SpatialDropout("SpatialDropout1D", 1, rate, options) {}

SpatialDropout1D SpatialDropout1D::from_config(const Config& config) {
  return SpatialDropout1D(detail::read_argument<double>(config, "rate"), detail::read_options(config, noise_fields));
}

SpatialDropout2D::SpatialDropout2D(double rate, const NoiseOptions& options)
    : SpatialDropout("SpatialDropout2D", 2, rate, options) {}

SpatialDropout2D SpatialDropout2D::from_config(const Config& config) {
  return SpatialDropout2D(detail::read_argument<double>(config, "rate"), detail::read_options(config, noise_fields));
}

GaussianNoise::GaussianNoise(double stddev, const NoiseOptions& options)
    : BuiltinLayer("GaussianNoise", options),
      stddev_(detail::checked_not_negative("GaussianNoise: stddev", stddev)),
      seed_(options.seed) {}

GaussianNoise GaussianNoise::from_config(const Config& config) {
  return GaussianNoise(detail::read_argument<double>(config, "stddev"), detail::read_options(config, noise_fields));
}

Config GaussianNoise::config() const { return {{"stddev", stddev_}, {"seed", seed_}}; }

void GaussianNoise::build(const Shape& /*input_shape*/) { generator_ = add_seed_generator(seed_); }

Tensor GaussianNoise::call(const Tensor& x, bool training) {
  if (!training || stddev_ == 0) return x;
  const Tensor values = detail::floating(x);
  // Box and Muller's method. 1 - u is never 0.
  const Tensor uniform = detail::uniform_on_device({2, x.size()}, values.dtype(), *generator_);
  const Tensor radius = sqrt(log(1 - uniform[0]) * (-2 * stddev_ * stddev_));
  return values + reshape(radius * cos(uniform[1] * (2 * std::numbers::pi)), x.shape());
}

}  // namespace oribi
