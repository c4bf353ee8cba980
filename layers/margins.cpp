
#include "oribi/layers.hpp"
#include "shared_steps.hpp"

namespace oribi {
namespace {

Tensor without_margin(const Tensor& x, int axis, Margin margin) {
  const std::int64_t length = x.shape()[axis];
  if (margin.before + margin.after >= length) {
    detail::fail("cropping (", margin.before, ", ", margin.after, ") leaves nothing of axis ", axis, " of shape ",
                 x.shape().erase(0).insert(0, any_size));
  }
  return detail::part_of(x, axis, margin.before, length - margin.before - margin.after);
}

}  // namespace

Tensor ZeroPadding1D::call(const Tensor& x, bool /*training*/) {
  detail::check_is_sequence(x.shape());
  return pad(x, {{0, 0}, {padding_.before, padding_.after}, {0, 0}});
}

Tensor ZeroPadding2D::call(const Tensor& x, bool /*training*/) {
  detail::check_is_image(x.shape());
  const auto& [rows, columns] = padding_;
  return pad(x, {{0, 0}, {rows.before, rows.after}, {columns.before, columns.after}, {0, 0}});
}

Tensor Cropping1D::call(const Tensor& x, bool /*training*/) {
  detail::check_is_sequence(x.shape());
  return without_margin(x, 1, cropping_);
}

Tensor Cropping2D::call(const Tensor& x, bool /*training*/) {
  detail::check_is_image(x.shape());
  return without_margin(without_margin(x, 1, cropping_.rows), 2, cropping_.columns);
}

}  // namespace oribi
