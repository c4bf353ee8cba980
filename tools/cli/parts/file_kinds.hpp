// Telling the kinds of files on a command line apart.
#pragma once

#include <string>
#include <string_view>

namespace oribi::cli {

/// `ending` is in lower case; the path may be in either.
bool has_ending(const std::string& path, std::string_view ending);
/// False for what is not a regular file, since looking into a pipe would use it up.
bool file_starts_with(const std::string& path, std::string_view bytes);
/// Whether it is a folder, or a file that is not meant as an array. Throws if there is no such thing.
bool holds_pictures(const std::string& path);

}  // namespace oribi::cli
