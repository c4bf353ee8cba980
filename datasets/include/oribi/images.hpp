// Pictures as tensors of shape (height, width, channels).
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "oribi/dataset.hpp"
#include "oribi/export.h"
#include "oribi/shape.hpp"
#include "oribi/tensor.hpp"

namespace oribi {

struct ImageOptions {
  /// "grayscale", "rgb" or "rgba". The first two drop alpha, or lay the picture on white if alpha is all that shows it.
  /// "labels" gives a mask's numbers, its palette's indices or its greys of any depth, resized by nearest cell.
  std::string color_mode = "rgb";
  std::optional<Size2D> image_size{};      ///< Resize to this.
  std::string interpolation = "bilinear";  ///< Or "nearest".
  bool crop_to_aspect_ratio = false;       ///< Cut the middle out, where resizing would stretch.
  bool antialias = false;                  ///< Average over all the pixels that shrink into one.
};

/// A JPEG, PNG, BMP or GIF, whatever its extension, turned upright by its EXIF orientation. It is uint8, and
/// int32 for "labels".
ORIBI_API Tensor load_image(const std::string& path, const ImageOptions& options = {});

/// The bytes of a PNG file, from an image of one to four channels. uint8 is kept as it is; other types are stretched
/// so that their lowest value is 0 and their highest 255, as by Keras's save_img.
ORIBI_API std::string encode_png(const Tensor& image);
ORIBI_API void save_png(const std::string& path, const Tensor& image);

struct ContactSheetOptions {
  std::int64_t rows = 8;     ///< The first samples, one in each row.
  std::int64_t columns = 8;  ///< The first shows the sample outside training, the others in successive epochs.
  std::uint64_t seed = 0;
};

/// Writes a PNG that shows what a data set's augmentation does.
ORIBI_API void save_contact_sheet(const std::string& path, const Dataset& data,
                                  const ContactSheetOptions& options = {});

}  // namespace oribi
