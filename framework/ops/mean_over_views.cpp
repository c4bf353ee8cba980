#include "oribi/detail/text.hpp"
#include "oribi/nn.hpp"
#include "oribi/ops.hpp"

namespace oribi {
namespace {

/// Each cell gets what lay `distance` further on. The edge is a mirror.
Tensor shifted_along(const Tensor& images, int axis, std::int64_t distance) {
  const std::int64_t length = images.shape()[axis];
  if (distance == 0) return images;
  if (distance < 0) return flip(shifted_along(flip(images, axis), axis, -distance), axis);
  const Tensor beyond = flip(slice(images, axis, length - 1 - distance, length - 1), axis);
  return concatenate({slice(images, axis, distance, length), beyond}, axis);
}

}  // namespace

Tensor mean_over_views(const std::function<Tensor(const Tensor&)>& net, const Tensor& images,
                       const ViewOptions& options) {
  const Shape& shape = images.shape();
  if (shape.rank() != 4) detail::fail("mean_over_views takes a batch of pictures, not shape ", shape);
  if (options.shift < 0 || options.shift >= std::min(shape[1], shape[2]))
    detail::fail("mean_over_views cannot shift pictures of shape ", shape, " by ", options.shift);
  const auto both_ways = [&](std::int64_t distance) {
    const Tensor view = shifted_along(shifted_along(images, 1, distance), 2, distance);
    return options.mirror ? (net(view) + net(flip(view, 2))) / 2 : net(view);
  };
  if (options.shift == 0) return both_ways(0);
  return both_ways(0) / 2 + (both_ways(-options.shift) + both_ways(options.shift)) / 4;
}

}  // namespace oribi
