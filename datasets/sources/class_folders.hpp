// Files that are labelled by the folder they lie in.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace oribi::detail {

struct ClassFile {
  std::string path;
  std::int32_t label;
  std::int32_t rank = 0;  ///< Its place in its class.
};

using FileFilter = bool (*)(const std::filesystem::directory_entry&);

/// The files in a folder and under it that pass the filter, sorted by code point. Hidden ones are left out,
/// and a notice names the others that are.
std::vector<std::string> files_under(const std::filesystem::path& folder, FileFilter filter);

/// `wanted`, once it is checked, or else all folders in `root`, sorted by code point. Folders with one `name_key`
/// count once. `contents` is such as "pictures".
std::vector<std::string> class_folders(const std::filesystem::path& root, const std::vector<std::string>& wanted,
                                       const char* contents);

/// The files of those folders, in any spelling, as `order_round_robin` orders them. Notices name what is left out.
std::vector<ClassFile> class_files(const std::filesystem::path& root, const std::vector<std::string>& classes,
                                   FileFilter filter);

/// Puts the first file of each class first, then the second of each, and so on.
void order_round_robin(std::vector<ClassFile>& files, std::size_t classes);

/// Spreads each class evenly from the first place to the last, whatever its size.
void interleave_classes(std::vector<ClassFile>& files, std::size_t classes);

}  // namespace oribi::detail
