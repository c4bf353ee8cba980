// What oribi asks of the operating system. Paths and variables in strings are UTF-8.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "oribi/export.h"

namespace oribi::detail {

/// The only safe ways between strings and paths: on Windows, the standard ones may use a local code page.
ORIBI_API std::filesystem::path path_of(const std::string& utf8);
ORIBI_API std::string path_text(const std::filesystem::path& path);

/// Between the folders in a variable such as PATH.
#ifdef _WIN32
inline constexpr char path_list_separator = ';';
#else
inline constexpr char path_list_separator = ':';
#endif

/// An environment variable that is set and not empty.
ORIBI_API std::optional<std::string> environment(const char* name);
/// Sets or removes one. No other thread may be reading the environment.
void set_environment(const char* name, const std::optional<std::string>& value);

/// HOME; on Windows, USERPROFILE.
std::optional<std::filesystem::path> home_directory();
/// The user's folder for oribi's settings; it may not exist.
std::optional<std::filesystem::path> config_directory();
/// The user's cache folder for oribi; it may not exist yet. Throws if there is no home folder to put it in.
ORIBI_API std::filesystem::path cache_directory();

/// The cores that this process may use, by its affinity mask and the quota of its cgroup or job.
int allowed_cores();
/// Those, counted once; in a distributed job, this rank's share of them.
ORIBI_API int usable_cores();
/// Counts them again, for one of so many processes that run on them.
void share_cores(int sharers);

/// The running program. Empty if the system does not tell.
std::filesystem::path executable_path();
/// The folder of the executable or shared library that holds oribi.
std::filesystem::path binary_directory();

ORIBI_API bool standard_output_is_terminal();
ORIBI_API bool standard_error_is_terminal();

}  // namespace oribi::detail
