#include "oribi/layers/reshaping.hpp"

#include <algorithm>

#include "fields.hpp"
#include "shared_options.hpp"

namespace oribi {

Tensor Flatten::call(const Tensor& x, bool /*training*/) {
  return reshape(x, {x.shape()[0], x.shape().erase(0).size()});
}

Reshape::Reshape(const Shape& target_shape, const LayerOptions& options)
    : BuiltinLayer("Reshape", options), target_shape_(target_shape) {
  if (std::ranges::count(target_shape, -1) > 1 ||
      std::ranges::any_of(target_shape, [](std::int64_t length) { return length < 1 && length != -1; })) {
    detail::fail("Reshape: the lengths must be 1 or more, but for one that may be -1, not ", target_shape);
  }
}

Reshape Reshape::from_config(const Config& config) { return Reshape(config["target_shape"].as_shape()); }

Config Reshape::config() const {
  return {{"target_shape", Config::array(std::vector<Config>(target_shape_.begin(), target_shape_.end()))}};
}

Tensor Reshape::call(const Tensor& x, bool /*training*/) {
  const Shape sample = x.shape().erase(0);
  Shape shape = target_shape_;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == -1) shape[axis] = sample.size() / shape.erase(axis).size();
  }
  if (shape.size() != sample.size()) {
    detail::fail("the ", sample.size(), " values of a sample of shape ", sample, " do not fit shape ", target_shape_);
  }
  return reshape(x, shape.insert(0, x.shape()[0]));
}

Permute::Permute(std::vector<int> dims, const LayerOptions& options)
    : BuiltinLayer("Permute", options), dims_(std::move(dims)) {
  if (dims_.size() >= Shape::max_rank) detail::fail("Permute: a sample has at most ", Shape::max_rank - 1, " axes");
  for (int axis = 1; axis <= std::ssize(dims_); ++axis) {
    if (std::ranges::count(dims_, axis) != 1) {
      detail::fail("Permute: dims must name each axis from 1 to ", dims_.size(), " once, not ",
                   detail::value_config(Axes(dims_)).to_json());
    }
  }
}

Permute Permute::from_config(const Config& config) {
  return Permute(*detail::read_argument<Axes>(config, "dims").list());
}

Config Permute::config() const { return {{"dims", Config::array(std::vector<Config>(dims_.begin(), dims_.end()))}}; }

Tensor Permute::call(const Tensor& x, bool /*training*/) {
  if (x.rank() != std::ssize(dims_) + 1)
    detail::fail("needs samples of ", dims_.size(), " axes, not of shape ", x.shape().erase(0));
  std::vector<int> axes{0};
  for (const int axis : dims_) axes.push_back(axis);
  return transpose(x, axes);
}

}  // namespace oribi
