// A convolution is a product with the matrix of patches: a row for each output pixel, holding what its window covers.
// Only a cache-sized tile of that matrix ever exists. Pixels are numbered through the whole batch.
#pragma once

#include "geometry.hpp"

namespace oribi::cpu {

/// The floats of scratch that `gather_patches` needs for that many pixels.
Index patch_scratch(const Geometry& geometry, Index pixels);

/// Returns the patches of these pixels, which it writes to `scratch` unless `x` already holds them.
const float* gather_patches(const Geometry& geometry, const float* x, Range pixels, float* scratch);

/// The reverse: adds the patches of these pixels to `dx`, but only to these rows of each image.
void scatter_patches(const Geometry& geometry, const float* patches, Range pixels, Range rows, float* dx);

}  // namespace oribi::cpu
