#include <algorithm>
#include <filesystem>
#include <fstream>

#include "data/libarchive.hpp"
#include "fuzz/readers.hpp"
#include "images/decode.hpp"
#include "images/formats.hpp"
#include "oribi/datasets.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/error.hpp"
#include "sources/gzip.hpp"
#include "sources/idx.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

/// Mutating a compressed file mostly tests zlib, so each one is also a seed as it unpacks.
std::vector<std::string> packed_and_plain(std::string_view ending) {
  std::vector<std::string> seeds;
  for (const std::string& packed : fixture_files("data", ending)) {
    seeds.push_back(packed);
    seeds.push_back(detail::gunzip(packed));
  }
  return seeds;
}

double sum_of(const Tensor& tensor) {
  double total = 0;
  for (const double value : tensor.values()) total += value;
  return total;
}

void read_idx(std::string_view bytes) {
  try {
    const std::vector<double> labels = detail::parse_idx_labels(bytes, 10).values();
    expect(std::ranges::max(labels) < 10, "each label is a class");
  } catch (const OutOfMemoryError&) {
    throw;
  } catch (const Error&) {
    const Tensor images = detail::parse_idx_images(bytes);
    expect(images.size() + 16 == std::ssize(detail::gunzip(bytes)), "the pixels are all that follows the header");
  }
}

/// The input is an archive of either data set.
void read_cifar(std::string_view bytes) {
  static const TemporaryFolder folder;
  const auto read = [&](const char* name, const char* archive, auto load) {
    std::filesystem::create_directory(folder.path() / name);
    std::ofstream(folder.path() / name / archive, std::ios::binary) << bytes;
    const Dataset test = load({.directory = folder / ""}).test;
    expect(test.get(test.size() - 1).y.item() < static_cast<double>(test.class_names().size()), "labels are classes");
  };
  try {
    read("cifar100", "cifar-100-binary.tar.gz", &datasets::cifar100);
  } catch (const OutOfMemoryError&) {
    throw;
  } catch (const Error& error) {
    if (std::string_view(error.what()).find("holds no") == std::string_view::npos) throw;
    read("cifar10", "cifar-10-binary.tar.gz", &datasets::cifar10);
  }
}

constexpr std::string_view exif_name("Exif\0\0", 6);

/// An input that starts as EXIF does is put into a JPEG. Any other is a picture, of which only our own checks run.
void read_exif(std::string_view bytes) {
  if (!bytes.starts_with("II") && !bytes.starts_with("MM")) {
    const int orientation = detail::inspect_image_file(bytes).orientation;
    expect(orientation >= 1 && orientation <= 8, "the orientation is from 1 to 8");
    return;
  }
  static const std::string plain = detail::read_file(fixture("images/grey.jpg"));
  static const Tensor stored = detail::decode_image(plain, {});
  const std::string body = std::string(exif_name).append(bytes.substr(0, 60000));
  const std::size_t length = body.size() + 2;
  const std::string start{'\xFF', '\xE1', static_cast<char>(length >> 8U), static_cast<char>(length)};
  Tensor turned;
  try {
    turned = detail::decode_image(std::string(plain).insert(2, start + body), {});
  } catch (const Error&) {
    expect(false, "damaged EXIF never costs the picture");
  }
  expect(turned.size() == stored.size() && sum_of(turned) == sum_of(stored), "EXIF only moves pixels");
}

std::vector<std::string> picture_seeds() {
  std::vector<std::string> seeds;
  for (const char* ending : {".jpg", ".png", ".bmp", ".gif"}) {
    for (const std::string& picture : fixture_files("images", ending)) seeds.push_back(picture);
  }
  return seeds;
}

std::vector<std::string> exif_seeds() {
  std::vector<std::string> seeds = picture_seeds();
  for (const std::string& picture : fixture_files("images", ".jpg")) {
    const std::size_t at = picture.find(exif_name);
    if (at != std::string::npos) seeds.push_back(picture.substr(at + exif_name.size(), 40));
  }
  return seeds;
}

void read_picture(std::string_view bytes) {
  const bool keeps_alpha = bytes.size() % 2 == 0;
  const Tensor image = detail::decode_image(std::string(bytes), {.color_mode = keeps_alpha ? "rgba" : "rgb"});
  expect(image.size() > 0 && image.shape()[2] == (keeps_alpha ? 4 : 3), "it has pixels, with the channels asked for");
  if (detail::inspect_image_file(bytes).palettes.empty()) return;
  const Tensor indices = detail::decode_image(std::string(bytes), {.color_mode = "labels"});
  expect(indices.size() == image.size() / image.shape()[2], "each pixel has its index");
}

}  // namespace

std::vector<Reader> data_readers() {
  std::vector<Reader> readers{{"idx", read_idx, [] { return packed_and_plain(".idx.gz"); }},
                              {"exif", read_exif, exif_seeds},
                              {"picture", read_picture, picture_seeds}};
  if (can_read_tar()) readers.push_back({"cifar", read_cifar, [] { return packed_and_plain(".tar.gz"); }});
  return readers;
}

}  // namespace oribi::testing
