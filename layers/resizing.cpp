#include "oribi/layers/resizing.hpp"

#include <algorithm>

#include "fields.hpp"
#include "resample.hpp"
#include "shared_options.hpp"

namespace oribi {
namespace {

detail::Fields resizing_fields(ResizingOptions& o) {
  return {{"interpolation", o.interpolation},
          {"crop_to_aspect_ratio", o.crop_to_aspect_ratio},
          {"pad_to_aspect_ratio", o.pad_to_aspect_ratio},
          {"fill_value", o.fill_value},
          {"antialias", o.antialias}};
}

Tensor repeat_cells(const Tensor& x, Size2D times) {
  const Shape& s = x.shape();
  const Tensor copies =
      broadcast_to(reshape(x, {s[0], s[1], 1, s[2], 1, s[3]}), {s[0], s[1], times.height, s[2], times.width, s[3]});
  return reshape(copies, {s[0], s[1] * times.height, s[2] * times.width, s[3]});
}

Tensor middle_of(const Tensor& x, Size2D size) {
  const Tensor rows = detail::part_of(x, 1, (x.shape()[1] - size.height) / 2, size.height);
  return detail::part_of(rows, 2, (x.shape()[2] - size.width) / 2, size.width);
}

/// The height that suits the images' width, and the width that suits their height.
Size2D sides_at_aspect_ratio(const Shape& images, Size2D ratio) {
  const Size2D sides = detail::checked_size("the size of images to resize", {images[1], images[2]});
  return {sides.width * ratio.height / ratio.width, sides.height * ratio.width / ratio.height};
}

Tensor crop_to_aspect_ratio(const Tensor& x, Size2D ratio) {
  const Size2D sides = sides_at_aspect_ratio(x.shape(), ratio);
  return middle_of(x, {std::clamp<std::int64_t>(sides.height, 1, x.shape()[1]),
                       std::clamp<std::int64_t>(sides.width, 1, x.shape()[2])});
}

Tensor pad_to_aspect_ratio(const Tensor& x, Size2D ratio, double fill_value) {
  const Size2D sides = sides_at_aspect_ratio(x.shape(), ratio);
  const std::int64_t rows = std::max<std::int64_t>(sides.height - x.shape()[1], 0) / 2;
  const std::int64_t columns = std::max<std::int64_t>(sides.width - x.shape()[2], 0) / 2;
  const auto padded = [&](const Tensor& images) {
    return pad(images, {{0, 0}, {rows, rows}, {columns, columns}, {0, 0}});
  };
  return fill_value == 0 ? padded(x) : padded(x - fill_value) + fill_value;
}

}  // namespace

UpSampling1D::UpSampling1D(std::int64_t size, const LayerOptions& options)
    : BuiltinLayer("UpSampling1D", options), size_(detail::checked_length("UpSampling1D: size", size)) {}

UpSampling1D UpSampling1D::from_config(const Config& config) {
  return UpSampling1D(detail::read_argument(config, "size", std::int64_t{2}));
}

Config UpSampling1D::config() const { return {{"size", size_}}; }

Tensor UpSampling1D::call(const Tensor& x, bool /*training*/) {
  detail::check_is_sequence(x.shape());
  return squeeze(repeat_cells(expand_dims(x, 1), {1, size_}), 1);
}

UpSampling2D::UpSampling2D(Size2D size, const UpSampling2DOptions& options)
    : BuiltinLayer("UpSampling2D", options),
      size_(detail::checked_size("UpSampling2D: size", size)),
      interpolation_(options.interpolation) {
  detail::check_resize_interpolation(interpolation_);
}

UpSampling2D UpSampling2D::from_config(const Config& config) {
  return UpSampling2D(detail::read_argument(config, "size", Size2D(2)),
                      {.interpolation = detail::read_argument(config, "interpolation", std::string("nearest"))});
}

Config UpSampling2D::config() const { return {{"size", size_}, {"interpolation", interpolation_}}; }

Tensor UpSampling2D::call(const Tensor& x, bool /*training*/) {
  detail::check_is_image(x.shape());
  if (interpolation_ == "nearest") return repeat_cells(x, size_);
  const Size2D sides = detail::checked_size("the size of images to resize", {x.shape()[1], x.shape()[2]});
  return detail::resample(x, {sides.height * size_.height, sides.width * size_.width}, interpolation_, false);
}

Resizing::Resizing(std::int64_t height, std::int64_t width, ResizingOptions options)
    : BuiltinLayer("Resizing", options),
      size_(detail::checked_size("Resizing: the size", {height, width})),
      options_(std::move(options)) {
  detail::check_resize_interpolation(options_.interpolation);
  detail::checked_finite("Resizing: fill_value", options_.fill_value);
  if (options_.crop_to_aspect_ratio && options_.pad_to_aspect_ratio) {
    detail::fail("Resizing: crop_to_aspect_ratio and pad_to_aspect_ratio exclude each other");
  }
}

Resizing Resizing::from_config(const Config& config) {
  detail::check_choice("fill_mode", detail::read_argument(config, "fill_mode", std::string("constant")), {"constant"});
  return {detail::read_argument<std::int64_t>(config, "height"), detail::read_argument<std::int64_t>(config, "width"),
          detail::read_options(config, resizing_fields)};
}

Config Resizing::config() const {
  return detail::with_options({{"height", size_.height}, {"width", size_.width}, {"fill_mode", "constant"}}, options_,
                              resizing_fields);
}

Tensor Resizing::call(const Tensor& x, bool /*training*/) {
  detail::check_is_image(x.shape());
  Tensor images = detail::floating(x);
  if (options_.crop_to_aspect_ratio) images = crop_to_aspect_ratio(images, size_);
  if (options_.pad_to_aspect_ratio) images = pad_to_aspect_ratio(images, size_, options_.fill_value);
  return detail::resample(images, size_, options_.interpolation, options_.antialias);
}

CenterCrop::CenterCrop(std::int64_t height, std::int64_t width, const LayerOptions& options)
    : BuiltinLayer("CenterCrop", options), size_(detail::checked_size("CenterCrop: the size", {height, width})) {}

CenterCrop CenterCrop::from_config(const Config& config) {
  return {detail::read_argument<std::int64_t>(config, "height"), detail::read_argument<std::int64_t>(config, "width")};
}

Config CenterCrop::config() const { return {{"height", size_.height}, {"width", size_.width}}; }

Tensor CenterCrop::call(const Tensor& x, bool /*training*/) {
  detail::check_is_image(x.shape());
  if (x.shape()[1] >= size_.height && x.shape()[2] >= size_.width) return detail::floating(middle_of(x, size_));
  return detail::resample(crop_to_aspect_ratio(x, size_), size_, "bilinear", false);
}

}  // namespace oribi
