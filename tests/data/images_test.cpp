#include "oribi/images.hpp"

#include <array>

#include "helpers.hpp"
#include "images/decode.hpp"
#include "oribi/augmentation.hpp"
#include "oribi/error.hpp"

namespace oribi::testing {
namespace {

constexpr std::array pictures{"baseline.jpg",     "progressive.jpg", "grey.jpg",        "cmyk.jpg",
                              "orientation6.jpg", "rgb.png",         "turned.png",      "alpha.png",
                              "grey_alpha.png",   "one_bit.png",     "palette.png",     "rgb.bmp",
                              "palette.bmp",      "top_down.bmp",    "transparent.gif", "animated.gif"};

Tensor load_fixture(const std::string& name, const ImageOptions& options = {}) {
  return load_image(fixture("images/" + name), options);
}

void check_like_pillow(const std::string& name) {
  INFO(name);
  const Tensor image = load_fixture(name);
  CHECK(image.dtype() == DType::uint8);
  // JPEG leaves the rounding of its transforms to the decoder.
  CHECK(largest_difference(image, expected_array(name)) <= (name.ends_with(".jpg") ? 3 : 0));
}

bool decodes(const std::string& bytes) {
  try {
    return detail::decode_image(bytes, {}).size() > 0;
  } catch (const Error&) {
    return false;
  }
}

TEST_CASE("pictures decode as in Pillow") {
  for (const char* name : pictures) check_like_pillow(name);
  for (int turn = 1; turn <= 8; ++turn) check_like_pillow("orientation" + std::to_string(turn) + ".jpg");
  check_close(load_fixture("rgb.png", {.color_mode = "grayscale"}), expected_array("rgb.png as grey"), 0);
  check_close(load_fixture("alpha.png", {.color_mode = "rgba"}), expected_array("alpha.png as rgba"), 0);
}

TEST_CASE("a 16-bit PNG is scaled, not clipped") {
  check_values(load_fixture("special/sixteen_bit.png", {.color_mode = "grayscale"}), {0, 128, 255}, 0);
}

TEST_CASE("EXIF orientation 6 puts the left half on top, before any resizing") {
  const Tensor image = load_fixture("special/left_half_black.jpg");
  REQUIRE(image.shape() == Shape{16, 8, 3});
  CHECK(largest_difference(image.rows(0, 8), zeros({8, 8, 3})) <= 1);
  CHECK(largest_difference(image.rows(8, 16), full({8, 8, 3}, 255)) <= 1);
  const Tensor small =
      load_fixture("special/left_half_black.jpg", {.color_mode = "grayscale", .image_size = Size2D(2, 1)});
  CHECK(largest_difference(small, Tensor({2, 1, 1}, {0, 255})) <= 1);
}

TEST_CASE("bytes after the end of a picture do no harm") {
  for (const char* name : pictures) {
    CHECK(same_bits(detail::decode_image(picture_bytes(name) + "\xFF\xC4 a motion photo", {}), load_fixture(name)));
  }
}

TEST_CASE("a bad picture's error has its path and the cause") {
  const TemporaryFolder folder;
  const auto check_refused = [&](const std::string& bytes, const std::string& cause) {
    put_file(folder / "bad.jpg", bytes);
    check_error([&] { load_image(folder / "bad.jpg"); }, {folder / "bad.jpg", cause});
  };
  const auto patched = [](const std::string& name, const std::string& after, std::size_t skip,
                          const std::string& with) {
    std::string bytes = picture_bytes(name);
    return bytes.replace(bytes.find(after) + skip, with.size(), with);
  };
  check_refused("", "empty");
  check_refused("<html>Not found</html>", "not a JPEG");
  check_refused(picture_bytes("special/unsupported.webp"), "WebP");
  check_refused(patched("baseline.jpg", "\xFF\xC0", 1, "\xC9"), "arithmetic");
  check_refused(patched("baseline.jpg", "\xFF\xC0", 5, "\xFF\xFF\xFF\xFF"), "limit of 268435456");
  check_refused(patched("baseline.jpg", "\xFF\xC0", 5, std::string(4, '\x20')), "cannot hold 8224x8224");
  check_refused(patched("baseline.jpg", "\xFF\xC4", 19, "\xFF\xFF"), "Huffman");
  check_refused(patched("rgb.png", "IDAT", 12, "??"), "checksum");
  check_refused(patched("palette.bmp", "BM", 30, "\x01"), "compressed");
  check_error([&] { load_image(folder / "absent.png"); }, {folder / "absent.png"});
  check_error([] { load_fixture("rgb.png", {.color_mode = "bgr"}); }, {"bgr", "grayscale"});
  check_error([] { load_fixture("rgb.png", {.image_size = Size2D(0, 4)}); }, {"0x4"});
}

TEST_CASE("a picture cut short anywhere is refused, unless all its pixels are there") {
  for (const char* name : pictures) {
    const std::string bytes = picture_bytes(name);
    const Tensor whole = load_fixture(name);
    for (std::size_t length = 0; length < bytes.size(); length += 3) {
      const std::string cut = bytes.substr(0, length);
      if (decodes(cut))
        CHECK_MESSAGE(same_bits(detail::decode_image(cut, {}), whole), std::string(name), " at ", length);
    }
  }
}

TEST_CASE("PNGs keep bytes and stretch other types") {
  const TemporaryFolder folder;
  for (const auto& [channels, mode] : {std::pair(1, "grayscale"), std::pair(3, "rgb"), std::pair(4, "rgba")}) {
    const Tensor image = noise_bytes({5, 7, channels}, 2);
    save_png(folder / "画像.png", image);
    CHECK(same_bits(load_image(folder / "画像.png", {.color_mode = mode}), image));
  }
  const std::string stretched = encode_png(Tensor({1, 3}, {-1, -0.6, 1}));
  check_values(detail::decode_image(stretched, {.color_mode = "grayscale"}), {0, 51, 255}, 0);
  check_error([] { encode_png(zeros({2, 2, 5})); }, {"1 to 4 channels", "(2, 2, 5)"});
  check_error([] { encode_png(zeros({1, 2, 2, 3})); }, {"(1, 2, 2, 3)"});
}

TEST_CASE("a contact sheet shows each sample plain and then augmented") {
  const TemporaryFolder folder;
  const Dataset data = Dataset(noise_bytes({2, 4, 5, 3}, 3)).augment({augment::shift(2)});
  save_contact_sheet(folder / "sheet.png", data, {.columns = 3, .seed = 7});
  const Tensor sheet = load_image(folder / "sheet.png");
  REQUIRE(sheet.shape() == Shape{14, 23, 3});
  for (std::int64_t y = 0; y < 4; ++y) {
    CHECK(same_bits(sheet[2 + y].rows(2, 7), data.get(0).x[y]));
    CHECK(same_bits(sheet[8 + y].rows(16, 21), data.get(1, {.training = true, .seed = 7, .epoch = 1}).x[y]));
  }
}

}  // namespace
}  // namespace oribi::testing
