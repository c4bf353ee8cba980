#include "images/decode.hpp"

#include <algorithm>

#include "images/codec.hpp"
#include "images/formats.hpp"
#include "images/resize.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"

namespace oribi {
namespace detail {
namespace {

/// ITU-R 601 luma, with weights that sum to 65536 so that grey stays as it is.
Tensor to_grayscale(const Tensor& rgb) {
  Tensor grey = empty({rgb.shape()[0], rgb.shape()[1], 1}, DType::uint8);
  const auto* from = rgb.data<std::uint8_t>();
  auto* to = grey.data<std::uint8_t>();
  for (std::int64_t left = grey.size(); left > 0; --left, from += 3) {
    *to++ = static_cast<std::uint8_t>(((19595 * from[0]) + (38470 * from[1]) + (7471 * from[2]) + 32768) / 65536);
  }
  return grey;
}

Tensor turned_upright(const Tensor& stored, int orientation) {
  if (orientation == 1) return stored;
  const std::int64_t height = stored.shape()[0];
  const std::int64_t width = stored.shape()[1];
  const std::int64_t channels = stored.shape()[2];
  const bool transposed = orientation >= 5;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;

  Tensor upright = empty(transposed ? Shape{width, height, channels} : stored.shape(), DType::uint8);
  const auto* from = stored.data<std::uint8_t>();
  auto* const to = upright.data<std::uint8_t>();
  for (std::int64_t y = 0; y < height; ++y) {
    const std::int64_t down = from_bottom ? height - 1 - y : y;
    for (std::int64_t x = 0; x < width; ++x, from += channels) {
      const std::int64_t across = from_right ? width - 1 - x : x;
      std::copy_n(from, channels, to + (channels * (transposed ? (across * height) + down : (down * width) + across)));
    }
  }
  return upright;
}

augment::ResizeOptions resize_options_of(const ImageOptions& options) {
  return {.interpolation = options.interpolation,
          .crop_to_aspect_ratio = options.crop_to_aspect_ratio,
          .antialias = options.antialias};
}

}  // namespace

void check_image_options(const ImageOptions& options) {
  check_choice("color_mode", options.color_mode, {"grayscale", "rgb", "rgba"});
  check_resize(options.image_size.value_or(1), resize_options_of(options));
}

Tensor decode_image(std::string bytes, const ImageOptions& options) {
  const bool keeps_alpha = options.color_mode == "rgba";
  const int orientation = prepare_image_file(bytes, !keeps_alpha);
  Tensor image = decode_pixels(bytes, keeps_alpha ? 4 : 3);
  if (options.color_mode == "grayscale") image = to_grayscale(image);
  image = turned_upright(image, orientation);
  return options.image_size ? resize_image(image, *options.image_size, resize_options_of(options)) : image;
}

}  // namespace detail

Tensor load_image(const std::string& path, const ImageOptions& options) {
  detail::check_image_options(options);
  std::string bytes = detail::read_file(detail::path_of(path));
  try {
    return detail::decode_image(std::move(bytes), options);
  } catch (const Error&) {
    detail::rethrow_with_context(detail::text("cannot read the image ", path));
  }
}

}  // namespace oribi
