#include "parts/file_kinds.hpp"

#include <filesystem>

#include "oribi/detail/sample_files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/utf8.hpp"

namespace oribi::cli {

bool has_ending(const std::string& path, std::string_view ending) {
  return detail::ascii_lower(path).ends_with(ending);
}

bool file_starts_with(const std::string& path, std::string_view bytes) {
  const std::filesystem::path file = detail::path_of(path);
  return detail::is_plain_file(file) && detail::first_bytes(file, bytes.size()) == bytes;
}

bool holds_pictures(const std::string& path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(detail::path_of(path), error);
  if (error) detail::fail("cannot read ", path, ": ", error.message());
  if (!std::filesystem::is_regular_file(status)) return std::filesystem::is_directory(status);
  return !has_ending(path, ".npy") && !has_ending(path, ".npz") && !file_starts_with(path, "\x93NUMPY");
}

}  // namespace oribi::cli
