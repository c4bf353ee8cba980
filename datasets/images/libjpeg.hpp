// libjpeg-turbo, loaded at run time. It is several times as fast as stb_image, and can decode a part of a picture.
#pragma once

#include <optional>
#include <string_view>

#include "images/geometry.hpp"

namespace oribi::detail {

/// uint8 pixels of 3 or 4 channels that cover `wanted`, in a picture whose sides are divided by `reduction` (1, 2, 4 or
/// 8) and rounded up. Nothing if the library is missing, which a notice tells once; if the file is in CMYK; or if
/// anything at all is amiss in it. Such files are for stb_image to decode or refuse. `is_sound` says that these bytes
/// have given a result before, which saves parsing what lies below `wanted`.
std::optional<Patch> decode_with_libjpeg(std::string_view bytes, int channels, int reduction, const Box& wanted,
                                         bool is_sound = false);

}  // namespace oribi::detail
