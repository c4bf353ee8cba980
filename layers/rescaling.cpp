#include "oribi/layers/rescaling.hpp"

#include <cmath>

#include "oribi/detail/text.hpp"
#include "oribi/ops.hpp"

namespace oribi {

Rescaling::Rescaling(double scale, const RescalingOptions& options)
    : BuiltinLayer("Rescaling", options), scale_(scale), offset_(options.offset) {
  if (scale == 0) {
    detail::fail("Rescaling: the scale is 0, which leaves nothing of the input; for 1 / 255, write 1 / 255.0");
  }
  if (!std::isfinite(scale) || !std::isfinite(offset_)) {
    detail::fail("Rescaling: the scale and the offset must be finite, not ", scale, " and ", offset_);
  }
}

Rescaling Rescaling::from_config(const Config& config) {
  return Rescaling(config["scale"].as_number(), {.offset = config["offset"].as_number()});
}

Config Rescaling::config() const { return {{"scale", scale_}, {"offset", offset_}}; }

Tensor Rescaling::call(const Tensor& x, bool /*training*/) { return affine(x, scale_, offset_); }

}  // namespace oribi
