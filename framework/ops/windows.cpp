// Convolution and pooling: the ops that slide a window over images.
#include <algorithm>

#include "apply.hpp"

namespace oribi {
namespace {

using backend::Window;

struct WindowFit {
  Window window;
  Shape output;  ///< With the input's channels.
};

WindowFit fit_window(std::string_view op, const Shape& image, Size2D size, Size2D strides, Size2D dilation,
                     const std::string& padding) {
  constexpr std::int64_t longest = 1 << 15;
  detail::check_choice("padding", padding, {"valid", "same"});
  if (image.rank() != 4) detail::fail(op, ": needs images of shape (batch, height, width, channels), not ", image);
  for (const auto& [what, value] : {std::pair{"window", size}, {"strides", strides}, {"dilation rate", dilation}}) {
    if (std::min(value.height, value.width) < 1 || std::max(value.height, value.width) > longest) {
      detail::fail(op, ": the ", what, " must be from 1 to ", longest, ", not ", value);
    }
  }
  const Size2D span((size.height - 1) * dilation.height + 1, (size.width - 1) * dilation.width + 1);
  WindowFit fit{{size.height, size.width, strides.height, strides.width, dilation.height, dilation.width}, image};
  if (padding == "valid" && (span.height > image[1] || span.width > image[2])) {
    detail::fail(op, ": a window that spans ", span, " does not fit in ", Size2D(image[1], image[2]),
                 " images with 'valid' padding");
  }
  const auto fit_axis = [&](int axis, std::int64_t reach, std::int64_t stride, std::int64_t& pad_before) {
    fit.output[axis] = (image[axis] - (padding == "valid" ? reach : 1) + stride) / stride;
    pad_before = std::max<std::int64_t>((fit.output[axis] - 1) * stride + reach - image[axis], 0) / 2;
  };
  fit_axis(1, span.height, strides.height, fit.window.pad_top);
  fit_axis(2, span.width, strides.width, fit.window.pad_left);
  return fit;
}

WindowFit fit_pool(std::string_view op, const Tensor& x, Size2D size, const PoolOptions& options) {
  return fit_window(op, x.shape(), size, options.strides.value_or(size), 1, options.padding);
}

}  // namespace

Tensor conv2d(const Tensor& x, const Tensor& kernel, const ConvOptions& options) {
  if (kernel.rank() != 4)
    detail::fail("conv2d: needs a kernel of shape (height, width, channels, filters), not ", kernel.shape());
  const Shape& filter = kernel.shape();
  WindowFit fit =
      fit_window("conv2d", x.shape(), {filter[0], filter[1]}, options.strides, options.dilation_rate, options.padding);
  const std::int64_t channels = x.shape()[3];
  const bool grouped = channels != filter[2];
  if (grouped && (filter[2] == 0 || channels < filter[2] || channels % filter[2] != 0 ||
                  filter[3] % (channels / filter[2]) != 0)) {
    detail::fail("conv2d: images of shape ", x.shape(), " have ", channels, " channels, but the kernel ", filter,
                 " takes ", filter[2], ", or a multiple of that whose groups divide its filters");
  }
  fit.output[3] = filter[3];
  const backend::Attributes window = detail::attributes(fit.window);
  const std::vector<Tensor> inputs = detail::as_common_floating({x, kernel});
  return detail::apply(
      {grouped ? backend::Op::grouped_conv2d : backend::Op::conv2d, inputs, {{fit.output, inputs[0].dtype()}}, window});
}

Tensor max_pool(const Tensor& x, Size2D pool_size, const PoolOptions& options) {
  const WindowFit fit = fit_pool("max_pool", x, pool_size, options);
  const Tensor images = detail::as_floating(x);
  const DType argmax = pool_size.height * pool_size.width <= 256 ? DType::uint8 : DType::int32;
  const backend::Attributes window = detail::attributes(fit.window);
  return detail::apply({backend::Op::max_pool, {images}, {{fit.output, images.dtype()}, {fit.output, argmax}}, window});
}

Tensor average_pool(const Tensor& x, Size2D pool_size, const PoolOptions& options) {
  const WindowFit fit = fit_pool("average_pool", x, pool_size, options);
  const Tensor images = detail::as_floating(x);
  const backend::Attributes window = detail::attributes(fit.window);
  return detail::apply({backend::Op::average_pool, {images}, {{fit.output, images.dtype()}}, window});
}

}  // namespace oribi
