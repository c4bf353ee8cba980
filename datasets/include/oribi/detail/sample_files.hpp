// Finding the files that hold samples.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "oribi/tensor.hpp"

namespace oribi::detail {

/// These follow links, and are false for what cannot be examined.
bool is_folder(const std::filesystem::path& path);
bool is_plain_file(const std::filesystem::path& path);
/// At most `count`; none if the file cannot be read.
std::string first_bytes(const std::filesystem::path& path, std::size_t count);

/// The files in a folder and under it, by the rules of `image_folder` or `text_folder`, sorted by code point.
std::vector<std::string> picture_files(const std::string& directory);
std::vector<std::string> text_files(const std::string& directory);

/// Those that decode. A notice names the others.
std::vector<std::string> readable_pictures(const std::vector<std::string>& paths);

/// One string for each file, decoded as `text_folder` does.
Tensor read_texts(const std::vector<std::string>& paths, const std::string& encoding = "");

}  // namespace oribi::detail
