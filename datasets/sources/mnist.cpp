// MNIST and Fashion-MNIST, which share a format and file names.
#include <array>

#include "oribi/datasets.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "sources/idx.hpp"
#include "sources/locate.hpp"
#include "support/parallel.hpp"

namespace oribi::detail {
namespace {

/// Images and labels for training, then for testing.
constexpr std::array<const char*, 4> idx_files{"train-images-idx3-ubyte.gz", "train-labels-idx1-ubyte.gz",
                                               "t10k-images-idx3-ubyte.gz", "t10k-labels-idx1-ubyte.gz"};

std::string without_gz(const std::string& name) { return name.substr(0, name.size() - 3); }

/// Unzipping may give "train-images.idx3-ubyte", the name that the official gzip header holds, and may put the file in
/// a folder of its own.
std::optional<std::filesystem::path> find_idx(const std::filesystem::path& folder, const std::string& official) {
  const std::string plain = without_gz(official);
  std::string dotted = plain;
  dotted[dotted.find("-idx")] = '.';
  for (const std::filesystem::path& place : {folder, folder / plain}) {
    for (const std::string& name : {plain, dotted, official, dotted + ".gz"}) {
      if (is_plain_file(place / name)) return place / name;
    }
  }
  return std::nullopt;
}

struct IdxFile {
  std::string path;
  Tensor values;
};

IdxFile read_idx(const std::filesystem::path& folder, const std::string& official, int classes) {
  const std::optional<std::filesystem::path> path = find_idx(folder, official);
  if (!path) fail("missing data file: ", path_text(folder), " has neither ", official, " nor ", without_gz(official));
  const std::string bytes = read_file(*path);
  try {
    const bool is_images = official.find("images") != std::string::npos;
    return {.path = path_text(*path), .values = is_images ? parse_idx_images(bytes) : parse_idx_labels(bytes, classes)};
  } catch (const Error&) {
    rethrow_with_context(text("cannot read ", path_text(*path)));
  }
}

Dataset idx_split(const IdxFile& images, const IdxFile& labels, std::optional<std::int64_t> limit) {
  const Shape& shape = images.values.shape();
  if (shape[1] != 28 || shape[2] != 28) {
    fail(images.path, " holds images of ", Size2D(shape[1], shape[2]), " pixels, not 28x28");
  }
  if (shape[0] != labels.values.size()) {
    fail(images.path, " holds ", shape[0], " images, but ", labels.path, " holds ", labels.values.size(),
         " labels: were training and test files swapped?");
  }
  const Dataset all(images.values, labels.values);
  return limit ? all.take(*limit) : all;
}

datasets::Splits load_idx_data(PublishedData data, const std::array<const char*, 4>& checksums,
                               const std::vector<std::string>& class_names, const datasets::Options& options) {
  for (std::size_t i = 0; i < idx_files.size(); ++i) data.files.push_back({idx_files[i], checksums[i]});
  data.is_present = [](const auto& folder, const auto& file) { return find_idx(folder, file).has_value(); };
  const std::filesystem::path folder = locate(data, options);

  std::array<IdxFile, 4> files;
  run_tasks(files.size(),
            [&](std::int64_t i) { files[i] = read_idx(folder, idx_files[i], static_cast<int>(class_names.size())); });
  const auto named = [&](const Dataset& split) { return split.with_name(data.name).with_class_names(class_names); };
  datasets::Splits splits{.train = named(idx_split(files[0], files[1], options.limit)),
                          .test = named(idx_split(files[2], files[3], options.test_limit))};
  if (files[1].values.size() == 10000 && files[3].values.size() == 60000) {
    fail(files[0].path, " holds 10000 images and ", files[2].path, " 60000: the training and test files are swapped");
  }
  return splits;
}

}  // namespace
}  // namespace oribi::detail

namespace oribi::datasets {

Splits mnist(const Options& options) {
  return detail::load_idx_data({.name = "mnist",
                                .mirrors = {"https://storage.googleapis.com/cvdf-datasets/mnist/",
                                            "https://ossci-datasets.s3.amazonaws.com/mnist/"}},
                               {"440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
                                "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
                                "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
                                "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6"},
                               {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"}, options);
}

Splits fashion_mnist(const Options& options) {
  return detail::load_idx_data(
      {.name = "fashion_mnist",
       .mirrors = {"https://storage.googleapis.com/tensorflow/tf-keras-datasets/",
                   "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/"},
       .system_folder = "/usr/share/datasets/fashion-mnist"},
      {"3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84",
       "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845",
       "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073",
       "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5"},
      {"T-shirt/top", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"},
      options);
}

}  // namespace oribi::datasets
