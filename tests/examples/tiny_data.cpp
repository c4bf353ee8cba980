#include "examples/tiny_data.hpp"

#include "oribi/detail/files.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/random.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

std::string banded_plane(int label, int side, Random& random) {
  std::string pixels;
  for (int at = 0; at < side * side; ++at) {
    pixels += static_cast<char>(random.integer(0, 56) + (at / side * 10 / side == label ? 200 : 0));
  }
  return pixels;
}

std::string big_endian(std::initializer_list<unsigned> numbers) {
  std::string bytes;
  for (const unsigned number : numbers) {
    for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(number >> shift);
  }
  return bytes;
}

void write_idx_pair(const std::filesystem::path& folder, const std::string& split, unsigned count, Random& random) {
  std::string images = big_endian({2051, count, 28, 28});
  std::string labels = big_endian({2049, count});
  for (unsigned i = 0; i < count; ++i) {
    images += banded_plane(static_cast<int>(i % 10), 28, random);
    labels += static_cast<char>(i % 10);
  }
  detail::write_file(folder / (split + "-images-idx3-ubyte"), images);
  detail::write_file(folder / (split + "-labels-idx1-ubyte"), labels);
}

void write_cifar_batch(const std::filesystem::path& path, int count, Random& random) {
  std::string records;
  for (int i = 0; i < count; ++i) {
    records += static_cast<char>(i % 10);
    for (int plane = 0; plane < 3; ++plane) records += banded_plane(i % 10, 32, random);
  }
  detail::write_file(path, records);
}

void write_tiny_cifar(const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  Random random(2);
  for (int batch = 1; batch <= 5; ++batch) {
    write_cifar_batch(folder / detail::text("data_batch_", batch, ".bin"), tiny_train_size / 5, random);
  }
  write_cifar_batch(folder / "test_batch.bin", tiny_test_size, random);
}

}  // namespace

void write_tiny_idx(const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  Random random(1);
  write_idx_pair(folder, "train", tiny_train_size, random);
  write_idx_pair(folder, "t10k", tiny_test_size, random);
}

std::string tiny_data() {
  static const TemporaryFolder folder;
  if (!std::filesystem::exists(folder.path() / "mnist")) {
    write_tiny_idx(folder.path() / "mnist");
    write_tiny_cifar(folder.path() / "cifar10");
  }
  return folder.text();
}

}  // namespace oribi::testing
