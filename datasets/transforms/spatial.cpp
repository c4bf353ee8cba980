// Transforms that move pixels.
#include <cmath>
#include <numbers>

#include "images/geometry.hpp"
#include "images/resize.hpp"
#include "oribi/augmentation.hpp"
#include "oribi/detail/text.hpp"
#include "transforms/rule.hpp"

namespace oribi::augment {
namespace {

using detail::check_between;
using detail::ImageLayout;
using detail::layout_of;
using detail::Warp;

constexpr double radians_a_degree = std::numbers::pi / 180;

detail::Fill fill_of(const FillOptions& options) {
  return {.mode = detail::parse_fill_mode(options.fill_mode), .value = static_cast<float>(options.fill_value)};
}

Transform random_warp(const char* name, const FillOptions& options,
                      std::function<Warp(const ImageLayout&, Random&)> draw) {
  return detail::random_transform(
      name, [name, fill = fill_of(options), draw = std::move(draw)](const Tensor& x, Random& random) {
        return detail::warp_image(x, draw(layout_of(x, name), random), fill);
      });
}

/// From the centre if `random` is null.
Tensor cropped(const char* name, const Tensor& x, Size2D size, Random* random) {
  const ImageLayout layout = layout_of(x, name);
  if (size.height > layout.height || size.width > layout.width) {
    detail::fail(name, " cannot cut ", size, " pixels from an image of ", Size2D(layout.height, layout.width));
  }
  const auto offset = [&](std::int64_t spare) { return random != nullptr ? random->integer(0, spare + 1) : spare / 2; };
  return detail::cut_box(
      x, {.top = offset(layout.height - size.height), .left = offset(layout.width - size.width), .size = size});
}

}  // namespace

Transform shift(Size2D pixels, const FillOptions& options) {
  for (const std::int64_t most : {pixels.height, pixels.width}) {
    check_between("shift: pixels", static_cast<double>(most), 0, 65536);
  }
  return detail::random_transform("shift", [pixels, fill = fill_of(options)](const Tensor& x, Random& random) {
    const ImageLayout layout = layout_of(x, "shift");
    const std::int64_t top = random.integer(-pixels.height, pixels.height + 1);
    const std::int64_t left = random.integer(-pixels.width, pixels.width + 1);
    return detail::cut_box(x, {.top = top, .left = left, .size = {layout.height, layout.width}}, fill);
  });
}

Transform translate(double fraction, const FillOptions& options) {
  check_between("translate: the fraction", fraction, 0, 1);
  return random_warp("translate", options, [fraction](const ImageLayout& layout, Random& random) {
    return Warp{.down = random.uniform(-1, 1) * fraction * static_cast<double>(layout.height),
                .across = random.uniform(-1, 1) * fraction * static_cast<double>(layout.width)};
  });
}

Transform flip(const std::string& mode) {
  detail::check_choice("flip mode", mode, {"horizontal", "vertical", "horizontal_and_vertical"});
  return detail::random_transform(
      "flip", [across = mode != "vertical", down = mode != "horizontal"](const Tensor& x, Random& random) {
        const std::uint64_t coins = random.bits();
        return detail::mirror_image(x, across && (coins & 1U) != 0, down && (coins & 2U) != 0);
      });
}

Transform rotate(double degrees, const FillOptions& options) {
  check_between("rotate: degrees", degrees, 0, 360);
  return random_warp("rotate", options, [degrees](const ImageLayout& /*layout*/, Random& random) {
    const double angle = random.uniform(-1, 1) * degrees * radians_a_degree;
    return Warp{.yy = std::cos(angle), .yx = std::sin(angle), .xy = -std::sin(angle), .xx = std::cos(angle)};
  });
}

Transform zoom(double fraction, const FillOptions& options) {
  check_between("zoom: the fraction", fraction, 0, 1);
  return random_warp("zoom", options, [fraction](const ImageLayout& /*layout*/, Random& random) {
    const double scale = 1 + (random.uniform(-1, 1) * fraction);
    return Warp{.yy = scale, .xx = scale};
  });
}

Transform shear(double degrees, const FillOptions& options) {
  check_between("shear: degrees", degrees, 0, 89);
  return random_warp("shear", options, [degrees](const ImageLayout& /*layout*/, Random& random) {
    return Warp{.xy = std::tan(random.uniform(-1, 1) * degrees * radians_a_degree)};
  });
}

Transform cutout(Size2D size, double fill_value) {
  detail::check_image_extent("cutout: the size", size);
  return detail::random_transform("cutout", [size, fill_value](const Tensor& x, Random& random) {
    const ImageLayout layout = layout_of(x, "cutout");
    const std::int64_t top = random.integer(0, layout.height) - (size.height / 2);
    const std::int64_t left = random.integer(0, layout.width) - (size.width / 2);
    return detail::fill_box(x, {.top = top, .left = left, .size = size}, static_cast<float>(fill_value));
  });
}

Transform crop(Size2D size) {
  detail::check_image_extent("crop: the size", size);
  return detail::mixed_transform("crop", {{"size", size}},
                                 [size](const Tensor& x, Random* random) { return cropped("crop", x, size, random); });
}

Transform center_crop(Size2D size) {
  detail::check_image_extent("center_crop: the size", size);
  return detail::fixed_transform("center_crop", {{"size", size}},
                                 [size](const Tensor& x) { return cropped("center_crop", x, size, nullptr); });
}

Transform resize(Size2D size, const ResizeOptions& options) {
  detail::check_resize(size, options);
  const Config config{{"size", size},
                      {"interpolation", options.interpolation},
                      {"crop_to_aspect_ratio", options.crop_to_aspect_ratio},
                      {"antialias", options.antialias}};
  return detail::fixed_transform("resize", config,
                                 [size, options](const Tensor& x) { return detail::resize_image(x, size, options); });
}

Transform downsample(std::int64_t factor) {
  check_between("downsample: the factor", static_cast<double>(factor), 1, 65536);
  return detail::fixed_transform("downsample", {{"factor", factor}}, [factor](const Tensor& x) {
    const ImageLayout layout = layout_of(x, "downsample");
    const Size2D size((layout.height + factor - 1) / factor, (layout.width + factor - 1) / factor);
    return detail::resize_image(x, size, {.antialias = true});
  });
}

}  // namespace oribi::augment
