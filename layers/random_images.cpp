#include "oribi/layers/random_images.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "fields.hpp"
#include "shared_options.hpp"
#include "warp.hpp"

namespace oribi {
namespace {

detail::Fields warp_fields(RandomWarpOptions& o) {
  return {
      {"fill_mode", o.fill_mode}, {"interpolation", o.interpolation}, {"seed", o.seed}, {"fill_value", o.fill_value}};
}

Factor checked_factor(const char* what, Factor factor) {
  for (const double bound : {factor.first, factor.second.value_or(0)}) {
    if (!(std::abs(bound) <= 1)) detail::fail(what, " must be from -1 to 1, not ", bound);
  }
  return factor;
}

/// A number in [0, 1) for each image.
Tensor uniform_per_image(const Tensor& images, const SeedGenerator& generator) {
  return detail::uniform_on_device({images.shape()[0], 1, 1, 1}, images.dtype(), generator);
}

/// For each image, a number within the factor's bounds, times `scale`, plus `offset`.
Tensor draw_factor(Factor factor, double scale, double offset, const Tensor& images, const SeedGenerator& generator) {
  const double other = factor.second.value_or(-factor.first);
  return affine(uniform_per_image(images, generator), (other - factor.first) * scale, factor.first * scale + offset);
}

double middle_of_axis(const Tensor& images, int axis) { return static_cast<double>(images.shape()[axis] - 1) / 2; }

Tensor places_from_middle(const Tensor& images, int axis) {
  std::vector<double> places(images.shape()[axis]);
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = static_cast<double>(i) - middle_of_axis(images, axis);
  return detail::constant(detail::broadcast_shape_of({axis}, images.shape()), places, images.dtype());
}

}  // namespace

RandomFlip::RandomFlip(std::string mode, const RandomFlipOptions& options)
    : BuiltinLayer("RandomFlip", options), mode_(std::move(mode)), seed_(options.seed) {
  detail::check_choice("mode", mode_, {"horizontal", "vertical", "horizontal_and_vertical"});
}

RandomFlip RandomFlip::from_config(const Config& config) {
  return RandomFlip(detail::read_argument(config, "mode", std::string("horizontal_and_vertical")),
                    {.seed = detail::read_argument(config, "seed", std::optional<std::uint64_t>())});
}

Config RandomFlip::config() const { return {{"mode", mode_}, {"seed", seed_}}; }

void RandomFlip::build(const Shape& /*input_shape*/) { generator_ = add_seed_generator(seed_); }

Tensor RandomFlip::call(const Tensor& x, bool training) {
  detail::check_is_image(x.shape());
  if (!training) return x;
  Tensor images = detail::floating(x);
  const auto flip_half = [&](int axis) {
    images = where(less(uniform_per_image(images, *generator_), 0.5), flip(images, axis), images);
  };
  if (mode_ != "vertical") flip_half(2);
  if (mode_ != "horizontal") flip_half(1);
  return images;
}

namespace detail {

RandomWarp::RandomWarp(const char* type, const RandomWarpOptions& options)
    : BuiltinLayer(type, options), options_(options) {
  check_choice("fill_mode", options.fill_mode, {"reflect", "constant", "nearest", "wrap"});
  check_choice("interpolation", options.interpolation, {"nearest", "bilinear"});
  checked_finite(text(type, ": fill_value"), options.fill_value);
}

Config RandomWarp::with_warp_options(const Config& config) const { return with_options(config, options_, warp_fields); }

void RandomWarp::build(const Shape& /*input_shape*/) { generator_ = add_seed_generator(options_.seed); }

Tensor RandomWarp::call(const Tensor& x, bool training) {
  check_is_image(x.shape());
  if (!training) return x;
  const Tensor images = floating(x);
  const Places read = sources({places_from_middle(images, 1), places_from_middle(images, 2)}, images, *generator_);
  const Tensor rows = read.rows + middle_of_axis(images, 1);
  const Tensor columns = read.columns + middle_of_axis(images, 2);
  return warp(images, rows, columns, options_.interpolation, options_.fill_mode, options_.fill_value);
}

}  // namespace detail

RandomRotation::RandomRotation(Factor factor, const RandomWarpOptions& options)
    : RandomWarp("RandomRotation", options), factor_(checked_factor("RandomRotation: factor", factor)) {}

RandomRotation RandomRotation::from_config(const Config& config) {
  auto factor = detail::read_argument<Factor>(config, "factor");
  // Keras 2 had no limit, and its files hold such factors as 20, meant as degrees. They give any angle at all.
  const double other = factor.second.value_or(-factor.first);
  if (std::max(std::abs(factor.first), std::abs(other)) > 1 && std::abs(other - factor.first) >= 1) factor = 1;
  return RandomRotation(factor, detail::read_options(config, warp_fields));
}

Config RandomRotation::config() const { return with_warp_options({{"factor", detail::value_config(factor_)}}); }

RandomRotation::Places RandomRotation::sources(const Places& targets, const Tensor& images,
                                               const SeedGenerator& generator) const {
  const Tensor angle = draw_factor(factor_, 2 * std::numbers::pi, 0, images, generator);
  const Tensor cosine = cos(angle);
  const Tensor sine = sin(angle);
  return {targets.columns * sine + targets.rows * cosine, targets.columns * cosine - targets.rows * sine};
}

RandomZoom::RandomZoom(Factor height_factor, const RandomWarpOptions& options)
    : RandomWarp("RandomZoom", options), height_factor_(checked_factor("RandomZoom: height_factor", height_factor)) {}

RandomZoom::RandomZoom(Factor height_factor, Factor width_factor, const RandomWarpOptions& options)
    : RandomZoom(height_factor, options) {
  width_factor_ = checked_factor("RandomZoom: width_factor", width_factor);
}

RandomZoom RandomZoom::from_config(const Config& config) {
  const auto height_factor = detail::read_argument<Factor>(config, "height_factor");
  const RandomWarpOptions options = detail::read_options(config, warp_fields);
  if (!config.has("width_factor")) return RandomZoom(height_factor, options);
  return {height_factor, detail::read_argument<Factor>(config, "width_factor"), options};
}

Config RandomZoom::config() const {
  return with_warp_options(
      {{"height_factor", detail::value_config(height_factor_)}, {"width_factor", detail::value_config(width_factor_)}});
}

RandomZoom::Places RandomZoom::sources(const Places& targets, const Tensor& images,
                                       const SeedGenerator& generator) const {
  const Tensor vertical = draw_factor(height_factor_, 1, 1, images, generator);
  const Tensor horizontal = width_factor_ ? draw_factor(*width_factor_, 1, 1, images, generator) : vertical;
  return {targets.rows * vertical, targets.columns * horizontal};
}

RandomTranslation::RandomTranslation(Factor height_factor, Factor width_factor, const RandomWarpOptions& options)
    : RandomWarp("RandomTranslation", options),
      height_factor_(checked_factor("RandomTranslation: height_factor", height_factor)),
      width_factor_(checked_factor("RandomTranslation: width_factor", width_factor)) {}

RandomTranslation RandomTranslation::from_config(const Config& config) {
  return {detail::read_argument<Factor>(config, "height_factor"), detail::read_argument<Factor>(config, "width_factor"),
          detail::read_options(config, warp_fields)};
}

Config RandomTranslation::config() const {
  return with_warp_options(
      {{"height_factor", detail::value_config(height_factor_)}, {"width_factor", detail::value_config(width_factor_)}});
}

RandomTranslation::Places RandomTranslation::sources(const Places& targets, const Tensor& images,
                                                     const SeedGenerator& generator) const {
  const Tensor down = draw_factor(height_factor_, static_cast<double>(images.shape()[1]), 0, images, generator);
  const Tensor right = draw_factor(width_factor_, static_cast<double>(images.shape()[2]), 0, images, generator);
  return {targets.rows - down, targets.columns - right};
}

RandomContrast::RandomContrast(Factor factor, RandomContrastOptions options)
    : BuiltinLayer("RandomContrast", options),
      lower_(std::min(factor.first, factor.second.value_or(factor.first))),
      upper_(std::max(factor.first, factor.second.value_or(factor.first))),
      options_(std::move(options)) {
  detail::checked_finite("RandomContrast: factor", factor.first + factor.second.value_or(0));
  if (lower_ > 1 || upper_ < 0) detail::fail("RandomContrast: factor must be from 0 to 1, not ", factor.first);
  const auto [lowest, highest] = options_.value_range;
  if (!(lowest < highest)) detail::fail("RandomContrast: value_range (", lowest, ", ", highest, ") must go upwards");
}

RandomContrast RandomContrast::from_config(const Config& config) {
  const Factor range = detail::read_argument(config, "value_range", Factor(0, 255));
  if (!range.second) detail::fail("RandomContrast: value_range must be two numbers");
  return RandomContrast(detail::read_argument<Factor>(config, "factor"),
                        {.value_range = {range.first, *range.second},
                         .seed = detail::read_argument(config, "seed", std::optional<std::uint64_t>())});
}

Config RandomContrast::config() const {
  return {{"factor", Config::array({lower_, upper_})},
          {"value_range", Config::array({options_.value_range[0], options_.value_range[1]})},
          {"seed", options_.seed}};
}

void RandomContrast::build(const Shape& /*input_shape*/) { generator_ = add_seed_generator(options_.seed); }

Tensor RandomContrast::call(const Tensor& x, bool training) {
  detail::check_is_image(x.shape());
  if (!training) return x;
  const Tensor images = detail::floating(x);
  const Tensor contrast = draw_factor({-lower_, upper_}, 1, 1, images, *generator_);
  const Tensor level = mean(images, {1, 2}, true);
  return clip((images - level) * contrast + level, options_.value_range[0], options_.value_range[1]);
}

}  // namespace oribi
