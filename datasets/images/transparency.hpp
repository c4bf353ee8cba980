// Making a picture opaque.
#pragma once

#include "oribi/tensor.hpp"

namespace oribi::detail {

/// uint8 RGB from RGBA. Alpha is dropped, as by Keras, unless the picture would go with it, as black strokes on
/// transparent black do. Such a picture is laid on white, or on black if its strokes are nearly white.
Tensor without_alpha(const Tensor& rgba);

}  // namespace oribi::detail
