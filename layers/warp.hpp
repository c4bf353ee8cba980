#pragma once

#include <string>

#include "oribi/tensor.hpp"

namespace oribi::detail {

/// Each output pixel is read from the place (`rows`, `columns`) of its image; both broadcast to (batch, height, width,
/// 1). `interpolation` is "nearest" or "bilinear". `fill_mode` says what lies outside the image.
Tensor warp(const Tensor& images, const Tensor& rows, const Tensor& columns, const std::string& interpolation,
            const std::string& fill_mode, double fill_value);

}  // namespace oribi::detail
