#include "indices.hpp"

#include <cmath>

#include "apply.hpp"

namespace oribi {

void detail::check_indices(std::string_view what, const Tensor& indices, std::int64_t count) {
  if (is_traced(indices)) return;
  const std::vector<double> values = indices.values();
  for (const double& value : values) {
    if (value >= 0 && value < static_cast<double>(count) && value == std::floor(value)) continue;
    fail(what, ' ', value, " is not a whole number in the range [0, ", count, ")");
  }
}

Tensor take(const Tensor& x, const Tensor& indices) {
  if (x.rank() == 0) detail::fail("take: a scalar has no entries");
  detail::check_indices("take: index", indices, x.shape()[0]);
  Shape taken = x.shape();
  taken[0] = indices.size();
  Shape shape = indices.shape();
  for (const std::int64_t length : x.shape().erase(0)) shape = shape.insert(-1, length);
  const Tensor flat = reshape(cast(indices, DType::int32), {indices.size()});
  return reshape(detail::apply({backend::Op::take, {x, flat}, {{taken, x.dtype()}}}), shape);
}

Tensor one_hot(const Tensor& labels, std::int64_t classes, DType dtype) {
  if (classes < 1) detail::fail("one_hot: needs 1 or more classes, not ", classes);
  detail::check_indices("one_hot: label", labels, classes);
  return cast(equal(expand_dims(cast(labels, DType::int32), -1), arange(classes)), dtype);
}

}  // namespace oribi
