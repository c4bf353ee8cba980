#include "sources/image_folder.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include "images/decode.hpp"
#include "images/formats.hpp"
#include "oribi/detail/picture_files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/images.hpp"
#include "sources/locate.hpp"
#include "support/parallel.hpp"

namespace oribi::detail {
namespace {

struct Picture {
  std::string path;
  std::int32_t label;
  std::int32_t rank;  ///< Its place in its class.
};

class PictureSource final : public DataSource {
 public:
  PictureSource(std::vector<Picture> pictures, ImageOptions options)
      : pictures_(std::move(pictures)), options_(std::move(options)) {}

  std::int64_t size() const override { return std::ssize(pictures_); }
  Sample get(std::int64_t index, const ReadContext& /*context*/) const override {
    const Picture& picture = pictures_[index];
    const Tensor label = empty({}, DType::int32);
    *label.data<std::int32_t>() = picture.label;
    return {.x = load_image(picture.path, options_), .y = label};
  }

 private:
  std::vector<Picture> pictures_;
  ImageOptions options_;
};

/// What file managers, archivers and notebooks leave behind.
bool is_stray(const std::filesystem::path& path) {
  const std::string name = path_text(path.filename());
  return name.starts_with('.') || name == "__MACOSX" || name == "@eaDir";
}

/// Includes formats that oribi cannot decode, so that they are reported and not passed over.
bool has_image_extension(const std::filesystem::path& path) {
  constexpr std::array<std::string_view, 14> extensions{".jpg",  ".jpeg", ".jpe",  ".jfif", ".png",  ".bmp",  ".gif",
                                                        ".webp", ".tif",  ".tiff", ".heic", ".heif", ".avif", ".jxl"};
  std::string extension = path_text(path.extension());
  for (char& letter : extension) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return std::ranges::count(extensions, extension) > 0;
}

/// Empty if the file cannot be read.
std::string first_bytes(const std::filesystem::path& path) {
  std::string bytes(image_signature_bytes, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(bytes.data(), std::ssize(bytes));
  bytes.resize(file.gcount());
  return bytes;
}

bool is_picture(const std::filesystem::directory_entry& entry) {
  std::error_code ignored;
  // A link to nowhere counts, so that it gets named.
  if (!entry.is_regular_file(ignored)) return !entry.exists(ignored) && has_image_extension(entry.path());
  return has_image_extension(entry.path()) || !image_format(first_bytes(entry.path())).empty();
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

std::vector<std::string> class_folders(const std::filesystem::path& root, const std::vector<std::string>& wanted) {
  std::vector<std::string> found;
  for_each_entry(root, [&](const auto& entry) {
    if (is_folder(entry.path())) found.push_back(path_text(entry.path().filename()));
  });
  if (found.empty()) fail(path_text(root), " has no class folders: put each class's pictures in a folder of its own");
  std::ranges::sort(found);  // UTF-8 sorts by code point.
  for (const std::string& name : wanted) {
    if (!std::ranges::binary_search(found, name)) {
      fail(path_text(root), " has no folder for the class \"", name, "\"; it has ", join(found));
    }
    if (std::ranges::count(wanted, name) > 1) fail("image_folder: class_names has \"", name, "\" more than once");
  }
  return wanted.empty() ? found : wanted;
}

/// `above` holds the folders being walked, so that a link back to one of them is not followed.
void collect_pictures(const std::filesystem::path& folder, std::vector<std::filesystem::path> above,
                      std::vector<std::string>& paths) {
  std::error_code ignored;
  for (const std::filesystem::path& outer : above) {
    if (std::filesystem::equivalent(folder, outer, ignored)) return;
  }
  above.push_back(folder);
  for_each_entry(folder, [&](const auto& entry) {
    if (entry.is_directory(ignored)) {
      collect_pictures(entry.path(), above, paths);
    } else if (is_picture(entry)) {
      paths.push_back(path_text(entry.path()));
    }
  });
}

/// The first picture of each class, then the second of each, and so on.
std::vector<Picture> list_pictures(const std::filesystem::path& root, const std::vector<std::string>& classes) {
  std::vector<Picture> pictures;
  for (std::int32_t label = 0; label < std::ssize(classes); ++label) {
    std::vector<std::string> paths;
    collect_pictures(root / path_of(classes[label]), {root}, paths);
    std::ranges::sort(paths);
    for (std::int32_t rank = 0; rank < std::ssize(paths); ++rank) {
      pictures.push_back({.path = std::move(paths[rank]), .label = label, .rank = rank});
    }
  }
  std::ranges::sort(pictures, {}, [](const Picture& picture) { return std::pair(picture.rank, picture.label); });
  return pictures;
}

/// Why a picture cannot be decoded; empty if it can.
std::string decoding_fault(const std::string& path) {
  try {
    load_image(path);
    return {};
  } catch (const OutOfMemoryError&) {
    throw;
  } catch (const Error& error) {
    return error.what();
  }
}

/// The first `wanted` pictures that decode.
std::vector<Picture> without_damaged(std::vector<Picture> pictures, std::int64_t wanted,
                                     const datasets::ImageFolderOptions& options) {
  std::vector<Picture> good;
  std::int64_t tried = 0;
  std::string first_fault;
  while (std::ssize(good) < wanted && tried < std::ssize(pictures)) {
    std::vector<std::string> faults(std::min<std::int64_t>(wanted - std::ssize(good), std::ssize(pictures) - tried));
    run_tasks(std::ssize(faults), [&](std::int64_t i) { faults[i] = decoding_fault(pictures[tried + i].path); });
    for (const std::string& fault : faults) {
      Picture& picture = pictures[tried++];
      if (first_fault.empty()) first_fault = fault;
      if (fault.empty()) {
        good.push_back(std::move(picture));
      } else if (options.on_skip) {
        options.on_skip(picture.path, fault);
      }
    }
  }
  if (!first_fault.empty()) {
    notice(text("skipped ", tried - std::ssize(good), " of ", tried,
                " pictures as damaged or unsupported; the first: ", first_fault));
  }
  return good;
}

/// Finds empty and foreign files now, and not an hour into training.
void check_signatures(const std::vector<Picture>& pictures) {
  run_tasks(std::ssize(pictures), [&](std::int64_t i) {
    if (is_decodable_format(image_format(first_bytes(path_of(pictures[i].path))))) return;
    const std::string fault = decoding_fault(pictures[i].path);
    if (!fault.empty()) fail(fault, " (set skip_damaged to leave such files out)");
  });
}

/// Spreads each class evenly from the first place to the last, whatever its size.
void interleave_classes(std::vector<Picture>& pictures, std::size_t classes) {
  std::vector<std::int32_t> counts(classes);
  for (Picture& picture : pictures) picture.rank = counts[picture.label]++;
  std::ranges::sort(pictures, {}, [&](const Picture& picture) {
    return std::pair((picture.rank + 0.5) / counts[picture.label], picture.label);
  });
}

Dataset open_image_folder(const std::string& directory, const datasets::ImageFolderOptions& options, bool check) {
  ImageOptions decoding{.color_mode = options.color_mode,
                        .image_size = options.image_size,
                        .interpolation = options.interpolation,
                        .crop_to_aspect_ratio = options.crop_to_aspect_ratio,
                        .antialias = options.antialias};
  check_image_options(decoding);
  check_sample_limit("image_folder: limit", options.limit);
  if (!is_folder(path_of(directory))) fail("image_folder: there is no folder \"", directory, "\"");
  // Files are opened later, when the working directory may be another.
  const std::filesystem::path root = std::filesystem::absolute(path_of(directory));
  const std::vector<std::string> classes = class_folders(root, options.class_names);

  std::vector<Picture> pictures = list_pictures(root, classes);
  const std::int64_t wanted =
      std::min<std::int64_t>(std::ssize(pictures), options.limit.value_or(std::ssize(pictures)));
  if (options.skip_damaged) {
    pictures = without_damaged(std::move(pictures), wanted, options);
  } else {
    pictures.resize(wanted);
    if (check) check_signatures(pictures);
  }
  if (pictures.empty()) fail(directory, " has no JPEG, PNG, BMP or GIF pictures in its folders ", join(classes));
  interleave_classes(pictures, classes.size());
  return Dataset(std::make_shared<PictureSource>(std::move(pictures), std::move(decoding))).with_class_names(classes);
}

}  // namespace

std::vector<std::string> picture_files(const std::string& directory) {
  std::vector<std::string> paths;
  collect_pictures(path_of(directory), {}, paths);
  std::ranges::sort(paths);
  return paths;
}

Dataset unchecked_image_folder(const std::string& directory, const datasets::ImageFolderOptions& options) {
  return open_image_folder(directory, options, false);
}

}  // namespace oribi::detail

namespace oribi::datasets {

Dataset image_folder(const std::string& directory, const ImageFolderOptions& options) {
  return detail::open_image_folder(directory, options, true);
}

}  // namespace oribi::datasets
