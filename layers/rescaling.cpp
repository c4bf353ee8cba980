#include "oribi/layers.hpp"
#include "shared_steps.hpp"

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

void Rescaling::prepare() {
  if (scale_.values == std::vector<double>(scale_.values.size())) {
    detail::fail("Rescaling: the scale is 0, which leaves nothing of the input; for 1 / 255, write 1 / 255.0");
  }
}

Tensor Rescaling::call(const Tensor& x, bool /*training*/) {
  const Numbers& offset = options_.offset;
  if (scale_.shape.rank() == 0 && offset.shape.rank() == 0) return affine(x, scale_.values[0], offset.values[0]);
  const Tensor values = detail::floating(x);
  const Tensor scaled = values * rescaling_operand("scale", scale_, values);
  return offset.values == std::vector{0.0} ? scaled : scaled + rescaling_operand("offset", offset, values);
}

}  // namespace oribi
