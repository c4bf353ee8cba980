// What the random layers draw. every_layer.cpp compares their arithmetic with Keras's.
#include <cmath>
#include <map>
#include <numbers>

#include "oribi/oribi.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

constexpr std::int64_t draws = 2000;

Tensor copies_of(const Tensor& sample) { return broadcast_to(sample, sample.shape().insert(0, draws)); }

/// Five standard errors.
void check_share(const Tensor& hits, double expected) {
  CHECK(std::abs(mean(hits).item() - expected) <= 5 * std::sqrt(expected * (1 - expected) / hits.size()));
}

void check_uniform(const Tensor& values, double low, double high) {
  const Tensor unit = (values - low) / (high - low);
  CHECK(std::abs(min(unit).item()) < 0.01);
  CHECK(std::abs(max(unit).item() - 1) < 0.01);
  for (const double quantile : {0.25, 0.5, 0.75}) check_share(less(unit, quantile), quantile);
}

/// The place that pixel (row, column) of each 9x11 image is read from, counted from the middle: (draws, 2).
Tensor places_read(const AnyLayer& layer, std::int64_t row, std::int64_t column) {
  const Tensor rows = broadcast_to(reshape(arange(9, DType::float32) - 4, {9, 1}), {9, 11});
  const Tensor columns = broadcast_to(arange(11, DType::float32) - 5, {9, 11});
  const Tensor warped = layer(copies_of(stack({rows, columns}, 2)), true);
  return transpose(reshape(slice(slice(warped, 1, row, row + 1), 2, column, column + 1), {draws, 2}));
}

void check_independent(const Tensor& a, const Tensor& b) {
  check_share(equal(less(a, mean(a)), less(b, mean(b))), 0.5);
}

TEST_CASE("dropout shares its mask along the axes that it is told to") {
  const auto check_mask = [](const AnyLayer& layer, const Shape& sample, const Axes& shared) {
    const Tensor y = layer(copies_of(full(sample, 3)), true);
    const Tensor mask = max(y, shared);
    CHECK(same_bits(mask, min(y, shared)));
    check_share(equal(mask, 0), 0.25);
    check_values(max(abs(mask * (mask - 4))), {0});
    const Tensor by_entry = transpose(reshape(mask, {draws, -1}));
    check_share(equal(by_entry[0], by_entry[1]), 0.25 * 0.25 + 0.75 * 0.75);
  };
  check_mask(SpatialDropout1D(0.25), {3, 2}, 1);
  check_mask(SpatialDropout2D(0.25), {3, 2, 4}, {1, 2});
  check_mask(Dropout(0.25, {.noise_shape = {any_size, 3, 1}}), {3, 2}, 2);
}

TEST_CASE("Gaussian noise is normal") {
  const Tensor noise = (GaussianNoise(0.5)(full({draws, 10}, 3), true) - 3) / 0.5;
  for (const double bound : {-2.0, -1.0, 0.0, 0.5, 2.5}) {
    check_share(less(noise, bound), std::erfc(-bound / std::numbers::sqrt2) / 2);
  }
  check_independent(transpose(noise)[0], transpose(noise)[1]);
}

TEST_CASE("each flip happens to half of the images, whatever the other does") {
  const Tensor images = copies_of(Tensor({2, 2, 1}, {0, 1, 2, 3}));
  const std::map<std::string, std::vector<double>> shares{{"horizontal", {0.5, 0.5, 0, 0}},
                                                          {"vertical", {0.5, 0, 0.5, 0}},
                                                          {"horizontal_and_vertical", {0.25, 0.25, 0.25, 0.25}}};
  const Tensor outcomes({4, 4}, {0, 1, 2, 3, 1, 0, 3, 2, 2, 3, 0, 1, 3, 2, 1, 0});
  for (const auto& [mode, expected] : shares) {
    const Tensor flipped = reshape(RandomFlip(mode)(images, true), {draws, 4});
    for (int i = 0; i < 4; ++i) check_share(min(equal(flipped, outcomes[i]), 1), expected[i]);
  }
}

TEST_CASE("warps draw evenly between their bounds, for each image and axis") {
  const Tensor shifted = places_read(RandomTranslation(0.2, {-0.1, 0.3}), 4, 5);
  check_uniform(-shifted[0] / 9, -0.2, 0.2);
  check_uniform(-shifted[1] / 11, -0.1, 0.3);
  check_independent(shifted[0], shifted[1]);

  const Tensor zoomed = places_read(RandomZoom(0.3, {0.1, 0.5}), 5, 6);
  check_uniform(zoomed[0], 0.7, 1.3);
  check_uniform(zoomed[1], 1.1, 1.5);
  check_independent(zoomed[0], zoomed[1]);
  const Tensor in_proportion = places_read(RandomZoom({-0.4, 0.1}), 5, 6);
  check_uniform(in_proportion[0], 0.6, 1.1);
  check_close(in_proportion[1], in_proportion[0]);

  const Tensor turned = places_read(RandomRotation(0.1), 4, 6);
  check_close(sum(square(turned), 0), ones({draws}));
  std::vector<double> turns = turned[0].values();
  for (double& turn : turns) turn = std::asin(turn) / (2 * std::numbers::pi);
  check_uniform(Tensor({draws}, turns), -0.1, 0.1);
}

TEST_CASE("contrast goes both ways from a single factor") {
  const Tensor images = copies_of(Tensor({1, 2, 1}, {90, 110}));
  check_uniform((max(RandomContrast(0.2)(images, true), {1, 2, 3}) - 100) / 10, 0.8, 1.2);
  check_uniform((max(RandomContrast({0.1, 0.5})(images, true), {1, 2, 3}) - 100) / 10, 0.9, 1.5);
}

TEST_CASE("a warp of an image one pixel high stays finite in every fill mode") {
  for (const char* mode : {"reflect", "wrap", "nearest"}) {
    check_close(RandomRotation(0.5, {.fill_mode = mode})(ones({3, 1, 4, 2}), true), ones({3, 1, 4, 2}));
  }
}

}  // namespace
}  // namespace oribi::testing
