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
/// Fails with EEXIST if the file is there.
std::FILE* create_stream(const std::filesystem::path& path);
/// For a stream without a buffer.
bool write_stream(std::FILE* file, std::string_view bytes);
/// Waits until what was written is on the disk.
bool sync_stream(std::FILE* file);

/// Where a symbolic link leads; any other path as it is.
std::filesystem::path link_target(const std::filesystem::path& path);
/// False for a read-only file on Windows, which protects it from renames too.
bool can_be_replaced(const std::filesystem::path& path);
/// Renames in one step, and lastingly. Returns why it could not, or "".
std::string replace_file(const std::filesystem::path& replacement, const std::filesystem::path& original);

}  // namespace oribi::detail
