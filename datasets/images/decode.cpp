#include "images/decode.hpp"

#include <algorithm>
#include <atomic>

#include "images/codec.hpp"
#include "images/libjpeg.hpp"
#include "images/resize.hpp"
#include "images/transparency.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"

namespace oribi {
namespace detail {
namespace {

/// ITU-R 601 luma, with weights that sum to 65536 so that grey stays as it is.
Tensor to_grayscale(const Tensor& rgb) {
  Tensor grey = empty({rgb.shape()[0], rgb.shape()[1], 1}, DType::uint8);
  const auto* from = rgb.data<std::uint8_t>();
  auto* to = grey.data<std::uint8_t>();
  for (std::int64_t left = grey.size(); left > 0; --left, from += 3) {
    *to++ = static_cast<std::uint8_t>(((19595 * from[0]) + (38470 * from[1]) + (7471 * from[2]) + 32768) / 65536);
  }
  return grey;
}

/// The high byte of each value. Where that leaves only black, the values themselves, as Pillow gives them.
Tensor to_eight_bits(const Tensor& deep) {
  const auto* from = deep.data<std::int32_t>();
  const auto is_colour = [has_alpha = deep.shape()[2] == 4](std::int64_t i) { return !has_alpha || i % 4 != 3; };
  std::int32_t highest = 0;
  for (std::int64_t i = 0, size = deep.size(); i < size; ++i) highest = std::max(highest, is_colour(i) ? from[i] : 0);
  const int divisor = highest < 256 ? 1 : 256;
  Tensor narrow = empty(deep.shape(), DType::uint8);
  auto* const to = narrow.data<std::uint8_t>();
  for (std::int64_t i = 0, size = deep.size(); i < size; ++i) to[i] = from[i] / (is_colour(i) ? divisor : 256);
  constexpr std::int32_t twelve_bits = 4096;
  static std::atomic_flag has_told;
  if (highest > 0 && highest < twelve_bits && !has_told.test_and_set()) {
    notice(text("a 16-bit picture's values end at ", highest, ": those of pictures that stay below 256 are kept, and ",
                "others are divided by 256; load_image's color_mode \"labels\" keeps them all"));
  }
  return narrow;
}

/// stb_image draws no transparent pixel of a GIF, which so would lose its colour.
void make_gif_opaque(std::string& bytes, const ImageHeader& header) {
  for (const std::size_t at : header.transparency_at) bytes[at] = static_cast<char>(bytes[at] & ~1);
}

Tensor decode_bytes(std::string_view bytes, const ImageHeader& header, int channels) {
  return header.bits == 16 ? to_eight_bits(decode_deep_pixels(bytes, channels)) : decode_pixels(bytes, channels);
}

Tensor decode_rgb(std::string bytes, const ImageHeader& header) {
  if (!header.has_alpha) return decode_bytes(bytes, header, 3);
  const Tensor rgba = decode_bytes(bytes, header, 4);
  if (!header.transparency_at.empty()) {
    make_gif_opaque(bytes, header);
    const Tensor rgb = decode_pixels(bytes, 3);
    const auto* from = rgb.data<std::uint8_t>();
    auto* to = rgba.data<std::uint8_t>();
    for (std::int64_t left = rgb.size() / 3; left > 0; --left, from += 3, to += 4) std::copy_n(from, 3, to);
  }
  return without_alpha(rgba);
}

template <class Element>
Tensor numbers_in_grey(const Tensor& rgb, int step) {
  Tensor numbers = empty({rgb.shape()[0], rgb.shape()[1], 1}, DType::int32);
  const auto* from = rgb.data<Element>();
  auto* to = numbers.data<std::int32_t>();
  for (std::int64_t left = numbers.size(); left > 0; --left, from += 3) {
    if (from[0] != from[1] || from[0] != from[2]) {
      fail("it holds colours, and \"labels\" need a grey picture or one with a palette");
    }
    *to++ = from[0] / step;
  }
  return numbers;
}

Tensor decode_labels(std::string bytes, const ImageHeader& header) {
  if (image_format(bytes) == "JPEG") fail("a JPEG does not keep numbers exactly, so it cannot hold \"labels\"");
  if (header.bits == 16) return numbers_in_grey<std::int32_t>(decode_deep_pixels(bytes, 3), 1);
  make_gif_opaque(bytes, header);
  // stb_image gives no indices, so each gets the grey of its own number. It checks no checksum.
  for (const auto& [at, colours, colour_bytes] : header.palettes) {
    for (std::size_t i = 0; i < colours; ++i) std::fill_n(&bytes[at + (i * colour_bytes)], 3, static_cast<char>(i));
  }
  const Tensor rgb = decode_pixels(bytes, 3);
  // Greys of fewer bits come stretched to 255.
  return numbers_in_grey<std::uint8_t>(rgb, header.palettes.empty() ? 255 / ((1 << header.bits) - 1) : 1);
}

Tensor decode_stored(std::string bytes, const ImageHeader& header, const std::string& color_mode) {
  if (color_mode == "labels") return decode_labels(std::move(bytes), header);
  if (color_mode == "rgba") return decode_bytes(bytes, header, 4);
  const Tensor rgb = decode_rgb(std::move(bytes), header);
  return color_mode == "grayscale" ? to_grayscale(rgb) : rgb;
}

/// EXIF's way from the stored picture to the upright one: mirror, then transpose.
struct Turn {
  explicit Turn(int orientation)
      : transposed(orientation >= 5),
        from_bottom(orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7),
        from_right(orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8) {}

  Size2D swapped(Size2D size) const { return transposed ? Size2D(size.width, size.height) : size; }
  Box swapped(const Box& box) const { return transposed ? Box{box.left, box.top, swapped(box.size)} : box; }
  Box mirrored(const Box& box, Size2D stored) const {
    return {.top = from_bottom ? stored.height - box.top - box.size.height : box.top,
            .left = from_right ? stored.width - box.left - box.size.width : box.left,
            .size = box.size};
  }

  bool transposed;
  bool from_bottom;
  bool from_right;
};

Size2D sides_of_image(const Tensor& image) { return {image.shape()[0], image.shape()[1]}; }

Tensor turned_upright(const Tensor& stored, int orientation) {
  if (orientation == 1) return stored;
  const auto [height, width] = sides_of_image(stored);
  const std::int64_t channels = stored.shape()[2];
  const auto [transposed, from_bottom, from_right] = Turn(orientation);

  Tensor upright = empty(transposed ? Shape{width, height, channels} : stored.shape(), stored.dtype());
  const std::int64_t pixel_bytes = stored.byte_size() / (height * width);
  const auto* from = static_cast<const char*>(stored.raw_data());
  auto* const to = static_cast<char*>(upright.raw_data());
  for (std::int64_t y = 0; y < height; ++y) {
    const std::int64_t down = from_bottom ? height - 1 - y : y;
    for (std::int64_t x = 0; x < width; ++x, from += pixel_bytes) {
      const std::int64_t across = from_right ? width - 1 - x : x;
      copy_pixel(to + (pixel_bytes * (transposed ? (across * height) + down : (down * width) + across)), from,
                 pixel_bytes);
    }
  }
  return upright;
}

augment::ResizeOptions resize_options_of(const ImageOptions& options) {
  return {.interpolation = options.interpolation,
          .crop_to_aspect_ratio = options.crop_to_aspect_ratio,
          .antialias = options.antialias};
}

[[noreturn]] void rethrow_for_image(const std::string& path) {
  if (path.empty()) throw;
  rethrow_with_context(text("cannot read the image ", path));
}

}  // namespace

void check_image_options(const ImageOptions& options) {
  check_choice("color_mode", options.color_mode, {"grayscale", "rgb", "rgba", "labels"});
  check_resize(options.image_size.value_or(1), resize_options_of(options));
}

EncodedImage::EncodedImage(std::string bytes, const ImageOptions& options, std::string path)
    : bytes_(std::move(bytes)), color_mode_(options.color_mode), path_(std::move(path)) {
  try {
    header_ = inspect_image_file(bytes_);
    if (header_.jpeg_size.height == 0 || color_mode_ == "labels") {
      decoded_ = turned_upright(decode_stored(std::move(bytes_), header_, color_mode_), header_.orientation);
    }
  } catch (const Error&) {
    rethrow_for_image(path_);
  }
  framing_ =
      Framing(decoded_.defined() ? sides_of_image(decoded_) : Turn(header_.orientation).swapped(header_.jpeg_size));
  if (!options.image_size) return;
  augment::ResizeOptions resizing = resize_options_of(options);
  if (options.color_mode == "labels") resizing.interpolation = "nearest";  // Between two classes lies no third.
  framing_.resize(*options.image_size, resizing);
}

Tensor EncodedImage::framed_jpeg(bool is_sound) const {
  const Turn turn(header_.orientation);
  const int reduction = harmless_reduction(framing_);
  const auto [height, width] = header_.jpeg_size;
  const Size2D stored((height + reduction - 1) / reduction, (width + reduction - 1) / reduction);
  const Size2D overhang(turn.from_bottom ? (stored.height * reduction) - height : 0,
                        turn.from_right ? (stored.width * reduction) - width : 0);
  const auto read = [&](const Box& upright) -> std::optional<Patch> {
    const Box wanted = turn.mirrored(turn.swapped(upright), stored);
    const std::optional<Patch> patch =
        decode_with_libjpeg(bytes_, color_mode_ == "rgba" ? 4 : 3, reduction, wanted, is_sound);
    if (!patch) return std::nullopt;
    const Box area = turn.swapped(turn.mirrored({patch->top, patch->left, sides_of_image(patch->pixels)}, stored));
    const Tensor pixels = color_mode_ == "grayscale" ? to_grayscale(patch->pixels) : patch->pixels;
    return Patch{turned_upright(pixels, header_.orientation), area.top, area.left};
  };
  return framed({.read = read, .reduction = reduction, .overhang = turn.swapped(overhang)}, framing_);
}

Tensor EncodedImage::pixels(SoundHash* sound) const try {
  if (decoded_.defined()) return framed(decoded_, framing_);
  const std::size_t hash = sound == nullptr ? 0 : std::hash<std::string>()(bytes_);
  if (Tensor pixels = framed_jpeg(sound != nullptr && *sound == hash); pixels.defined()) {
    if (sound != nullptr) *sound = hash;
    return pixels;
  }
  const Tensor stored = decode_stored(bytes_, header_, color_mode_);
  if (sides_of_image(stored) != header_.jpeg_size) fail("the JPEG is damaged: it declares two sizes");
  return framed(turned_upright(stored, header_.orientation), framing_);
} catch (const Error&) {
  rethrow_for_image(path_);
}

EncodedImage open_image(const std::string& path, const ImageOptions& options) {
  return {read_file(path_of(path)), options, path};
}

Tensor decode_image(std::string bytes, const ImageOptions& options) {
  return EncodedImage(std::move(bytes), options, "").pixels();
}

}  // namespace detail

Tensor load_image(const std::string& path, const ImageOptions& options) {
  detail::check_image_options(options);
  return detail::open_image(path, options).pixels();
}

}  // namespace oribi
