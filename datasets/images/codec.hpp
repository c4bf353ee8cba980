// The only use of stb_image and stb_image_write.
#pragma once

#include <string>
#include <string_view>

#include "oribi/tensor.hpp"

namespace oribi::detail {

/// uint8 (height, width, channels), from a file that `inspect_image_file` has passed.
Tensor decode_pixels(std::string_view bytes, int channels);
/// The same of a 16-bit PNG, as int32.
Tensor decode_deep_pixels(std::string_view bytes, int channels);
/// From uint8 (height, width, channels).
std::string png_bytes(const Tensor& pixels);

}  // namespace oribi::detail
