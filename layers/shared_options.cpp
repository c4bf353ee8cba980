#include "shared_options.hpp"

#include <algorithm>
#include <cmath>

namespace oribi::detail {

Size2D checked_size(const std::string& what, Size2D size) {
  if (size.height < 1 || size.width < 1) fail(what, " must be 1 or more, not ", size);
  if (std::max(size.height, size.width) > longest_side) fail(what, " must be at most ", longest_side, ", not ", size);
  return size;
}

std::int64_t checked_length(const std::string& what, std::int64_t length) {
  if (checked_count(what, length) > longest_side) fail(what, " must be at most ", longest_side, ", not ", length);
  return length;
}

double checked_finite(const std::string& what, double value) {
  if (!std::isfinite(value)) fail(what, " must be finite, not ", value);
  return value;
}

void check_numbers(const std::string& what, const Numbers& numbers) {
  if (numbers.values.empty() || std::ssize(numbers.values) != numbers.shape.size()) {
    fail(what, " has ", numbers.values.size(), " values in shape ", numbers.shape);
  }
  for (const double value : numbers.values) checked_finite(what, value);
}

void check_window_options(const std::string& type, const ConvOptions& window, const std::string& activation) {
  checked_size(type + ": strides", window.strides);
  checked_size(type + ": dilation_rate", window.dilation_rate);
  check_choice("padding", window.padding, {"valid", "same"});
  check_activation(activation);
}

void check_filter_groups(const std::string& type, std::int64_t filters, std::int64_t groups) {
  if (filters % checked_count(type + ": groups", groups) != 0) {
    fail(type, ": ", filters, " filters do not divide into ", groups, " groups");
  }
}

std::int64_t channels_per_group(std::int64_t channels, std::int64_t groups) {
  if (channels % groups != 0) fail("the input's ", channels, " channels do not divide into ", groups, " groups");
  return channels / groups;
}

void check_is_image(const Shape& shape) {
  if (shape.rank() != 4) fail("needs inputs of shape (batch, height, width, channels), not ", shape);
}

void check_is_sequence(const Shape& shape) {
  if (shape.rank() != 3) fail("needs inputs of shape (batch, steps, channels), not ", shape);
}

void check_spatial_axes(const Shape& shape, int count) {
  return count == 1 ? check_is_sequence(shape) : check_is_image(shape);
}

void check_channels(const Shape& shape, std::int64_t channels) {
  if (shape[-1] != channels) fail("it was built for ", channels, " channels, but got an input of shape ", shape);
}

void check_built_for(const Shape& weight, const Shape& needed, const Shape& input) {
  if (weight != needed) fail("an input of shape ", input, " needs weights of shape ", needed, ", but it has ", weight);
}

std::vector<int> sample_axes(const Axes& axes, const Shape& shape) {
  std::vector<int> found;
  for (const int axis : axes.list().value_or(std::vector<int>())) {
    if (axis < -shape.rank() || axis >= shape.rank()) fail("shape ", shape, " has no axis ", axis);
    const int index = axis < 0 ? axis + shape.rank() : axis;
    if (index == 0) fail("axis ", axis, " of shape ", shape, " is the batch axis");
    if (std::ranges::count(found, index) != 0) fail("axis ", axis, " of shape ", shape, " is named twice");
    found.insert(std::ranges::upper_bound(found, index), index);
  }
  return found;
}

Shape lengths_of(const std::vector<int>& axes, const Shape& shape) {
  Shape lengths;
  for (const int axis : axes) lengths = lengths.insert(-1, shape[axis]);
  return lengths;
}

Shape broadcast_shape_of(const std::vector<int>& axes, const Shape& shape) {
  Shape lengths(std::vector<std::int64_t>(shape.rank(), 1));
  for (const int axis : axes) lengths[axis] = shape[axis];
  return lengths;
}

Tensor spread_over(const Tensor& weight, const std::vector<int>& axes, const Shape& shape) {
  check_built_for(weight.shape(), lengths_of(axes, shape), shape);
  return reshape(weight, broadcast_shape_of(axes, shape));
}

Tensor part_of(const Tensor& x, int axis, std::int64_t first, std::int64_t count) {
  return count == x.shape()[axis] ? x : slice(x, axis, first, first + count);
}

Tensor floating(const Tensor& x) { return is_floating(x.dtype()) ? x : affine(x, 1); }

Tensor constant(const Shape& shape, const std::vector<double>& values, DType dtype) {
  if (dtype == DType::float64) return {shape, values};
  std::vector<float> rounded(values.size());
  std::ranges::transform(values, rounded.begin(), [](double value) { return static_cast<float>(value); });
  return {shape, rounded};
}

Tensor plus_bias(const Tensor& x, const Tensor& bias) { return bias.defined() ? x + bias : x; }

}  // namespace oribi::detail
