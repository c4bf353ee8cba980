// Filters that work along one axis and then the other.
#pragma once

#include "oribi/augmentation.hpp"
#include "oribi/tensor.hpp"

namespace oribi::detail {

void check_resize(Size2D size, const augment::ResizeOptions& options);

/// Pixel centres lie at half-integers, as in Keras and Pillow. Keeps the type.
Tensor resize_image(const Tensor& image, Size2D size, const augment::ResizeOptions& options);

/// The kernel reaches four standard deviations and edges are reflected, as in SciPy. Keeps the type.
Tensor blur_image(const Tensor& image, double sigma);

}  // namespace oribi::detail
