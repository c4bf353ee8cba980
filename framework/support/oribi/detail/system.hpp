// What oribi asks of the operating system. Paths in strings are UTF-8.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "oribi/export.h"

namespace oribi::detail {

ORIBI_API std::filesystem::path path_of(const std::string& utf8);
ORIBI_API std::string path_text(const std::filesystem::path& path);

/// An environment variable that is set and not empty.
ORIBI_API std::optional<std::string> environment(const char* name);

/// The user's cache folder for oribi; it may not exist yet. Throws if there is no home folder to put it in.
ORIBI_API std::filesystem::path cache_directory();

/// The cores that this process may use, by its affinity mask and its cgroup's quota.
ORIBI_API int usable_cores();

/// The folder of the executable or shared library that holds oribi.
std::filesystem::path binary_directory();

ORIBI_API bool standard_output_is_terminal();
ORIBI_API bool standard_error_is_terminal();

}  // namespace oribi::detail
