// What oribi asks of the operating system. Paths in strings are UTF-8.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace oribi::detail {

std::filesystem::path path_of(const std::string& utf8);
std::string path_text(const std::filesystem::path& path);

/// An environment variable that is set and not empty.
std::optional<std::string> environment(const char* name);

/// The user's cache folder for oribi; it may not exist yet. Throws if there is no home folder to put it in.
std::filesystem::path cache_directory();

/// The cores that this process may use, by its affinity mask and its cgroup's quota.
int usable_cores();

/// The folder of the executable or shared library that holds oribi.
std::filesystem::path binary_directory();

bool standard_output_is_terminal();
bool standard_error_is_terminal();

}  // namespace oribi::detail
