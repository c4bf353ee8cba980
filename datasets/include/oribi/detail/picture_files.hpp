#pragma once

#include <string>
#include <vector>

namespace oribi::detail {

/// The pictures in a folder and under it, by the rules of `image_folder`, sorted by code point.
std::vector<std::string> picture_files(const std::string& directory);

}  // namespace oribi::detail
