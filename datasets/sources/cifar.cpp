// CIFAR-10 and CIFAR-100.
#include <algorithm>
#include <iterator>
#include <map>
#include <sstream>

#include "oribi/datasets.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "sources/image_folder.hpp"
#include "sources/locate.hpp"
#include "sources/tar.hpp"
#include "support/parallel.hpp"

namespace oribi::detail {
namespace {

constexpr std::int64_t cifar_side = 32;
constexpr std::int64_t cifar_plane = cifar_side * cifar_side;
constexpr std::int64_t cifar_image = 3 * cifar_plane;

struct CifarLayout {
  std::string name;
  RemoteFile archive;
  std::string unpacked_folder;
  std::vector<std::string> files;  ///< The last is the test set.
  std::int64_t label_bytes;        ///< The last is the label that is used.
  std::vector<std::string> class_names;
};

struct CifarFile {
  std::string path;
  std::string bytes;
};

/// The folder that holds the binaries: the one that the archive unpacks to, or else this one.
std::filesystem::path cifar_binaries(const CifarLayout& layout, const std::filesystem::path& folder) {
  const auto is_unpacked = [&](const std::string& name) {
    return is_plain_file(folder / layout.unpacked_folder / name);
  };
  return std::ranges::any_of(layout.files, is_unpacked) ? folder / layout.unpacked_folder : folder;
}

std::vector<std::string> missing_binaries(const CifarLayout& layout, const std::filesystem::path& folder) {
  const std::filesystem::path place = cifar_binaries(layout, folder);
  std::vector<std::string> missing = layout.files;
  std::erase_if(missing, [&](const std::string& name) { return is_plain_file(place / name); });
  return missing;
}

bool has_image_splits(const std::filesystem::path& folder) {
  return is_folder(folder / "train") && is_folder(folder / "test");
}

std::vector<CifarFile> read_binaries(const CifarLayout& layout, const std::filesystem::path& folder) {
  const std::filesystem::path place = cifar_binaries(layout, folder);
  std::vector<CifarFile> files(layout.files.size());
  run_tasks(std::ssize(files), [&](std::int64_t i) {
    files[i] = {.path = path_text(place / layout.files[i]), .bytes = read_file(place / layout.files[i])};
  });
  return files;
}

std::vector<CifarFile> read_cifar_archive(const CifarLayout& layout, const std::filesystem::path& path) {
  const std::string archive = read_file(path);
  try {
    std::map<std::string, std::string> members = read_tar(archive, layout.files);
    std::vector<CifarFile> files;
    files.reserve(layout.files.size());
    for (const std::string& name : layout.files) {
      files.push_back({.path = text(name, " in ", path_text(path)), .bytes = std::move(members[name])});
    }
    return files;
  } catch (const Error&) {
    rethrow_with_context(text("cannot read ", path_text(path)));
  }
}

/// Checks a file, and adds the address of each record's label, which its pixels follow.
void list_records(const CifarLayout& layout, const CifarFile& file, std::vector<const std::uint8_t*>& records) {
  const std::int64_t record_bytes = layout.label_bytes + cifar_image;
  if (file.bytes.empty() || std::ssize(file.bytes) % record_bytes != 0) {
    fail("cannot read ", file.path, ": the file is truncated, or is not ", layout.name, ": its ", file.bytes.size(),
         " bytes are not a whole number of ", record_bytes, "-byte records");
  }
  const auto* labels = reinterpret_cast<const std::uint8_t*>(file.bytes.data()) + layout.label_bytes - 1;
  for (std::int64_t i = 0; i < std::ssize(file.bytes) / record_bytes; ++i) {
    const std::uint8_t* record = labels + (i * record_bytes);
    if (*record >= layout.class_names.size()) {
      fail("cannot read ", file.path, ": sample ", i, " has the label ", int{*record}, ", outside 0 to ",
           layout.class_names.size() - 1);
    }
    records.push_back(record);
  }
}

Dataset cifar_split(const CifarLayout& layout, const std::vector<const std::uint8_t*>& records,
                    std::optional<std::int64_t> limit) {
  const std::int64_t count = std::min<std::int64_t>(std::ssize(records), limit.value_or(std::ssize(records)));
  const Tensor images = empty({count, cifar_side, cifar_side, 3}, DType::uint8);
  const Tensor labels = empty({count}, DType::int32);
  auto* const all_pixels = images.data<std::uint8_t>();
  auto* const all_labels = labels.data<std::int32_t>();
  run_tasks(count, [&](std::int64_t i) {
    all_labels[i] = *records[i];
    const std::uint8_t* planes = records[i] + 1;
    std::uint8_t* pixels = all_pixels + (i * cifar_image);
    for (std::int64_t at = 0; at < cifar_plane; ++at) {
      for (std::int64_t c = 0; c < 3; ++c) pixels[(3 * at) + c] = planes[(c * cifar_plane) + at];
    }
  });
  return Dataset(images, labels).with_class_names(layout.class_names);
}

datasets::Splits cifar_from_records(const CifarLayout& layout, const std::vector<CifarFile>& files,
                                    const datasets::Options& options) {
  std::vector<const std::uint8_t*> train;
  std::vector<const std::uint8_t*> test;
  for (const CifarFile& file : files) list_records(layout, file, &file == &files.back() ? test : train);
  return {.train = cifar_split(layout, train, options.limit), .test = cifar_split(layout, test, options.test_limit)};
}

datasets::Splits cifar_from_pictures(const std::filesystem::path& folder, const datasets::Options& options) {
  const auto list = [&](const char* split, std::optional<std::int64_t> limit) {
    return unchecked_image_folder(path_text(folder / split),
                                  {.image_size = cifar_side, .antialias = true, .limit = limit});
  };
  const Dataset train = list("train", options.limit);
  const Dataset test = list("test", options.test_limit);
  if (train.class_names() != test.class_names()) {
    fail("the classes in ", path_text(folder), " differ: train has ", join(train.class_names()), ", but test has ",
         join(test.class_names()));
  }
  const auto decode = [](const Dataset& pictures) {
    const Sample all = pictures.tensors();
    return Dataset(all.x, all.y).with_class_names(pictures.class_names());
  };
  return {.train = decode(train), .test = decode(test)};
}

datasets::Splits read_cifar(const CifarLayout& layout, const std::filesystem::path& folder,
                            const datasets::Options& options) {
  const std::vector<std::string> missing = missing_binaries(layout, folder);
  if (missing.empty()) return cifar_from_records(layout, read_binaries(layout, folder), options);
  if (has_image_splits(folder)) return cifar_from_pictures(folder, options);
  if (const auto archive = folder / layout.archive.name; is_plain_file(archive)) {
    return cifar_from_records(layout, read_cifar_archive(layout, archive), options);
  }
  fail("missing data file: ", path_text(cifar_binaries(layout, folder)), " has no ", join(missing), "; ", layout.name,
       " needs its official binaries, ", layout.archive.name, ", or image folders named train and test");
}

datasets::Splits load_cifar(const CifarLayout& layout, const datasets::Options& options) {
  const auto is_present = [&](const std::filesystem::path& folder, const std::string& archive) {
    return missing_binaries(layout, folder).empty() || has_image_splits(folder) || is_plain_file(folder / archive);
  };
  std::vector<std::string> mirrors{"https://www.cs.toronto.edu/~kriz/", "https://cave.cs.toronto.edu/kriz/"};
  // MindSpore's copy, for when the authors' university cannot be reached.
  if (layout.name == "cifar10")
    mirrors.emplace_back("https://mindspore-website.obs.cn-north-4.myhuaweicloud.com/notebook/datasets/");
  const PublishedData data{.name = layout.name,
                           .mirrors = mirrors,
                           .files = {layout.archive},
                           .is_present = is_present,
                           .members = layout.files};
  const auto [train, test] = read_cifar(layout, locate(data, options), options);
  return {.train = train.with_name(layout.name), .test = test.with_name(layout.name)};
}

std::vector<std::string> words_of(std::string_view line) {
  std::istringstream words{std::string(line)};
  return {std::istream_iterator<std::string>(words), {}};
}

}  // namespace
}  // namespace oribi::detail

namespace oribi::datasets {

Splits cifar10(const Options& options) {
  return detail::load_cifar(
      {.name = "cifar10",
       .archive = {.name = "cifar-10-binary.tar.gz",
                   .sha256 = "c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd"},
       .unpacked_folder = "cifar-10-batches-bin",
       .files = {"data_batch_1.bin", "data_batch_2.bin", "data_batch_3.bin", "data_batch_4.bin", "data_batch_5.bin",
                 "test_batch.bin"},
       .label_bytes = 1,
       .class_names = detail::words_of("airplane automobile bird cat deer dog frog horse ship truck")},
      options);
}

Splits cifar100(const Options& options) {
  return detail::load_cifar(
      {.name = "cifar100",
       .archive = {.name = "cifar-100-binary.tar.gz",
                   .sha256 = "58a81ae192c23a4be8b1804d68e518ed807d710a4eb253b1f2a199162a40d8ec"},
       .unpacked_folder = "cifar-100-binary",
       .files = {"train.bin", "test.bin"},
       .label_bytes = 2,
       .class_names = detail::words_of(
           "apple aquarium_fish baby bear beaver bed bee beetle bicycle bottle bowl boy bridge bus butterfly camel can "
           "castle caterpillar cattle chair chimpanzee clock cloud cockroach couch crab crocodile cup dinosaur dolphin "
           "elephant flatfish forest fox girl hamster house kangaroo keyboard lamp lawn_mower leopard lion lizard "
           "lobster man maple_tree motorcycle mountain mouse mushroom oak_tree orange orchid otter palm_tree pear "
           "pickup_truck pine_tree plain plate poppy porcupine possum rabbit raccoon ray road rocket rose sea seal "
           "shark shrew skunk skyscraper snail snake spider squirrel streetcar sunflower sweet_pepper table tank "
           "telephone television tiger tractor train trout tulip turtle wardrobe whale willow_tree wolf woman worm")},
      options);
}

}  // namespace oribi::datasets
