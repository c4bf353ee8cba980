// Shows that a streamed image folder scales: at ten times the images, an epoch takes at most twelve times as long and
// peak memory stays flat. Then times the augmentation of cifar10_cnn.
//
//   data_pipeline [IMAGES]    the smaller folder's size, 1000 by default
#include <sys/resource.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <limits>
#include <random>

#include "oribi/augmentation.hpp"
#include "oribi/datasets.hpp"
#include "oribi/images.hpp"

namespace {

using namespace oribi;
namespace fs = std::filesystem;

constexpr double most_time_ratio = 12;
constexpr double most_memory_ratio = 1.25;

Tensor noise(const Shape& shape, Random& random) {
  Tensor pixels = empty(shape, DType::uint8);
  std::generate_n(pixels.data<std::uint8_t>(), pixels.size(),
                  [&] { return static_cast<std::uint8_t>(random.bits() % 16); });
  return pixels;
}

/// Ten classes of PNGs in mixed sizes, removed with the object.
class PictureFolder {
 public:
  explicit PictureFolder(std::int64_t images)
      : path_(fs::temp_directory_path() / ("oribi_pictures_" + std::to_string(std::random_device()()))) {
    Random random(1);
    for (std::int64_t label = 0; label < 10; ++label) {
      const fs::path folder = path_ / std::to_string(label);
      fs::create_directories(folder);
      const std::string png = encode_png(noise({64 + label, 80 - label, 3}, random));
      for (std::int64_t i = label; i < images; i += 10) {
        std::ofstream(folder / (std::to_string(i) + ".png"), std::ios::binary) << png;
      }
    }
  }
  PictureFolder(const PictureFolder&) = delete;
  PictureFolder& operator=(const PictureFolder&) = delete;
  ~PictureFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  std::string path() const { return path_.string(); }

 private:
  fs::path path_;
};

/// The best of three augmented epochs, each with the time to open the data.
double epoch_seconds(const std::function<Dataset()>& open) {
  double best = std::numeric_limits<double>::infinity();
  for (int epoch = 0; epoch < 3; ++epoch) {
    const auto start = std::chrono::steady_clock::now();
    const Dataset data = open().augment({augment::shift(3), augment::flip()}).batch(32);
    std::int64_t seen = 0;
    for (const Sample& batch : data.epoch(epoch)) seen += batch.x.shape()[0];
    if (seen != data.size()) throw Error("an epoch lost samples");
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

struct Cost {
  double seconds;
  double peak_mib;
};

Cost stream_folder(std::int64_t images) {
  const PictureFolder folder(images);
  const double seconds = epoch_seconds([&] { return datasets::image_folder(folder.path(), {.image_size = 96}); });
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const Cost cost{.seconds = seconds, .peak_mib = static_cast<double>(usage.ru_maxrss) / 1024};
  std::cout << images << " images (" << static_cast<double>(images) * 96 * 96 * 3 / (1 << 20)
            << " MiB decoded): " << cost.seconds << " s, peak memory " << cost.peak_mib << " MiB\n";
  return cost;
}

void time_augmentation() {
  constexpr std::int64_t samples = 50000;
  Random random(2);
  const Dataset data(noise({samples, 32, 32, 3}, random), zeros({samples}, DType::int32));
  std::cout << "shift and flip of 32x32x3 bytes: " << epoch_seconds([&] { return data.prefetch(0); }) * 1e6 / samples
            << " us a sample inline, " << epoch_seconds([&] { return Dataset(data); }) * 1e6 / samples
            << " us with the default workers\n";
}

}  // namespace

int main(int argc, char** argv) try {
  std::int64_t images = 1000;
  const std::string argument = argc > 1 ? argv[1] : "1000";
  const char* const end = argument.data() + argument.size();
  if (argc > 2 || std::from_chars(argument.data(), end, images).ptr != end || images < 10 || images > 1000000) {
    throw Error("usage: data_pipeline [IMAGES], from 10 to 1000000");
  }
  std::cout << std::fixed << std::setprecision(2);
  // The smaller goes first, because the system keeps only the highest peak.
  const Cost small = stream_folder(images);
  const Cost large = stream_folder(10 * images);
  const double time_ratio = large.seconds / small.seconds;
  const double memory_ratio = large.peak_mib / small.peak_mib;
  std::cout << "time ratio " << time_ratio << " (at most " << most_time_ratio << "), memory ratio " << memory_ratio
            << " (at most " << most_memory_ratio << ")\n";
  time_augmentation();
  return time_ratio <= most_time_ratio && memory_ratio <= most_memory_ratio ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "data_pipeline: " << error.what() << "\n";
  return 2;
}
