// Ready-made data sets, and folders of the user's own pictures.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "oribi/dataset.hpp"
#include "oribi/error.hpp"
#include "oribi/export.h"
#include "oribi/shape.hpp"

namespace oribi::datasets {

/// A data set is not on this machine and could not be downloaded. Files that are there but bad give a plain Error.
class ORIBI_API UnavailableError : public Error {
 public:
  using Error::Error;
};

struct Splits {
  Dataset train;
  Dataset test;
};

struct Options {
  /// Read DIRECTORY/NAME, such as data/mnist, and nothing else. If empty: $ORIBI_DATA/NAME, else the user's cache, else
  /// download to that cache.
  std::string directory{};
  std::optional<std::int64_t> limit{};       ///< At most this many training samples.
  std::optional<std::int64_t> test_limit{};  ///< At most this many test samples.
  bool verbose = true;                       ///< Show a download's progress on standard error.
};

/// In each of these, x is uint8 (N, height, width, channels) and y is int32 (N).
ORIBI_API Splits mnist(const Options& options = {});
/// Also finds the copy in Debian's package dataset-fashion-mnist.
ORIBI_API Splits fashion_mnist(const Options& options = {});
/// The official binaries, or train/ and test/ with a folder of pictures for each class.
ORIBI_API Splits cifar10(const Options& options = {});
/// Likewise, with the 100 fine labels.
ORIBI_API Splits cifar100(const Options& options = {});

struct ImageFolderOptions {
  /// The folders to read, in the order of their labels. By default all, sorted by code point as in Keras.
  std::vector<std::string> class_names{};
  std::string color_mode = "rgb";                  ///< "grayscale", "rgb" or "rgba".
  std::optional<Size2D> image_size = Size2D(256);  ///< With std::nullopt each picture keeps its own size.
  std::string interpolation = "bilinear";          ///< Or "nearest".
  bool crop_to_aspect_ratio = false;               ///< Cut the middle out, where resizing would stretch.
  bool antialias = false;                          ///< Average over all the pixels that shrink into one.
  std::optional<std::int64_t> limit{};             ///< At most this many pictures, spread evenly over the classes.
  /// Decode every picture once now, leave out those that fail, and give their count in a notice.
  bool skip_damaged = false;
  /// Called, on the caller's thread, for each picture that is left out.
  std::function<void(const std::string& path, const std::string& reason)> on_skip{};
};

/// One folder for each class. Pictures are decoded as they are read, so the folder may be larger than memory;
/// `cache()` keeps them. Classes are interleaved, so `split` and `take` get their share of each.
ORIBI_API Dataset image_folder(const std::string& directory, const ImageFolderOptions& options = {});

}  // namespace oribi::datasets
