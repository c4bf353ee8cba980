// The calls on files that differ between systems. Those that give null or false leave the reason in errno.
#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

namespace oribi::detail {

inline std::string system_reason() { return std::generic_category().message(errno); }

inline std::filesystem::path folder_of(const std::filesystem::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

std::FILE* open_stream(const std::filesystem::path& path, const char* mode);
/// Fails with EEXIST if the file is there. One that `is_private` is closed to other users until `copy_access`.
std::FILE* create_stream(const std::filesystem::path& path, bool is_private);
/// Gives the new file at `path` the owner, group and access rights of `original`. Returns what of `original` a
/// replacement will not keep, such as "its owner", or "".
std::string copy_access(const std::filesystem::path& original, const std::filesystem::path& path, std::FILE* file);
/// For a stream without a buffer.
bool write_stream(std::FILE* file, std::string_view bytes);
/// Waits until what was written is on the disk.
bool sync_stream(std::FILE* file);

/// Where a symbolic link leads; any other path as it is.
std::filesystem::path link_target(const std::filesystem::path& path);
/// Whether the file is there and closed to this user's writes, or to everyone's. A rename, or root, would not notice.
bool is_read_only(const std::filesystem::path& path);
/// Renames in one step, and lastingly. Returns why it could not, or "".
std::string replace_file(const std::filesystem::path& replacement, const std::filesystem::path& original);

}  // namespace oribi::detail
