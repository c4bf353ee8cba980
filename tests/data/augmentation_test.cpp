// The random transforms.
#include "oribi/augmentation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "helpers.hpp"
#include "images/geometry.hpp"

namespace oribi::testing {
namespace {

using Outcomes = std::set<std::vector<double>>;

Outcomes outcomes(const Transform& transform, const Tensor& x, int draws = 200) {
  Outcomes seen;
  Random random(1);
  for (int i = 0; i < draws; ++i) seen.insert(transform.rule().apply(x, &random).values());
  return seen;
}

/// Checks that a measure of the outcomes stays in [low, high] and comes near both ends.
void check_spread(const Outcomes& seen, const std::function<double(const std::vector<double>&)>& measure, double low,
                  double high) {
  std::vector<double> values(seen.size());
  std::ranges::transform(seen, values.begin(), measure);
  const auto [least, most] = std::ranges::minmax(values);
  CHECK(least >= low - 1e-3);
  CHECK(most <= high + 1e-3);
  CHECK(most - least > 0.9 * (high - low));
}

/// 9x9, where each pixel holds its own (y, x) from the centre: after a warp, where it came from.
Tensor coordinates() {
  std::vector<float> values;
  for (int y = -4; y <= 4; ++y) {
    for (int x = -4; x <= 4; ++x) values.insert(values.end(), {static_cast<float>(y), static_cast<float>(x)});
  }
  return {{9, 9, 2}, values};
}

std::pair<double, double> origin_of(const std::vector<double>& warped, std::int64_t y, std::int64_t x) {
  const std::int64_t at = 2 * (((y + 4) * 9) + x + 4);
  return {warped[at], warped[at + 1]};
}

double degrees_of(double opposite, double adjacent) { return std::atan2(opposite, adjacent) * 180 / std::numbers::pi; }

TEST_CASE("warps and shifts match SciPy in each fill mode") {
  for (const std::string mode : {"nearest", "reflect", "wrap", "constant"}) {
    INFO(mode);
    const detail::Fill fill{.mode = detail::parse_fill_mode(mode), .value = 7};
    const detail::Warp warp{.yy = 1.1, .yx = 0.4, .xy = -0.3, .xx = 0.9, .down = 1.25, .across = -2.5};
    check_close(detail::warp_image(expected_array("noise"), warp, fill), expected_array("warp " + mode));
    const Tensor bytes = detail::warp_image(expected_array("noise", DType::uint8), warp, fill);
    CHECK(largest_difference(bytes, expected_array("warp " + mode)) <= 0.501);
    for (const DType dtype : {DType::uint8, DType::float64}) {
      const Transform shift = augment::shift({2, 3}, {.fill_mode = mode, .fill_value = 7});
      CHECK(outcomes(shift, expected_array("noise", dtype), 400).contains(expected_array("shift " + mode).values()));
    }
  }
}

TEST_CASE("shift takes every whole step in its range, and repeats the edge") {
  CHECK(outcomes(augment::shift(3), coordinates(), 1000).size() == 49);
  const Tensor row({1, 3}, {1, 2, 3}, DType::uint8);
  CHECK(outcomes(augment::shift({0, 1}), row) == Outcomes{{1, 1, 2}, {1, 2, 3}, {2, 3, 3}});
  CHECK(outcomes(augment::shift(9), row) == Outcomes{{1, 1, 1}, {1, 1, 2}, {1, 2, 3}, {2, 3, 3}, {3, 3, 3}});
}

TEST_CASE("a mirrored picture has the pixels of each row in reverse, at any width") {
  for (const std::int64_t channels : {1, 2, 3, 4}) {
    for (std::int64_t width = 1; width < 12; ++width) {
      const Tensor picture = noise_bytes({2, width, channels}, width);
      const std::vector<double> values = picture.values();
      std::vector<double> mirrored;
      for (std::int64_t i = 0; i < picture.size(); ++i) {
        const std::int64_t x = i / channels % width;
        mirrored.push_back(values[i + ((width - 1 - (2 * x)) * channels)]);
      }
      CHECK(outcomes(augment::flip(), picture) == Outcomes{values, mirrored});
    }
  }
}

TEST_CASE("flip, crop and cutout give just their possible results") {
  const Tensor square({2, 2}, {1, 2, 3, 4});
  CHECK(outcomes(augment::flip(), Tensor({1, 2, 3}, {1, 2, 3, 4, 5, 6}, DType::uint8)) ==
        Outcomes{{1, 2, 3, 4, 5, 6}, {4, 5, 6, 1, 2, 3}});
  CHECK(outcomes(augment::flip("vertical"), square) == Outcomes{{1, 2, 3, 4}, {3, 4, 1, 2}});
  CHECK(outcomes(augment::flip("horizontal_and_vertical"), square).size() == 4);
  const Tensor wide({2, 3}, {1, 2, 3, 4, 5, 6});
  CHECK(outcomes(augment::crop({1, 2}), wide) == Outcomes{{1, 2}, {2, 3}, {4, 5}, {5, 6}});
  check_values(augment::crop(1).rule().apply(coordinates(), nullptr), {0, 0});
  CHECK(outcomes(augment::center_crop({2, 1}), wide) == Outcomes{{2, 5}});
  CHECK(outcomes(augment::cutout(3, 9), Tensor({1, 4}, {1, 2, 3, 4})) ==
        Outcomes{{9, 9, 3, 4}, {9, 9, 9, 4}, {1, 9, 9, 9}, {1, 2, 9, 9}});
}

TEST_CASE("rotate, zoom, shear and translate cover their ranges") {
  const auto angle = [](const std::vector<double>& warped) {
    const auto [y, x] = origin_of(warped, 0, 2);
    CHECK(std::hypot(y, x) == doctest::Approx(2));
    CHECK(origin_of(warped, 2, 0).second == doctest::Approx(-y));
    return degrees_of(y, x);
  };
  check_spread(outcomes(augment::rotate(30), coordinates()), angle, -30, 30);
  const auto scale = [](const std::vector<double>& warped) {
    const auto [y, x] = origin_of(warped, 1, 1);
    CHECK(y == doctest::Approx(x));
    return y;
  };
  check_spread(outcomes(augment::zoom(0.25), coordinates()), scale, 0.75, 1.25);
  const auto slant = [](const std::vector<double>& warped) {
    const auto [y, x] = origin_of(warped, 2, 0);
    CHECK(y == doctest::Approx(2));
    return degrees_of(x, y);
  };
  check_spread(outcomes(augment::shear(20), coordinates()), slant, -20, 20);
  const Outcomes moved = outcomes(augment::translate(0.2), coordinates());
  check_spread(moved, [](const auto& warped) { return origin_of(warped, 0, 0).first; }, -1.8, 1.8);
  check_spread(moved, [](const auto& warped) { return origin_of(warped, 0, 0).second; }, -1.8, 1.8);
}

TEST_CASE("brightness adds and contrast scales, both within the range") {
  const Outcomes lit = outcomes(augment::brightness(0.2), Tensor({1, 3}, {0, 100, 255}));
  const auto change = [](const std::vector<double>& values) {
    CHECK(values[0] == doctest::Approx(std::max(0.0, values[1] - 100)));
    CHECK(values[2] == doctest::Approx(std::min(255.0, values[1] + 155)));
    return values[1] - 100;
  };
  check_spread(lit, change, -51, 51);
  const auto scale = [](const std::vector<double>& values) {
    CHECK(values[0] + values[2] == doctest::Approx(0.6));
    CHECK(values[1] == doctest::Approx(0.9));
    return (values[2] - values[0]) / 0.2;
  };
  check_spread(outcomes(augment::contrast(0.5, {.high = 1}), Tensor({1, 2, 2}, {0.2, 0.9, 0.4, 0.9})), scale, 0.5, 1.5);
  check_error([] { outcomes(augment::brightness(0.1), Tensor({1, 1}, {-1.5})); }, {"0 to 255", "-1.5"});
}

TEST_CASE("random transforms keep the type and their input, and rest outside training") {
  using namespace augment;
  const Transform in_place = random_function([](const Tensor& x, Random& /*random*/) {
    x.assign(zeros(x.shape()));
    return x;
  });
  for (const Transform& transform : {shift(2), translate(0.1), flip(), rotate(20), zoom(0.1), shear(9), brightness(0.3),
                                     contrast(0.3), cutout(2), in_place}) {
    INFO(transform.rule().name());
    CHECK_FALSE(transform.rule().is_preprocessing());
    for (const DType dtype : {DType::uint8, DType::int32, DType::int64, DType::float32, DType::float64}) {
      const Tensor x = expected_array("noise", dtype);
      Random random(1);
      const Tensor result = transform.rule().apply(x, &random);
      CHECK(result.dtype() == dtype);
      CHECK(result.shape() == x.shape());
      CHECK(same_bits(transform.rule().apply(x, nullptr), expected_array("noise", dtype)));
    }
  }
}

TEST_CASE("bad arguments to transforms name their values") {
  using namespace augment;
  check_error([] { shift(-1); }, {"shift", "-1"});
  check_error([] { shift(1, {.fill_mode = "edge"}); }, {"edge", "nearest"});
  check_error([] { flip("sideways"); }, {"sideways", "horizontal"});
  check_error([] { rotate(std::nan("")); }, {"rotate", "nan"});
  check_error([] { zoom(1.5); }, {"zoom", "1.5"});
  check_error([] { contrast(0.1, {.low = 1, .high = 0}); }, {"1 to 0"});
  check_error([] { median_filter(4); }, {"odd", "4"});
  check_error([] { resize(8, {.interpolation = "cubic"}); }, {"cubic", "bilinear"});
  check_error([] { standardize("batch"); }, {"batch", "channel"});
  check_error([] { outcomes(crop(10), coordinates()); }, {"10x10", "9x9"});
  check_error([] { outcomes(flip(), zeros({784})); }, {"flip", "784"});
}

}  // namespace
}  // namespace oribi::testing
