// MNIST and CIFAR from files on disk.
#include <algorithm>

#include "helpers.hpp"
#include "libarchive.hpp"
#include "oribi/datasets.hpp"
#include "oribi/images.hpp"
#include "sources/idx.hpp"

namespace oribi::testing {
namespace {

/// Byte i is (i + start) % 251.
std::string ramp(std::size_t count, std::size_t start = 0) {
  std::string bytes(count, '\0');
  for (std::size_t i = 0; i < count; ++i) bytes[i] = static_cast<char>((i + start) % 251);
  return bytes;
}

std::string idx_images(std::uint32_t count) { return idx_file({2051, count, 28, 28}, ramp(std::size_t{count} * 784)); }

/// Three training samples, the first with this label, and two test samples, in every form that is read.
void put_mnist(const std::string& folder, char first_label = 7) {
  const std::string images = idx_images(3);
  put_file(folder + "/train-images-idx3-ubyte.gz", gzipped(images.substr(0, 999)) + gzipped(images.substr(999)));
  put_file(folder + "/train-labels-idx1-ubyte", gzipped(idx_file({2049, 3}, {first_label, 0, 9})));
  put_file(folder + "/t10k-images.idx3-ubyte", idx_images(2));
  put_file(folder + "/t10k-labels-idx1-ubyte.gz", idx_file({2049, 2}, {1, 2}));
}

std::vector<std::pair<std::string, std::string>> cifar10_files(const std::string& prefix) {
  std::vector<std::pair<std::string, std::string>> files;
  for (char i = 1; i <= 5; ++i)
    files.emplace_back(prefix + "data_batch_" + std::to_string(i) + ".bin", i + ramp(3072, i));
  files.emplace_back(prefix + "test_batch.bin", '\x09' + ramp(3072) + '\x08' + ramp(3072));
  return files;
}

TEST_CASE_FIXTURE(Offline, "MNIST reads plain and gzip files under their usual names") {
  put_mnist(data / "mnist");
  const auto [train, test] = datasets::mnist({.directory = data / ""});
  CHECK(train.name() == "mnist");
  CHECK(test.class_names().size() == 10);
  CHECK(train.tensors().x.shape() == Shape{3, 28, 28, 1});
  CHECK(train.tensors().x.dtype() == DType::uint8);
  CHECK(train.tensors().x.at({2, 3, 4, 0}) == ((2 * 784) + (3 * 28) + 4) % 251);
  CHECK(same_bits(train.tensors().y, Tensor({3}, {7, 0, 9}, DType::int32)));
  check_values(test.tensors().y, {1, 2});
  const auto few = datasets::mnist({.directory = data / "", .limit = 2, .test_limit = 100});
  CHECK(few.train.size() == 2);
  CHECK(few.test.size() == 2);
  check_error([&] { datasets::mnist({.directory = data / "", .test_limit = 0}); }, {"test_limit", "0"});
}

TEST_CASE_FIXTURE(Offline, "the directory comes before ORIBI_DATA, and that before the cache") {
  const auto first_label = [](const std::string& directory) {
    return datasets::fashion_mnist({.directory = directory}).train.get(0).y.item();
  };
  put_mnist(cache / "oribi/fashion_mnist", 1);
  put_mnist(data / "named/fashion_mnist", 3);
  const ScopedVariable variable("ORIBI_DATA", data / "");
  CHECK(first_label("") == 1);
  put_mnist(data / "fashion_mnist", 2);
  CHECK(first_label("") == 2);
  CHECK(first_label(data / "named") == 3);
  check_error([&] { first_label(data / "typo"); }, {"no folder", data / "typo/fashion_mnist"});
  const ScopedVariable wrong("ORIBI_DATA", data / "typo");
  check_error([&] { first_label(""); }, {"ORIBI_DATA", data / "typo"});
}

TEST_CASE_FIXTURE(Offline, "bad MNIST files are named with their fault") {
  const auto load = [&] { datasets::mnist({.directory = data / "", .limit = 1}); };
  const auto check_refused = [&](const std::string& name, const std::string& bytes, const std::string& cause) {
    put_mnist(data / "mnist");
    put_file(data / ("mnist/" + name), bytes);
    check_error(load, {name, cause});
  };
  const std::string images = "train-images-idx3-ubyte.gz";
  const std::string labels = "train-labels-idx1-ubyte";
  const std::string zipped = gzipped(idx_images(3));
  std::string wrong_sum = zipped;
  ++wrong_sum[zipped.size() - 6];
  check_refused(images, "", "empty");
  check_refused(images, "<html>Forbidden</html>", "not an IDX file");
  check_refused(images, idx_images(3).substr(0, 2000), "truncated");
  check_refused(images, zipped.substr(0, zipped.size() / 2), "truncated");
  check_refused(images, zipped.substr(0, zipped.size() - 1), "truncated");
  check_refused(images, wrong_sum, "damaged");
  check_refused(images, idx_images(3) + "xy", "2 bytes more");
  check_refused(images, gzipped(idx_images(3) + "xy"), "2 bytes more");
  check_refused(images, zipped + gzipped("xy"), "2 bytes more");
  check_refused(images, gzipped(idx_images(3).substr(0, 2000)), "truncated");
  check_refused(images, gzipped(idx_file({2051, ~0U, ~0U, ~0U}, "")), "4294967295");
  check_refused(images, idx_file({2051, 3, 2, 2}, ramp(12)), "2x2");
  check_refused(images, idx_file({2049, 3}, {1, 2, 3}), "holds labels, not images");
  check_refused(images, idx_images(2), "2 images");
  check_refused(labels, idx_images(3), "holds images, not labels");
  check_refused(labels, idx_file({2049, 3}, {1, 2, 10}), "sample 2 has the label 10");
  std::filesystem::remove(data.path() / ("mnist/" + labels));
  check_error(load, {"missing", labels});
}

TEST_CASE_FIXTURE(Offline, "Debian's Fashion-MNIST is found" *
                               doctest::skip(!std::filesystem::exists("/usr/share/datasets/fashion-mnist"))) {
  const auto [train, test] = datasets::fashion_mnist();
  CHECK(train.size() == 60000);
  CHECK(std::ranges::count(test.tensors().y.values(), 9) == 1000);
  CHECK(train.class_names().at(static_cast<std::size_t>(train.get(0).y.item())) == "Ankle boot");
}

TEST_CASE_FIXTURE(Offline, "CIFAR-10's planes become channels, from each layout of the binaries") {
  SUBCASE("flat") {
    for (const auto& [name, bytes] : cifar10_files("cifar10/")) put_file(data / name, bytes);
  }
  SUBCASE("as unpacked") {
    for (const auto& [name, bytes] : cifar10_files("cifar10/cifar-10-batches-bin/")) put_file(data / name, bytes);
  }
  SUBCASE("still packed") {
    if (!can_read_tar()) return;
    put_file(data / "cifar10/cifar-10-binary.tar.gz", gzipped(tar_file(cifar10_files("cifar-10-batches-bin/"))));
  }
  const auto [train, test] = datasets::cifar10({.directory = data / "", .limit = 4});
  check_values(train.tensors().y, {1, 2, 3, 4});
  check_values(test.tensors().y, {9, 8});
  REQUIRE(train.tensors().x.shape() == Shape{4, 32, 32, 3});
  CHECK(train.get(1).x.at({5, 6, 2}) == (2048 + (5 * 32) + 6 + 2) % 251);
  CHECK(test.name() == "cifar10");
  CHECK(test.class_names().at(9) == "truck");
}

TEST_CASE_FIXTURE(Offline, "bad CIFAR files are named with their fault") {
  const auto load = [&] { datasets::cifar10({.directory = data / ""}); };
  for (const auto& [name, bytes] : cifar10_files("cifar10/")) put_file(data / name, bytes);
  put_file(data / "cifar10/data_batch_3.bin", ramp(3000));
  check_error(load, {"data_batch_3.bin", "truncated", "3000"});
  put_file(data / "cifar10/data_batch_3.bin", ramp(3073, 10));
  check_error(load, {"data_batch_3.bin", "label 10"});
  std::filesystem::remove(data.path() / "cifar10/data_batch_3.bin");
  check_error(load, {"missing", "data_batch_3.bin"});
}

TEST_CASE_FIXTURE(Offline, "CIFAR-100 gives the fine label") {
  for (const char* name : {"train.bin", "test.bin"})
    put_file(data / "cifar100/cifar-100-binary/" + name, "\x13\x63" + ramp(3072));
  const Dataset train = datasets::cifar100({.directory = data / ""}).train;
  CHECK(train.get(0).y.item() == 99);
  check_values(train.get(0).x[0][0], {0, 1024 % 251, 2048 % 251});
  CHECK(train.class_names().size() == 100);
  CHECK(std::ranges::is_sorted(train.class_names()));
}

TEST_CASE_FIXTURE(Offline, "CIFAR-10 reads image folders into plain tensors") {
  const Tensor image = noise_bytes({32, 32, 3}, 4);
  for (const char* name : {"train/cat/1", "train/cat/2", "train/dog/1", "train/dog/2", "test/cat/1", "test/dog/1"}) {
    put_file(data / "cifar10/" + name + ".png", encode_png(image));
  }
  put_file(data / "cifar10/train/cat/3 beyond the limit.png", "");
  const auto [train, test] = datasets::cifar10({.directory = data / "", .limit = 4});
  check_values(train.tensors().y, {0, 1, 0, 1});
  CHECK(train.tensors().x.raw_data() == train.tensors().x.raw_data());
  CHECK(same_bits(test.get(1).x, image));
  CHECK(train.class_names() == std::vector<std::string>{"cat", "dog"});
  check_error([&] { datasets::cifar10({.directory = data / ""}); }, {"3 beyond the limit.png"});
  put_file(data / "cifar10/test/bird/1.png", encode_png(image));
  check_error([&] { datasets::cifar10({.directory = data / "", .limit = 4}); }, {"differ", "bird"});
}

}  // namespace
}  // namespace oribi::testing
