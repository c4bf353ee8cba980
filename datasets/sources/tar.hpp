// tar and tar.gz archives, from memory. Without libarchive, these throw datasets::UnavailableError.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace oribi::detail {

/// Calls `visit(path, contents)` for each plain file.
void for_each_tar_file(std::string_view archive, const std::function<void(const std::string&, std::string)>& visit);

/// The files that have these names, in whichever folder. Throws if one is missing.
std::map<std::string, std::string> read_tar(std::string_view archive, const std::vector<std::string>& names);

}  // namespace oribi::detail
