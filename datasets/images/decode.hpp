#pragma once

#include <atomic>
#include <string>

#include "images/formats.hpp"
#include "images/framing.hpp"
#include "oribi/images.hpp"

namespace oribi::detail {

void check_image_options(const ImageOptions& options);

/// The hash of a JPEG's bytes when they were last parsed to their end without a fault.
using SoundHash = std::atomic<std::size_t>;

/// A file's picture, upright. A JPEG is decoded only when `pixels` knows how much of it is needed.
class EncodedImage {
 public:
  /// `path` is for messages.
  EncodedImage(std::string bytes, const ImageOptions& options, std::string path);

  /// What is to be done to it, starting with the options' resizing.
  Framing& framing() { return framing_; }
  /// Whoever reads a file again and again keeps a `sound` for it.
  Tensor pixels(SoundHash* sound = nullptr) const;

 private:
  Tensor framed_jpeg(bool is_sound) const;

  std::string bytes_;
  std::string color_mode_;
  std::string path_;
  ImageHeader header_;
  Tensor decoded_;
  Framing framing_{1};
};

EncodedImage open_image(const std::string& path, const ImageOptions& options);
/// `load_image` from a file's contents.
Tensor decode_image(std::string bytes, const ImageOptions& options);

}  // namespace oribi::detail
