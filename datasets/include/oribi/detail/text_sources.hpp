#pragma once

#include <string>
#include <vector>

#include "oribi/tensor.hpp"

namespace oribi::detail {

/// The text files in a folder and under it, by the rules of `text_folder`, sorted by code point.
std::vector<std::string> text_files(const std::string& directory);

/// One string for each file, decoded as `text_folder` does.
Tensor read_texts(const std::vector<std::string>& paths, const std::string& encoding = "");

}  // namespace oribi::detail
