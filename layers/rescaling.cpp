#include "oribi/layers/rescaling.hpp"

#include "fields.hpp"
#include "shared_options.hpp"

namespace oribi {
namespace {

Tensor rescaling_operand(const char* what, const Numbers& numbers, const Tensor& x) {
  const Shape& shape = numbers.shape;
  for (int axis = -shape.rank(); axis < 0; ++axis) {
    if (axis < -x.rank() || (shape[axis] != 1 && (axis == -x.rank() || shape[axis] != x.shape()[axis]))) {
      detail::fail("the ", what, " of shape ", shape, " does not fit samples of shape ", x.shape().erase(0));
    }
  }
  return detail::constant(shape, numbers.values, x.dtype());
}

}  // namespace

Rescaling::Rescaling(Numbers scale, const RescalingOptions& options)
    : BuiltinLayer("Rescaling", options), scale_(std::move(scale)), offset_(options.offset) {
  detail::check_numbers("Rescaling: the scale", scale_);
  detail::check_numbers("Rescaling: the offset", offset_);
  if (scale_.values == std::vector<double>(scale_.values.size())) {
    detail::fail("Rescaling: the scale is 0, which leaves nothing of the input; for 1 / 255, write 1 / 255.0");
  }
}

Rescaling Rescaling::from_config(const Config& config) {
  return Rescaling(detail::read_argument<Numbers>(config, "scale"),
                   {.offset = detail::read_argument(config, "offset", Numbers(0.0))});
}

Config Rescaling::config() const {
  return {{"scale", detail::value_config(scale_)}, {"offset", detail::value_config(offset_)}};
}

Tensor Rescaling::call(const Tensor& x, bool /*training*/) {
  if (scale_.shape.rank() == 0 && offset_.shape.rank() == 0) return affine(x, scale_.values[0], offset_.values[0]);
  const Tensor values = detail::floating(x);
  const Tensor scaled = values * rescaling_operand("scale", scale_, values);
  return offset_.values == std::vector{0.0} ? scaled : scaled + rescaling_operand("offset", offset_, values);
}

}  // namespace oribi
