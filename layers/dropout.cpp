#include <numbers>

#include "oribi/layers.hpp"
#include "shared_steps.hpp"

namespace oribi {
namespace {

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

Tensor Dropout::call(const Tensor& x, bool training) {
  if (!training) return x;
  const Shape mask = options_.noise_shape.rank() == 0 ? x.shape() : mask_shape_for(x.shape(), options_.noise_shape);
  return mask == x.shape() ? dropout(x, rate_, *generator_) : drop_by_mask(x, mask, rate_, *generator_);
}

Tensor SpatialDropout1D::call(const Tensor& x, bool training) {
  detail::check_is_sequence(x.shape());
  return training ? drop_by_mask(x, detail::broadcast_shape_of({0, -1}, x.shape()), rate_, *generator_) : x;
}

Tensor SpatialDropout2D::call(const Tensor& x, bool training) {
  detail::check_is_image(x.shape());
  return training ? drop_by_mask(x, detail::broadcast_shape_of({0, -1}, x.shape()), rate_, *generator_) : x;
}

Tensor GaussianNoise::call(const Tensor& x, bool training) {
  if (!training || stddev_ == 0) return x;
  const Tensor values = detail::floating(x);
  // Box and Muller's method. 1 - u is never 0.
  const Tensor uniform = detail::uniform_on_device({2, x.size()}, values.dtype(), *generator_);
  const Tensor radius = sqrt(log(1 - uniform[0]) * (-2 * stddev_ * stddev_));
  return values + reshape(radius * cos(uniform[1] * (2 * std::numbers::pi)), x.shape());
}

}  // namespace oribi
