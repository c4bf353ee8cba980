#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"

namespace oribi {

struct DropoutOptions {
  /// The mask's shape, with the batch axis, which broadcasts over the input. `any_size` is the input's length.
  Shape noise_shape{};
  std::optional<std::uint64_t> seed{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// In training, zeroes a share `rate` of the values and scales the rest by 1 / (1 - rate).
class ORIBI_API Dropout : public detail::BuiltinLayer {
 public:
  explicit Dropout(double rate, const DropoutOptions& options = {});
  static Dropout from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  double rate_;
  Shape noise_shape_;
  std::optional<std::uint64_t> seed_;
  std::optional<SeedGenerator> generator_;
};

struct NoiseOptions {
  std::optional<std::uint64_t> seed{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

namespace detail {

class ORIBI_API SpatialDropout : public BuiltinLayer {
 public:
  Config config() const override;

 protected:
  SpatialDropout(const char* type, int spatial_axes, double rate, const NoiseOptions& options);
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  int spatial_axes_;
  double rate_;
  std::optional<std::uint64_t> seed_;
  std::optional<SeedGenerator> generator_;
};

}  // namespace detail

/// Dropout of whole channels of a sequence.
class ORIBI_API SpatialDropout1D : public detail::SpatialDropout {
 public:
  explicit SpatialDropout1D(double rate, const NoiseOptions& options = {});
  static SpatialDropout1D from_config(const Config& config);
};

/// Dropout of whole channels of an image.
class ORIBI_API SpatialDropout2D : public detail::SpatialDropout {
 public:
  explicit SpatialDropout2D(double rate, const NoiseOptions& options = {});
  static SpatialDropout2D from_config(const Config& config);
};

/// In training, adds normal noise with mean 0.
class ORIBI_API GaussianNoise : public detail::BuiltinLayer {
 public:
  explicit GaussianNoise(double stddev, const NoiseOptions& options = {});
  static GaussianNoise from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  double stddev_;
  std::optional<std::uint64_t> seed_;
  std::optional<SeedGenerator> generator_;
};

}  // namespace oribi
