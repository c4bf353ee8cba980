// Layers that change each image at random in training, and pass it on outside training.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"
#include "oribi/layers/option_values.hpp"

namespace oribi {

struct RandomFlipOptions {
  std::optional<std::uint64_t> seed{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Mirrors half of the images. `mode` is "horizontal", "vertical" or "horizontal_and_vertical".
class ORIBI_API RandomFlip : public detail::BuiltinLayer {
 public:
  explicit RandomFlip(std::string mode = "horizontal_and_vertical", const RandomFlipOptions& options = {});
  static RandomFlip from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::string mode_;
  std::optional<std::uint64_t> seed_;
  std::optional<SeedGenerator> generator_;
};

struct RandomWarpOptions {
  std::string fill_mode = "reflect";       ///< Or "constant", "nearest", "wrap".
  std::string interpolation = "bilinear";  ///< Or "nearest".
  std::optional<std::uint64_t> seed{};
  double fill_value = 0;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

namespace detail {

class ORIBI_API RandomWarp : public BuiltinLayer {
 protected:
  struct Places {
    Tensor rows;
    Tensor columns;
  };

  RandomWarp(const char* type, const RandomWarpOptions& options);
  Config with_warp_options(const Config& config) const;
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;
  /// Where the pixels at these places are read from. Places count from the middle of the image.
  virtual Places sources(const Places& targets, const Tensor& images, const SeedGenerator& generator) const = 0;

 private:
  RandomWarpOptions options_;
  std::optional<SeedGenerator> generator_;
};

}  // namespace detail

/// Turns images counterclockwise by a share of a full turn.
class ORIBI_API RandomRotation : public detail::RandomWarp {
 public:
  explicit RandomRotation(Factor factor, const RandomWarpOptions& options = {});
  static RandomRotation from_config(const Config& config);
  Config config() const override;

 private:
  Places sources(const Places& targets, const Tensor& images, const SeedGenerator& generator) const override;

  Factor factor_;
};

/// Zooms out by a positive share, and in by a negative one. Without a `width_factor`, the aspect ratio stays.
class ORIBI_API RandomZoom : public detail::RandomWarp {
 public:
  explicit RandomZoom(Factor height_factor, const RandomWarpOptions& options = {});
  /// Without this, `RandomZoom({lower, upper})` could also mean a copy of `RandomZoom(lower, upper)`.
  explicit RandomZoom(const double (&height_factor)[2]) : RandomZoom(Factor(height_factor[0], height_factor[1])) {}
  RandomZoom(Factor height_factor, Factor width_factor, const RandomWarpOptions& options = {});
  static RandomZoom from_config(const Config& config);
  Config config() const override;

 private:
  Places sources(const Places& targets, const Tensor& images, const SeedGenerator& generator) const override;

  Factor height_factor_;
  std::optional<Factor> width_factor_;
};

/// Shifts images down and right by shares of their height and width.
class ORIBI_API RandomTranslation : public detail::RandomWarp {
 public:
  RandomTranslation(Factor height_factor, Factor width_factor, const RandomWarpOptions& options = {});
  static RandomTranslation from_config(const Config& config);
  Config config() const override;

 private:
  Places sources(const Places& targets, const Tensor& images, const SeedGenerator& generator) const override;

  Factor height_factor_;
  Factor width_factor_;
};

struct RandomContrastOptions {
  std::array<double, 2> value_range{0, 255};  ///< Results are clipped to it.
  std::optional<std::uint64_t> seed{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Multiplies each channel's distance from its mean by a number between 1 - lower and 1 + upper.
class ORIBI_API RandomContrast : public detail::BuiltinLayer {
 public:
  explicit RandomContrast(Factor factor, RandomContrastOptions options = {});
  static RandomContrast from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  double lower_;
  double upper_;
  RandomContrastOptions options_;
  std::optional<SeedGenerator> generator_;
};

}  // namespace oribi
