#include "parts/file_kinds.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>

#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::cli {

bool has_ending(const std::string& path, std::string_view ending) {
  std::string lower = path;
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return lower.ends_with(ending);
}

bool file_starts_with(const std::string& path, std::string_view bytes) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(detail::path_of(path), ignored)) return false;
  std::string first(bytes.size(), '\0');
  return std::ifstream(detail::path_of(path), std::ios::binary).read(first.data(), std::ssize(first)) && first == bytes;
}

bool holds_pictures(const std::string& path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(detail::path_of(path), error);
  if (error) detail::fail("cannot read ", path, ": ", error.message());
  if (!std::filesystem::is_regular_file(status)) return std::filesystem::is_directory(status);
  return !has_ending(path, ".npy") && !has_ending(path, ".npz") && !file_starts_with(path, "\x93NUMPY");
}

}  // namespace oribi::cli
