// Decoding only what is needed of a JPEG must give what decoding all of it would.
#include <array>

#include "helpers.hpp"
#include "images/codec.hpp"
#include "images/decode.hpp"
#include "images/libjpeg.hpp"
#include "oribi/augmentation.hpp"
#include "oribi/datasets.hpp"
#include "oribi/ops.hpp"

namespace oribi::testing {
namespace {

constexpr std::array photographs{"444.jpg", "422.jpg", "420.jpg", "progressive.jpg", "grey.jpg"};

std::string photograph(const std::string& name, int orientation = 1) {
  using namespace std::string_literals;
  const std::string exif =
      "\xFF\xE1\0\x22"
      "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0"s +
      static_cast<char>(orientation) + std::string(6, '\0');
  return picture_bytes("photographs/" + name).insert(2, exif);
}

bool has_libjpeg() {
  const bool works = detail::decode_with_libjpeg(photograph("420.jpg"), 3, 1, {0, 0, 1}).has_value();
  if (!works) MESSAGE("SKIPPED: libjpeg-turbo is not installed");
  return works;
}

Transform any_move(Random& random, Size2D& size) {
  const Size2D smaller(random.integer(1, size.height + 1), random.integer(1, size.width + 1));
  const Size2D other(random.integer(30, 90), random.integer(30, 90));  // Too large for a reduced decoding.
  const auto coin = [&] { return random.integer(0, 2) == 0; };
  switch (random.integer(0, 6)) {
    case 0:
      return augment::flip("horizontal_and_vertical");
    case 1:
      return augment::shift(2);
    case 2:
      return augment::center_crop(size = smaller);
    case 3:
      return augment::crop(size = smaller);
    default:
      return augment::resize(size = other, {coin() ? "bilinear" : "nearest", coin(), coin()});
  }
}

TEST_CASE("with libjpeg-turbo, a JPEG has exactly Pillow's values") {
  if (!has_libjpeg()) return;
  for (const char* name : {"baseline.jpg", "progressive.jpg", "grey.jpg", "orientation7.jpg"}) {
    check_close(detail::decode_image(picture_bytes(name), {}), expected_array(name), 0);
  }
}

TEST_CASE("a folder's crops, flips and resizings give the bits that they give one by one") {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    INFO(trial);
    const TemporaryFolder folder;
    const int orientation = trial % 8 + 1;
    const std::string mode = std::array{"rgb", "grayscale", "rgba"}[trial % 3];
    put_file(folder / "a/0.jpg", photograph(photographs[trial % photographs.size()], orientation));
    const Tensor whole = load_image(folder / "a/0.jpg", {.color_mode = mode});
    Size2D size = orientation > 4 ? Size2D(75, 53) : Size2D(53, 75);
    REQUIRE(Size2D(whole.shape()[0], whole.shape()[1]) == size);
    std::vector<Transform> moves;
    for (std::int64_t left = random.integer(1, 5); left > 0; --left) moves.push_back(any_move(random, size));

    const Dataset files = datasets::image_folder(folder.text(), {.color_mode = mode, .image_size = std::nullopt});
    const Dataset decoded(reshape(whole, whole.shape().insert(0, 1)));
    for (const bool training : {false, true, false}) {  // Only a file's first reading parses all of it.
      const ReadContext context{.training = training, .seed = 5, .epoch = trial};
      CHECK(same_bits(files.take(1).augment(moves).get(0, context).x, decoded.augment(moves).get(0, context).x));
    }
  }
}

TEST_CASE("bytes are filtered as floats are, and then rounded") {
  for (const std::int64_t channels : {1, 3, 4, 6}) {
    const Tensor noise = noise_bytes({37, 61, channels}, channels);
    for (const Tensor& bytes : {noise, full(noise.shape(), 255, DType::uint8)}) {
      for (const Transform& filter : {augment::resize({50, 23}), augment::downsample(5), augment::gaussian_filter(2)}) {
        const Tensor floats = filter.rule().apply(cast(bytes, DType::float32), nullptr);
        CHECK(same_bits(filter.rule().apply(bytes, nullptr), cast(floor(floats + 0.5), DType::uint8)));
      }
    }
  }
}

TEST_CASE("only an antialiased resizing lets a JPEG be decoded smaller, and the picture stays in place") {
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const std::string bytes = photograph("smooth.jpg", orientation);
    const Tensor whole = detail::decode_image(bytes, {});
    for (const std::int64_t side : {4, 7, 15}) {
      for (const bool antialias : {false, true}) {
        INFO(orientation, " to ", side);
        const bool crops = side == 7;
        const Tensor small =
            detail::decode_image(bytes, {.image_size = side, .crop_to_aspect_ratio = crops, .antialias = antialias});
        const Transform resize = augment::resize(side, {.crop_to_aspect_ratio = crops, .antialias = antialias});
        CHECK(largest_difference(small, resize.rule().apply(whole, nullptr)) <= (antialias ? 3 : 0));
      }
    }
  }
}

TEST_CASE("a damaged JPEG is left to stb_image, whichever part is wanted") {
  const auto succeeds = [](const auto& decode) {
    try {
      return decode().defined();
    } catch (const Error&) {
      return false;
    }
  };
  Random random(2);
  int refused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    INFO(trial);
    std::string bytes = photograph(photographs[trial % photographs.size()]);
    const std::int64_t data = static_cast<std::int64_t>(bytes.rfind("\xFF\xDA")) + 14;
    const std::int64_t at = random.integer(data, std::ssize(bytes) - 8);
    bytes.replace(at, 6, trial % 2 == 0 ? std::string("\xFF\0\xFF\0\xFF\0", 6) : std::string(1, '\x55'));
    const bool is_read = succeeds([&] {
      detail::inspect_image_file(bytes);
      return detail::decode_pixels(bytes, 3);
    });
    const bool is_whole = succeeds([&] { return detail::decode_image(bytes, {}); });
    const bool is_cropped = succeeds([&] {
      detail::EncodedImage image(bytes, {}, "");
      image.framing().crop({.top = 20, .left = 30, .size = 4});
      return image.pixels();
    });
    CHECK(is_cropped == is_whole);
    // Only where libjpeg-turbo, like Pillow, sees nothing wrong may the outcome be another.
    if (!detail::decode_with_libjpeg(bytes, 3, 1, {0, 0, 1})) {
      CHECK(is_whole == is_read);
      refused += is_whole ? 0 : 1;
    }
  }
  CHECK(refused > 30);
}

TEST_CASE("a JPEG that is damaged between two readings is treated as at a first one") {
  const auto outcome = [](const auto& read) {
    try {
      return encode_png(read().x);
    } catch (const Error& error) {
      return std::string(error.what());
    }
  };
  Random random(3);
  const TemporaryFolder folder;
  const std::string sound = photograph("420.jpg");
  const auto opened = [&] {
    return datasets::image_folder(folder.text(), {.image_size = std::nullopt}).augment({augment::center_crop(4)});
  };
  int changed = 0;
  for (int trial = 0; trial < 40; ++trial) {
    INFO(trial);
    put_file(folder / "a/0.jpg", sound);
    const Dataset data = opened();
    const auto read_again = [&] { return data.get(0); };
    const std::string before = outcome(read_again);
    // Of the same length, and below the crop.
    const std::int64_t at = std::ssize(sound) - random.integer(10, 60);
    put_file(folder / "a/0.jpg", std::string(sound).replace(at, 6, std::string("\xFF\0\xFF\0\xFF\0", 6)));
    const std::string after = outcome([&] { return opened().get(0); });
    CHECK(outcome(read_again) == after);
    CHECK(outcome(read_again) == after);
    changed += after == before ? 0 : 1;
  }
  if (has_libjpeg()) CHECK(changed > 5);
}

}  // namespace
}  // namespace oribi::testing
