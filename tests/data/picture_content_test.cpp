// Pictures whose content is not in 8-bit colours: masks, 16-bit values and alpha.
#include <zlib.h>

#include "helpers.hpp"
#include "images/decode.hpp"
#include "oribi/images.hpp"

namespace oribi::testing {
namespace {

using Samples = std::vector<int>;
enum PngType : std::uint8_t { png_grey = 0, png_rgb = 2, png_indexed = 3, png_grey_alpha = 4, png_rgba = 6 };

std::string four_bytes(std::size_t value) {
  std::string bytes;
  for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(value >> shift);
  return bytes;
}

std::string png_chunk(const std::string& type, const Samples& body) {
  const std::string bytes = type + std::string(body.begin(), body.end());
  return four_bytes(body.size()) + bytes +
         four_bytes(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

/// Of one row, with `chunks` before its pixels.
std::string row_png(PngType type, int bits, const Samples& samples, const std::string& chunks = "") {
  std::vector<Bytef> row(1 + (((samples.size() * bits) + 7) / 8));
  for (std::size_t bit = 0; bit < samples.size() * bits; ++bit) {
    row[1 + (bit / 8)] |= ((samples[bit / bits] >> (bits - 1 - (bit % bits))) & 1) << (7 - (bit % 8));
  }
  uLongf size = compressBound(row.size());
  std::vector<Bytef> packed(size);
  REQUIRE(compress(packed.data(), &size, row.data(), row.size()) == Z_OK);
  const int width = static_cast<int>(samples.size()) / Samples{1, 0, 3, 1, 2, 0, 4}[type];
  return "\x89PNG\r\n\x1A\n" + png_chunk("IHDR", {0, 0, 0, width, 0, 0, 0, 1, bits, type, 0, 0, 0}) + chunks +
         png_chunk("IDAT", Samples(packed.data(), packed.data() + size)) + png_chunk("IEND", {});
}

Tensor as_labels(const std::string& bytes) { return detail::decode_image(bytes, {.color_mode = "labels"}); }
Tensor as_grey(const std::string& bytes) { return detail::decode_image(bytes, {.color_mode = "grayscale"}); }

TEST_CASE("a mask's numbers load as labels") {
  const std::string palette = png_chunk("PLTE", {0, 0, 0, 128, 0, 0, 0, 128, 0, 128, 0, 0});
  for (const int bits : {2, 4, 8}) {
    check_values(as_labels(row_png(png_indexed, bits, {3, 0, 1, 2}, palette + png_chunk("tRNS", {0}))), {3, 0, 1, 2},
                 0);
    check_values(as_labels(row_png(png_grey, bits, {3, 0, 1, 2})), {3, 0, 1, 2}, 0);
  }
  check_values(as_labels(row_png(png_grey, 1, {1, 0, 1})), {1, 0, 1}, 0);
  check_values(as_labels(row_png(png_grey, 16, {0, 3, 300, 65535})), {0, 3, 300, 65535}, 0);
  check_values(as_labels(row_png(png_rgba, 8, {7, 7, 7, 0, 7, 7, 7, 255})), {7, 7}, 0);
  for (const char* name : {"special/mask.gif", "special/mask.bmp"}) {
    check_values(as_labels(picture_bytes(name)), {3, 0, 1, 2}, 0);
  }
  const Samples quarter_turn{'M', 'M', 0, 42, 0, 0, 0, 8, 0, 1, 1, 0x12, 0, 3, 0, 0, 0, 1, 0, 8, 0, 0};
  const Tensor turned = as_labels(row_png(png_grey, 16, {1, 2, 300}, png_chunk("eXIf", quarter_turn)));
  CHECK((turned.shape() == Shape{3, 1, 1} && turned.dtype() == DType::int32));
  check_values(turned, {300, 2, 1}, 0);

  const ImageOptions wider{.color_mode = "labels", .image_size = Size2D(1, 4), .antialias = true};
  check_values(detail::decode_image(row_png(png_grey, 16, {0, 65535}), wider), {0, 0, 65535, 65535}, 0);
  check_error([] { as_labels(row_png(png_rgb, 8, {128, 0, 0})); }, {"holds colours"});
  check_error([] { as_labels(picture_bytes("grey.jpg")); }, {"JPEG"});
}

TEST_CASE("a 16-bit picture of small values does not become black") {
  const Notices quiet;
  check_values(as_grey(row_png(png_grey, 16, {0, 1, 2, 255})), {0, 1, 2, 255}, 0);
  check_values(detail::decode_image(row_png(png_rgba, 16, {1, 2, 3, 65535}), {.color_mode = "rgba"}), {1, 2, 3, 255},
               0);
  check_values(as_grey(row_png(png_grey, 16, {255, 512, 65535})), {0, 2, 255}, 0);
}

TEST_CASE("a picture that only its alpha shows is laid on white, or on black if it is white") {
  const std::vector<double> on_white{255, 255, 127, 0};
  const std::string black_strokes = row_png(png_rgba, 8, {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 128, 0, 0, 0, 255});
  check_values(as_grey(black_strokes), on_white, 0);
  check_values(as_grey(row_png(png_grey_alpha, 8, {0, 0, 0, 0, 0, 128, 0, 255})), on_white, 0);
  check_values(as_grey(row_png(png_grey_alpha, 16, {0, 0, 0, 0, 0, 32896, 0, 65535})), on_white, 0);
  const std::string blacks = png_chunk("PLTE", Samples(9, 0)) + png_chunk("tRNS", {0, 128});
  check_values(as_grey(row_png(png_indexed, 2, {0, 0, 1, 2}, blacks)), on_white, 0);
  check_values(as_grey(picture_bytes("special/strokes.gif")), {255, 0, 0, 255}, 0);
  check_values(as_grey(row_png(png_grey_alpha, 8, {255, 0, 255, 128, 255, 255})), {0, 128, 255}, 0);
  check_values(detail::decode_image(row_png(png_rgba, 8, {255, 0, 0, 0, 255, 0, 0, 255}), {}),
               {255, 255, 255, 255, 0, 0}, 0);
  // Nearly black strokes, and a dot of another colour.
  check_values(as_grey(row_png(png_grey_alpha, 8, {0, 0, 0, 0, 0, 0, 9, 255, 0, 255, 90, 255})),
               {255, 255, 255, 9, 0, 90}, 0);
  CHECK(detail::decode_image(black_strokes, {.color_mode = "rgba"}).values().at(0) == 0);
}

TEST_CASE("a picture that its colours show keeps them") {
  // White strokes on transparent black; a photograph under a mask; a dark one with a round corner; nothing at all.
  check_values(as_grey(row_png(png_grey_alpha, 8, {0, 0, 0, 0, 255, 128, 255, 255})), {0, 0, 255, 255}, 0);
  check_values(as_grey(row_png(png_grey_alpha, 8, {10, 0, 200, 0, 10, 255})), {10, 200, 10}, 0);
  check_values(as_grey(row_png(png_grey_alpha, 8, {0, 0, 0, 255, 0, 255, 200, 255})), {0, 0, 0, 200}, 0);
  check_values(as_grey(row_png(png_grey_alpha, 8, {5, 0, 5, 0})), {5, 5}, 0);
}

}  // namespace
}  // namespace oribi::testing
