#pragma once

#include <string>

#include "oribi/datasets.hpp"

namespace oribi::detail {

/// datasets::image_folder without its first look into each file, for a caller that is about to decode them all.
Dataset unchecked_image_folder(const std::string& directory, const datasets::ImageFolderOptions& options);

}  // namespace oribi::detail
