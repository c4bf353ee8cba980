// A transposed convolution is a convolution's gradient by its input, run forward.
#include <algorithm>

#include "apply.hpp"

namespace oribi {
namespace {

struct TransposedAxis {
  std::int64_t length;
  std::int64_t dropped;  ///< Cells before the first of the output: the convolution's padding.
};

TransposedAxis transposed_axis(const Shape& image, const Shape& kernel, int axis, const ConvTransposeOptions& options) {
  constexpr std::int64_t longest = 1 << 15;
  const auto side = [&](Size2D size) { return axis == 0 ? size.height : size.width; };
  const std::int64_t stride = side(options.strides);
  const std::int64_t dilation = side(options.dilation_rate);
  if (std::min({kernel[axis], stride, dilation}) < 1 || std::max({kernel[axis], stride, dilation}) > longest) {
    detail::fail("conv2d_transpose: the window, strides and dilation rate must be from 1 to ", longest, ", not ",
                 Size2D(kernel[0], kernel[1]), ", ", options.strides, " and ", options.dilation_rate);
  }
  const std::int64_t span = (kernel[axis] - 1) * dilation + 1;
  const bool same = options.padding == "same";
  // The output's cells from where the last window starts.
  std::int64_t last = same ? stride : std::max(span, stride);
  if (options.output_padding) last = (same ? span % 2 : span) + side(*options.output_padding);
  const std::int64_t length = Shape{image[axis + 1], stride}.size() - stride + last;
  if (length < 1) detail::fail("conv2d_transpose: with this output_padding, nothing is left of shape ", image);
  return {length, std::max<std::int64_t>(span - last, 0) / 2};
}

}  // namespace

void detail::check_output_padding(const std::string& context, Size2D padding, Size2D strides) {
  if (std::min(padding.height, padding.width) < 0 || padding.height >= strides.height ||
      padding.width >= strides.width) {
    fail(context, ": output_padding must be 0 or more and less than the strides ", strides, ", not ", padding);
  }
}

Tensor conv2d_transpose(const Tensor& x, const Tensor& kernel, const ConvTransposeOptions& options) {
  const Shape& filter = kernel.shape();
  detail::check_choice("padding", options.padding, {"valid", "same"});
  if (x.rank() != 4 || filter.rank() != 4 || x.shape()[3] != filter[3]) {
    detail::fail("conv2d_transpose: needs images of shape (batch, height, width, channels) and a kernel of shape ",
                 "(height, width, filters, channels), not ", x.shape(), " and ", filter);
  }
  if (options.output_padding)
    detail::check_output_padding("conv2d_transpose", *options.output_padding, options.strides);
  const TransposedAxis rows = transposed_axis(x.shape(), filter, 0, options);
  const TransposedAxis columns = transposed_axis(x.shape(), filter, 1, options);
  const backend::Attributes window = detail::attributes(
      backend::Window{filter[0], filter[1], options.strides.height, options.strides.width, options.dilation_rate.height,
                      options.dilation_rate.width, rows.dropped, columns.dropped});
  const std::vector<Tensor> inputs = detail::as_common_floating({x, kernel});
  const Shape shape{x.shape()[0], rows.length, columns.length, filter[2]};
  return detail::apply({backend::Op::conv2d_grad_input, inputs, {{shape, inputs[0].dtype()}}, window});
}

}  // namespace oribi
