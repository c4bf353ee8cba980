#pragma once

#include <string>

#include "oribi/images.hpp"

namespace oribi::detail {

void check_image_options(const ImageOptions& options);

/// `load_image` from a file's contents.
Tensor decode_image(std::string bytes, const ImageOptions& options);

}  // namespace oribi::detail
