// Layers that change the size of images. An interpolation is "nearest", "bilinear", "bicubic", "lanczos3", "lanczos5"
// or "area".
#pragma once

#include <cstdint>
#include <string>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"

namespace oribi {

/// Repeats each step.
class ORIBI_API UpSampling1D : public detail::BuiltinLayer {
 public:
  explicit UpSampling1D(std::int64_t size = 2, const LayerOptions& options = {});
  static UpSampling1D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::int64_t size_;
};

struct UpSampling2DOptions {
  std::string interpolation = "nearest";
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Multiplies the height and the width by `size`.
class ORIBI_API UpSampling2D : public detail::BuiltinLayer {
 public:
  explicit UpSampling2D(Size2D size = 2, const UpSampling2DOptions& options = {});
  static UpSampling2D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Size2D size_;
  std::string interpolation_;
};

struct ResizingOptions {
  std::string interpolation = "bilinear";
  bool crop_to_aspect_ratio = false;
  bool pad_to_aspect_ratio = false;
  double fill_value = 0;  ///< Of that padding.
  bool antialias = false;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

class ORIBI_API Resizing : public detail::BuiltinLayer {
 public:
  Resizing(std::int64_t height, std::int64_t width, ResizingOptions options = {});
  static Resizing from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Size2D size_;
  ResizingOptions options_;
};

/// The middle of each image. One that is too small is cropped to that aspect ratio and enlarged.
class ORIBI_API CenterCrop : public detail::BuiltinLayer {
 public:
  CenterCrop(std::int64_t height, std::int64_t width, const LayerOptions& options = {});
  static CenterCrop from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Size2D size_;
};

}  // namespace oribi
