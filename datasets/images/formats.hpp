// What has to be known about an image file before stb_image gets it. stb_image ignores EXIF and checksums, reads a
// truncated BMP or GIF as if it ended in zeros, and trusts the length of a JPEG's Huffman tables.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace oribi::detail {

inline constexpr std::size_t image_signature_bytes = 32;
inline constexpr std::int64_t most_image_pixels = std::int64_t{1} << 28U;

/// Such as "JPEG" or "WebP", from a file's first bytes; empty if they are not an image's.
std::string_view image_format(std::string_view bytes);
bool is_decodable_format(std::string_view format);

/// Throws unless the file is a whole, supported image within the limits. Returns its EXIF orientation, from 1 to 8.
/// With `drop_alpha`, makes a GIF opaque, so that its transparent pixels keep their colour as a PNG's do.
int prepare_image_file(std::string& bytes, bool drop_alpha);

}  // namespace oribi::detail
