#include <algorithm>
#include <array>
#include <utility>

#include "oribi/detail/files.hpp"
#include "oribi/detail/sample_files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/text_files.hpp"
#include "oribi/detail/utf8.hpp"
#include "support/parallel.hpp"
#include "text/labelled_texts.hpp"

namespace oribi::detail {
namespace {

/// In lower case. What follows the dot in "51121.1" or "00001.7c53336b" is a part of the name.
std::string extension_of(const std::filesystem::path& path) {
  const std::string extension = ascii_lower(path_text(path.extension()));
  const bool is_one = extension.size() >= 2 && extension.size() <= 9 && extension[1] >= 'a' && extension[1] <= 'z';
  return is_one ? extension : "";
}

bool starts_like_text(const std::filesystem::path& path) {
  const std::string bytes = first_bytes(path, 1024);
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return true;
  return bytes.find('\0') == std::string::npos && !bytes.starts_with("%PDF");
}

/// Not all that is text: a backup, or the annotations beside a sample, would be samples too.
bool is_text_file(const std::filesystem::directory_entry& entry) {
  std::error_code ignored;
  const std::string extension = extension_of(entry.path());
  const bool is_regular = entry.is_regular_file(ignored);
  // A link to nowhere counts, so that it gets named.
  if (extension == ".txt") return is_regular || !entry.exists(ignored);
  const std::string stem = ascii_lower(path_text(entry.path().stem()));
  if (!is_regular || stem == "readme" || stem == "license" || stem.ends_with('~')) return false;
  constexpr std::array<std::string_view, 5> extensions{".text", ".md", ".markdown", ".rst", ".eml"};
  return extension.empty() ? starts_like_text(entry.path()) : std::ranges::count(extensions, extension) > 0;
}

std::string bytes_of_file(const std::string& path) { return read_file(path_of(path)); }

Tensor decoded_texts(const std::vector<std::string>& paths, const std::function<std::string(const std::string&)>& read,
                     const std::string& encoding) {
  std::vector<DecodedText> decoded(paths.size());
  run_tasks(std::ssize(paths), [&](std::int64_t i) {
    const std::string bytes = read(paths[i]);
    try {
      decoded[i] = decode_data_text(bytes, encoding);
    } catch (const Error&) {
      rethrow_with_context("cannot read " + paths[i]);
    }
  });
  if (const auto first = std::ranges::find(decoded, true, &DecodedText::was_windows_1252); first != decoded.end()) {
    notice(text(std::ranges::count(decoded, true, &DecodedText::was_windows_1252), " of ", paths.size(),
                " texts are not UTF-8, and were read as Windows-1252; the first: ", paths[first - decoded.begin()],
                "; if they are in another encoding, set encoding to that"));
  }
  std::vector<std::string> texts;
  texts.reserve(decoded.size());
  for (DecodedText& one : decoded) texts.push_back(std::move(one.text));
  return strings(std::move(texts));
}

}  // namespace

std::vector<std::string> text_files(const std::string& directory) {
  return files_under(path_of(directory), is_text_file);
}

Tensor read_texts(const std::vector<std::string>& paths, const std::string& encoding) {
  return decoded_texts(paths, bytes_of_file, encoding);
}

Dataset labelled_texts(std::vector<ClassFile> files, const std::vector<std::string>& classes,
                       std::optional<std::int64_t> limit, const std::function<std::string(const std::string&)>& read,
                       const std::string& encoding) {
  if (limit && *limit < std::ssize(files)) files.resize(*limit);
  interleave_classes(files, classes.size());
  std::vector<std::string> paths;
  std::vector<std::int32_t> labels;
  for (ClassFile& file : files) {
    paths.push_back(std::move(file.path));
    labels.push_back(file.label);
  }
  return Dataset(decoded_texts(paths, read, encoding), Tensor({std::ssize(labels)}, labels)).with_class_names(classes);
}

}  // namespace oribi::detail

namespace oribi::datasets {

Dataset text_folder(const std::string& directory, const TextFolderOptions& options) {
  detail::check_sample_limit("text_folder: limit", options.limit);
  const std::filesystem::path root = detail::path_of(directory);
  if (!detail::is_folder(root)) detail::fail("text_folder: there is no folder \"", directory, "\"");
  const std::vector<std::string> classes = detail::class_folders(root, options.class_names, "texts");
  std::vector<detail::ClassFile> files = detail::class_files(root, classes, detail::is_text_file);
  if (files.empty())
    detail::fail(directory, " has no text files in its folders ", detail::excerpt(detail::join(classes), 400));
  return detail::labelled_texts(std::move(files), classes, options.limit, detail::bytes_of_file, options.encoding);
}

}  // namespace oribi::datasets
