#include "sources/class_folders.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "sources/locate.hpp"

namespace oribi::detail {
namespace {

/// What file managers, archivers and notebooks leave behind.
bool is_stray(const std::filesystem::path& path) {
  const std::string name = path_text(path.filename());
  return name.starts_with('.') || name == "__MACOSX" || name == "@eaDir";
}

/// Calls `visit` for each entry that is not stray.
void for_each_entry(const std::filesystem::path& folder,
                    const std::function<void(const std::filesystem::directory_entry&)>& visit) {
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    if (!is_stray(at->path())) visit(*at);
  }
  if (error) fail("cannot read the folder ", path_text(folder), ": ", error.message());
}

/// `above` holds the folders being walked, so that a link back to one of them is not followed.
void collect_files(const std::filesystem::path& folder, std::vector<std::filesystem::path> above, FileFilter filter,
                   std::vector<std::string>& paths) {
  std::error_code ignored;
  for (const std::filesystem::path& outer : above) {
    if (std::filesystem::equivalent(folder, outer, ignored)) return;
  }
  above.push_back(folder);
  for_each_entry(folder, [&](const auto& entry) {
    if (entry.is_directory(ignored)) {
      collect_files(entry.path(), above, filter, paths);
    } else if (filter(entry)) {
      paths.push_back(path_text(entry.path()));
    }
  });
}

/// Gives the size of each class.
std::vector<std::int32_t> rank_in_classes(std::vector<ClassFile>& files, std::size_t classes) {
  std::vector<std::int32_t> counts(classes);
  for (ClassFile& file : files) file.rank = counts[file.label]++;
  return counts;
}

}  // namespace

std::vector<std::string> files_under(const std::filesystem::path& folder, FileFilter filter) {
  std::vector<std::string> paths;
  collect_files(folder, {}, filter, paths);
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::string> class_folders(const std::filesystem::path& root, const std::vector<std::string>& wanted,
                                       const char* contents) {
  std::vector<std::string> found;
  for_each_entry(root, [&](const auto& entry) {
    if (is_folder(entry.path())) found.push_back(path_text(entry.path().filename()));
  });
  if (found.empty()) {
    fail(path_text(root), " has no class folders: put each class's ", contents, " in a folder of its own");
  }
  std::ranges::sort(found);  // UTF-8 sorts by code point.
  for (const std::string& name : wanted) {
    if (!std::ranges::binary_search(found, name)) {
      fail(path_text(root), " has no folder for the class \"", name, "\"; it has ", join(found));
    }
    if (std::ranges::count(wanted, name) > 1) fail("class_names has \"", name, "\" more than once");
  }
  return wanted.empty() ? found : wanted;
}

std::vector<ClassFile> class_files(const std::filesystem::path& root, const std::vector<std::string>& classes,
                                   FileFilter filter) {
  std::vector<ClassFile> files;
  for (std::int32_t label = 0; label < std::ssize(classes); ++label) {
    std::vector<std::string> paths;
    collect_files(root / path_of(classes[label]), {root}, filter, paths);
    std::ranges::sort(paths);
    for (std::string& path : paths) files.push_back({.path = std::move(path), .label = label});
  }
  take_turns(files, classes.size());
  return files;
}

void take_turns(std::vector<ClassFile>& files, std::size_t classes) {
  rank_in_classes(files, classes);
  std::ranges::sort(files, {}, [](const ClassFile& file) { return std::pair(file.rank, file.label); });
}

void interleave_classes(std::vector<ClassFile>& files, std::size_t classes) {
  const std::vector<std::int32_t> counts = rank_in_classes(files, classes);
  std::ranges::sort(
      files, {}, [&](const ClassFile& file) { return std::pair((file.rank + 0.5) / counts[file.label], file.label); });
}

}  // namespace oribi::detail
