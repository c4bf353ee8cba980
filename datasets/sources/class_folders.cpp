#include "sources/class_folders.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "oribi/detail/names.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/utf8.hpp"
#include "sources/locate.hpp"

namespace oribi::detail {
namespace {

/// What file managers, archivers and notebooks leave behind.
bool is_stray(const std::filesystem::path& path) {
  const std::string name = path_text(path.filename());
  return name.starts_with('.') || name == "__MACOSX" || name == "@eaDir" || name == "Thumbs.db" ||
         name == "desktop.ini" || name == "Icon\r";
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

/// A notice such as "files are left out (2): a, b", if there are any.
void tell_of(std::string_view what, std::vector<std::string> names) {
  constexpr std::size_t most_named = 10;
  const std::size_t count = names.size();
  if (count == 0) return;
  std::ranges::sort(names);
  names.resize(std::min(count, most_named));
  notice(text(what, " (", count, "): ", join(names), count > most_named ? ", ..." : ""));
}

/// The files that a filter takes, and the others.
class FileCollector {
 public:
  explicit FileCollector(FileFilter filter) : filter_(filter) {}

  /// `above` holds the folders being walked, so that a link back to one of them is not followed.
  void collect(const std::filesystem::path& folder, std::vector<std::filesystem::path> above) {
    std::error_code ignored;
    for (const std::filesystem::path& outer : above) {
      if (std::filesystem::equivalent(folder, outer, ignored)) return;
    }
    above.push_back(folder);
    for_each_entry(folder, [&](const auto& entry) {
      if (entry.is_directory(ignored)) {
        collect(entry.path(), above);
      } else {
        (filter_(entry) ? taken_ : others_).push_back(path_text(entry.path()));
      }
    });
  }

  /// Those collected since the last call, sorted.
  std::vector<std::string> take() {
    std::ranges::sort(taken_);
    return std::exchange(taken_, {});
  }

  void tell_of_others() { tell_of("files of another kind are left out", std::move(others_)); }

 private:
  FileFilter filter_;
  std::vector<std::string> taken_;
  std::vector<std::string> others_;
};

/// The folders of each class, by the key of its name. The plainest spelling, which is the shortest, comes first.
std::map<std::string, std::vector<std::string>> spellings_in(const std::filesystem::path& root) {
  std::map<std::string, std::vector<std::string>> classes;
  for_each_entry(root, [&](const auto& entry) {
    const std::string name = path_text(entry.path().filename());
    if (is_folder(entry.path())) classes[name_key(name)].push_back(name);
  });
  for (auto& [key, names] : classes) {
    std::ranges::sort(names, {},
                      [](const std::string& name) { return std::pair(name.size(), std::string_view(name)); });
  }
  return classes;
}

std::vector<std::string> loose_files(const std::filesystem::path& root, FileFilter filter) {
  std::vector<std::string> paths;
  for_each_entry(root, [&](const auto& entry) {
    if (!is_folder(entry.path()) && filter(entry)) paths.push_back(path_text(entry.path()));
  });
  return paths;
}

/// Many data sets come as train/CLASS and val/CLASS. Read from above, they would teach a net to tell those parts apart.
void refuse_splits(const std::filesystem::path& root, const std::vector<std::string>& folders) {
  const std::set<std::string> splits{"train", "training", "val", "valid", "validation", "dev", "test", "testing"};
  if (!std::ranges::all_of(folders, [&](const std::string& name) { return splits.contains(ascii_lower(name)); }))
    return;
  for (const std::string& name : folders) {
    const std::filesystem::path part = root / path_of(name);
    if (!ascii_lower(name).starts_with("train") || spellings_in(part).empty()) continue;
    fail(path_text(root), " holds the parts of a data set (", join(folders),
         "), not its classes: give one of them, such as ", path_text(part),
         ". If they are meant as classes, name them in class_names");
  }
}

/// Gives the size of each class.
std::vector<std::int32_t> rank_in_classes(std::vector<ClassFile>& files, std::size_t classes) {
  std::vector<std::int32_t> counts(classes);
  for (ClassFile& file : files) file.rank = counts[file.label]++;
  return counts;
}

}  // namespace

std::vector<std::string> files_under(const std::filesystem::path& folder, FileFilter filter) {
  FileCollector collector(filter);
  collector.collect(folder, {});
  collector.tell_of_others();
  return collector.take();
}

std::vector<std::string> class_folders(const std::filesystem::path& root, const std::vector<std::string>& wanted,
                                       const char* contents) {
  const auto spellings = spellings_in(root);
  if (spellings.empty()) {
    fail(path_text(root), " has no class folders: put each class's ", contents, " in a folder of its own");
  }
  std::vector<std::string> found;
  found.reserve(spellings.size());
  for (const auto& [key, names] : spellings) found.push_back(names.front());
  std::ranges::sort(found);  // UTF-8 sorts by code point.
  if (wanted.empty()) refuse_splits(root, found);
  std::set<std::string> seen;
  for (const std::string& name : wanted) {
    const std::string key = name_key(name);
    if (!spellings.contains(key)) {
      fail(path_text(root), " has no folder for the class \"", name, "\"; it has ", excerpt(join(found), 400));
    }
    if (!seen.insert(key).second) fail("class_names has \"", name, "\" more than once");
  }
  return wanted.empty() ? found : wanted;
}

std::vector<ClassFile> class_files(const std::filesystem::path& root, const std::vector<std::string>& classes,
                                   FileFilter filter) {
  auto spellings = spellings_in(root);
  FileCollector collector(filter);
  std::vector<ClassFile> files;
  std::vector<std::string> joined;
  std::vector<std::string> unfilled;
  for (std::int32_t label = 0; label < std::ssize(classes); ++label) {
    const std::vector<std::string>& folders = spellings[name_key(classes[label])];
    for (const std::string& folder : folders) collector.collect(root / path_of(folder), {root});
    if (folders.size() > 1) joined.push_back('"' + join(folders, "\" = \"") + '"');
    std::vector<std::string> paths = collector.take();
    if (paths.empty()) unfilled.push_back(classes[label]);
    for (std::string& path : paths) files.push_back({.path = std::move(path), .label = label});
  }
  collector.tell_of_others();
  tell_of("folders that spell one name are one class", std::move(joined));
  if (!files.empty()) tell_of("classes have no samples", std::move(unfilled));
  // One who picks among the folders expects the rest to be left out.
  if (classes.size() == spellings.size()) tell_of("files in no class folder are left out", loose_files(root, filter));
  order_round_robin(files, classes.size());
  return files;
}

void order_round_robin(std::vector<ClassFile>& files, std::size_t classes) {
  rank_in_classes(files, classes);
  std::ranges::sort(files, {}, [](const ClassFile& file) { return std::pair(file.rank, file.label); });
}

void interleave_classes(std::vector<ClassFile>& files, std::size_t classes) {
  const std::vector<std::int32_t> counts = rank_in_classes(files, classes);
  std::ranges::sort(
      files, {}, [&](const ClassFile& file) { return std::pair((file.rank + 0.5) / counts[file.label], file.label); });
}

}  // namespace oribi::detail
