#include "sources/image_folder.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "images/decode.hpp"
#include "images/formats.hpp"
#include "oribi/detail/data_access.hpp"
#include "oribi/detail/sample_files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/utf8.hpp"
#include "oribi/images.hpp"
#include "sources/class_folders.hpp"
#include "sources/locate.hpp"
#include "support/parallel.hpp"
#include "transforms/rule.hpp"

namespace oribi::detail {
namespace {

class PictureFile final : public PendingInput {
 public:
  PictureFile(EncodedImage image, SoundHash& sound) : image_(std::move(image)), sound_(&sound) {}

  bool take(const TransformRule& rule, Random* random) override {
    return add_to_framing(rule, image_.framing(), random);
  }
  Tensor compute() const override { return image_.pixels(sound_); }

 private:
  EncodedImage image_;
  SoundHash* sound_;
};

class PictureSource final : public DeferringSource {
 public:
  PictureSource(std::vector<ClassFile> pictures, ImageOptions options)
      : pictures_(std::move(pictures)), options_(std::move(options)), sound_(pictures_.size()) {}

  std::int64_t size() const override { return std::ssize(pictures_); }
  PendingSample start(std::int64_t index, const ReadContext& /*context*/) const override {
    const ClassFile& picture = pictures_[index];
    const Tensor label = empty({}, DType::int32);
    *label.data<std::int32_t>() = picture.label;
    return {.sample = {.y = label},
            .x = std::make_unique<PictureFile>(open_image(picture.path, options_), sound_[index])};
  }

 private:
  std::vector<ClassFile> pictures_;
  ImageOptions options_;
  mutable std::vector<SoundHash> sound_;
};

/// Includes formats that oribi cannot decode, so that they are reported and not passed over.
bool has_image_extension(const std::filesystem::path& path) {
  constexpr std::array<std::string_view, 14> extensions{".jpg",  ".jpeg", ".jpe",  ".jfif", ".png",  ".bmp",  ".gif",
                                                        ".webp", ".tif",  ".tiff", ".heic", ".heif", ".avif", ".jxl"};
  return std::ranges::count(extensions, ascii_lower(path_text(path.extension()))) > 0;
}

std::string_view format_of_file(const std::filesystem::path& path) {
  return image_format(first_bytes(path, image_signature_bytes));
}

bool is_picture(const std::filesystem::directory_entry& entry) {
  std::error_code ignored;
  // A link to nowhere counts, so that it gets named.
  if (!entry.is_regular_file(ignored)) return !entry.exists(ignored) && has_image_extension(entry.path());
  return has_image_extension(entry.path()) || !format_of_file(entry.path()).empty();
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
std::vector<ClassFile> without_damaged(std::vector<ClassFile> pictures, std::int64_t wanted,
                                       const datasets::ImageFolderOptions& options) {
  std::vector<ClassFile> good;
  std::int64_t tried = 0;
  std::string first_fault;
  std::vector<std::string> others;
  while (std::ssize(good) < wanted && tried < std::ssize(pictures)) {
    std::vector<std::string> faults(std::min<std::int64_t>(wanted - std::ssize(good), std::ssize(pictures) - tried));
    run_tasks(std::ssize(faults), [&](std::int64_t i) { faults[i] = decoding_fault(pictures[tried + i].path); });
    for (const std::string& fault : faults) {
      ClassFile& picture = pictures[tried++];
      if (!fault.empty() && !first_fault.empty()) others.push_back(picture.path);
      if (first_fault.empty()) first_fault = fault;
      if (fault.empty()) {
        good.push_back(std::move(picture));
      } else if (options.on_skip) {
        options.on_skip(picture.path, fault);
      }
    }
  }
  if (!first_fault.empty()) {
    constexpr std::size_t most_named = 20;
    const std::string rest = others.size() > most_named ? ", ..." : "";
    others.resize(std::min(others.size(), most_named));
    notice(text("skipped ", tried - std::ssize(good), " of ", tried, " pictures as damaged or unsupported; the first: ",
                first_fault, others.empty() ? "" : "; then " + join(others) + rest));
  }
  return good;
}

/// Finds empty and foreign files now, and not an hour into training.
void check_signatures(const std::vector<ClassFile>& pictures) {
  run_tasks(std::ssize(pictures), [&](std::int64_t i) {
    if (is_decodable_format(format_of_file(path_of(pictures[i].path)))) return;
    const std::string fault = decoding_fault(pictures[i].path);
    if (!fault.empty()) fail(fault, " (set skip_damaged to leave such files out)");
  });
}

Dataset open_image_folder(const std::string& directory, const datasets::ImageFolderOptions& options, bool check) {
  const ImageOptions decoding{.color_mode = options.color_mode,
                              .image_size = options.image_size,
                              .interpolation = options.interpolation,
                              .crop_to_aspect_ratio = options.crop_to_aspect_ratio,
                              .antialias = options.antialias};
  check_image_options(decoding);
  check_sample_limit("image_folder: limit", options.limit);
  if (!is_folder(path_of(directory))) fail("image_folder: there is no folder \"", directory, "\"");
  // Files are opened later, when the working directory may be another.
  const std::filesystem::path root = std::filesystem::absolute(path_of(directory));
  const std::vector<std::string> classes = class_folders(root, options.class_names, "pictures");

  std::vector<ClassFile> pictures = class_files(root, classes, is_picture);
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
  const ImageOptions colours{.color_mode = options.color_mode};
  Dataset data = Dataset(std::make_shared<PictureSource>(std::move(pictures), colours)).with_class_names(classes);
  if (!options.image_size) return data;
  return with_resizing(data,
                       {*options.image_size, options.interpolation, options.crop_to_aspect_ratio, options.antialias});
}

}  // namespace

std::vector<std::string> readable_pictures(const std::vector<std::string>& paths) {
  const auto files = mapped(paths, [](const std::string& path) { return ClassFile{path, 0}; });
  return mapped(without_damaged(files, std::ssize(files), {}), &ClassFile::path);
}

std::vector<std::string> picture_files(const std::string& directory) {
  return files_under(path_of(directory), is_picture);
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
