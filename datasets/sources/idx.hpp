// MNIST's file format, plain or gzip.
#pragma once

#include <string_view>

#include "oribi/tensor.hpp"

namespace oribi::detail {

/// uint8 (count, height, width, 1).
Tensor parse_idx_images(std::string_view bytes);
/// int32 (count), each below `classes`.
Tensor parse_idx_labels(std::string_view bytes, int classes);

}  // namespace oribi::detail
