#include "oribi/backend/path.hpp"

#include <doctest/doctest.h>

#include <numeric>
#include <utility>

#include "oribi/random.hpp"

namespace oribi::backend {
namespace {

using Places = std::vector<std::int64_t>;

Places places_of(std::int64_t start, const std::vector<Path::Axis>& axes) {
  Places places{start};
  for (const auto& [length, stride] : axes) {
    const Places inner = std::exchange(places, {});
    for (std::int64_t entry = 0; entry < length; ++entry) {
      for (const std::int64_t place : inner) places.push_back(place + (entry * stride));
    }
  }
  return places;
}

Places places_of(const Path& path) { return places_of(path.start, path.axes); }

std::vector<Path::Axis> random_axes(Random& random) {
  std::vector<Path::Axis> axes(random.integer(0, 5));
  std::int64_t dense = 1;
  for (auto& [length, stride] : axes) {
    length = random.integer(1, 7);
    const std::int64_t kind = random.integer(0, 5);
    stride = kind < 4 ? dense : random.integer(-9, 10);
    if (kind < 2) stride = 0;
    dense = (stride == 0 ? dense : stride * length);
  }
  return axes;
}

/// Those of the first position of each row, if all other positions have the same.
std::optional<Places> places_of_rows(const Places& places, std::int64_t length, std::int64_t inner) {
  Places rows;
  for (std::int64_t i = 0; i < std::ssize(places); ++i) {
    const std::int64_t position = i / inner % length;
    if (places[i] != places[i - (position * inner)]) return std::nullopt;
    if (position == 0) rows.push_back(places[i]);
  }
  return rows;
}

}  // namespace

TEST_CASE("paths follow broadcasts, transposes and slices") {
  const BufferView matrix{.rank = 2, .dims = {2, 3}};
  CHECK(places_of(Path::broadcast(matrix, {.rank = 1, .dims = {3}})) == Places{0, 1, 2, 0, 1, 2});
  CHECK(places_of(Path::broadcast(matrix, {.rank = 2, .dims = {2, 1}})) == Places{0, 0, 0, 1, 1, 1});
  CHECK(Path::broadcast(matrix, matrix).is_identity());
  CHECK(places_of(Path::transposed(matrix, {{1, 0}})) == Places{0, 3, 1, 4, 2, 5});
  CHECK(Path::transposed({.rank = 3, .dims = {2, 1, 3}}, {{1, 0, 2}}).is_identity());
  CHECK(places_of(Path::inside({.rank = 2, .dims = {2, 2}}, matrix, {.start = {1, 0}, .step = {-1, 2}})) ==
        Places{3, 5, 0, 2});
}

TEST_CASE("joining axes, and leaving one out, moves no element") {
  Random random(1);
  int shortened = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    const std::vector<Path::Axis> axes = random_axes(random);
    const Path path(trial, axes);
    const Places places = places_of(trial, axes);
    REQUIRE(places_of(path) == places);
    const std::int64_t inner = std::gcd(std::ssize(places), random.integer(1, 13));
    const std::int64_t length = std::gcd(std::ssize(places) / inner, random.integer(1, 13));
    const std::optional<Path> of_rows = path.without(length, inner);
    if (!of_rows) continue;
    CHECK(places_of_rows(places, length, inner) == places_of(*of_rows));
    shortened += length > 1 ? 1 : 0;
  }
  CHECK(shortened > 100);
}

}  // namespace oribi::backend
