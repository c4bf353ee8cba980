// Checks and small steps that several layers have in common.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "oribi/detail/checks.hpp"
#include "oribi/layers/option_values.hpp"
#include "oribi/nn.hpp"
#include "oribi/ops.hpp"

namespace oribi::detail {

/// The limit for a side of a window, a stride, a scale factor and a side of a resized image.
inline constexpr std::int64_t longest_side = 1 << 15;

Size2D checked_size(const std::string& what, Size2D size);
std::int64_t checked_length(const std::string& what, std::int64_t length);
double checked_finite(const std::string& what, double value);
void check_numbers(const std::string& what, const Numbers& numbers);

template <class Options>
ConvOptions window_of(const Options& options) {
  return {options.strides, options.padding, options.dilation_rate};
}
/// Those that every 2D convolution has.
void check_window_options(const std::string& type, const ConvOptions& window, const std::string& activation);
void check_filter_groups(const std::string& type, std::int64_t filters, std::int64_t groups);
std::int64_t channels_per_group(std::int64_t channels, std::int64_t groups);

void check_is_image(const Shape& shape);
void check_is_sequence(const Shape& shape);
/// A sequence has 1, an image 2.
void check_spatial_axes(const Shape& shape, int count);
/// `conv2d` would take a multiple of them for so many groups.
void check_channels(const Shape& shape, std::int64_t channels);
/// For a layer whose weights would silently broadcast over another input.
void check_built_for(const Shape& weight, const Shape& needed, const Shape& input);

/// Counted from the front, and in order. None may be the batch axis.
std::vector<int> sample_axes(const Axes& axes, const Shape& shape);
/// The lengths of those axes alone.
Shape lengths_of(const std::vector<int>& axes, const Shape& shape);
/// `shape` with all other axes of length 1.
Shape broadcast_shape_of(const std::vector<int>& axes, const Shape& shape);
/// A weight with the lengths of those axes, shaped to broadcast over an input of this shape.
Tensor spread_over(const Tensor& weight, const std::vector<int>& axes, const Shape& shape);

/// `count` entries of an axis; no copy if that is all of them.
Tensor part_of(const Tensor& x, int axis, std::int64_t first, std::int64_t count);
/// Integers become the `floatx` type.
Tensor floating(const Tensor& x);
/// Made on the host in that floating-point type, so that a trace captures it and records no op.
Tensor constant(const Shape& shape, const std::vector<double>& values, DType dtype);
/// `bias` may be undefined.
Tensor plus_bias(const Tensor& x, const Tensor& bias);

}  // namespace oribi::detail
