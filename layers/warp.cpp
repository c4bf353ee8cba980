#include "warp.hpp"

#include <limits>
#include <vector>

#include "shared_steps.hpp"

namespace oribi::detail {
namespace {

/// A neighbour along one axis: its int32 index, and its weight, which is 0 outside the image and undefined for all 1.
struct WarpTap {
  Tensor index;
  Tensor weight;
};

/// TensorFlow's rules, including its wrap, which counts laps by length - 1.
Tensor place_inside(const Tensor& place, double length, const std::string& fill_mode) {
  if (fill_mode == "constant") return place;
  Tensor moved = place;
  if (length > 1 && fill_mode == "reflect") {
    const Tensor in_period = place - floor(place / (2 * length)) * (2 * length);
    moved = minimum(in_period, (2 * length - 1) - in_period);
  } else if (length > 1 && fill_mode == "wrap") {
    const Tensor laps_before = less(place, 0) * (floor(place / (1 - length)) + 1);
    const Tensor laps_after = greater(place, length - 1) * floor(place / (length - 1));
    moved = place + (laps_before - laps_after) * length;
  }
  return clip(moved, 0, length - 1);
}

Tensor product_of_weights(const Tensor& a, const Tensor& b) {
  if (!a.defined()) return b;
  return b.defined() ? a * b : a;
}

std::vector<WarpTap> warp_taps(const Tensor& places, std::int64_t cells, const std::string& interpolation,
                               const std::string& fill_mode) {
  const auto length = static_cast<double>(cells);
  const Tensor place = place_inside(places, length, fill_mode);
  const auto tap = [&](const Tensor& cell, const Tensor& weight) {
    const Tensor nearest_cell = clip(cell, 0, length - 1);
    return WarpTap{cast(nearest_cell, DType::int32),
                   fill_mode == "constant" ? product_of_weights(weight, equal(cell, nearest_cell)) : weight};
  };
  if (interpolation == "nearest") return {tap(sign(place) * floor(abs(place) + 0.5), {})};
  const Tensor before = floor(place);
  const Tensor beyond = place - before;
  return {tap(before, 1 - beyond), tap(before + 1, beyond)};
}

}  // namespace

Tensor warp(const Tensor& images, const Tensor& rows, const Tensor& columns, const std::string& interpolation,
            const std::string& fill_mode, double fill_value) {
  const Shape& shape = images.shape();
  const std::int64_t count = shape.erase(3).size();
  if (count > std::numeric_limits<std::int32_t>::max()) fail("a batch of shape ", shape, " has 2^31 pixels or more");
  const bool has_fill = fill_mode == "constant" && fill_value != 0;
  const Tensor pixels = reshape(has_fill ? images - fill_value : images, {count, shape[3]});
  std::vector<std::int32_t> starts(shape[0]);
  for (std::int64_t i = 0; i < shape[0]; ++i) starts[i] = static_cast<std::int32_t>(i * shape[1]);
  const Tensor first_rows({shape[0], 1, 1, 1}, starts);

  const std::vector<WarpTap> column_taps = warp_taps(columns, shape[2], interpolation, fill_mode);
  Tensor total;
  for (const WarpTap& row : warp_taps(rows, shape[1], interpolation, fill_mode)) {
    const Tensor row_start = (first_rows + row.index) * static_cast<double>(shape[2]);
    for (const WarpTap& column : column_taps) {
      const Tensor neighbours = take(pixels, squeeze(row_start + column.index, 3));
      const Tensor term = product_of_weights(neighbours, product_of_weights(row.weight, column.weight));
      total = total.defined() ? total + term : term;
    }
  }
  return has_fill ? total + fill_value : total;
}

}  // namespace oribi::detail
