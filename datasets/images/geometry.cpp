#include "images/geometry.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace oribi::detail {
namespace {

/// An image as bytes, for moves that need not know its type.
struct PixelGrid {
  PixelGrid(const Tensor& image, const ImageLayout& layout)
      : memory(static_cast<char*>(image.raw_data())),
        pixel_bytes(layout.channels * size_of(image.dtype())),
        row_bytes(image.shape()[1] * pixel_bytes) {}

  char* at(std::int64_t y, std::int64_t x) const { return memory + (y * row_bytes) + (x * pixel_bytes); }

  char* memory;
  std::int64_t pixel_bytes;
  std::int64_t row_bytes;
};

Tensor constant_pixel(const Tensor& image, const ImageLayout& layout, float value) {
  return tensor_of(std::vector<float>(layout.channels, value), {layout.channels}, image.dtype());
}

void mirror_row(char* to, const char* from, std::int64_t width, std::int64_t pixel_bytes) {
  std::int64_t x = 0;
  const auto copy = [&] { copy_pixel(to + (x * pixel_bytes), from + ((width - 1 - x) * pixel_bytes), pixel_bytes); };
  if (pixel_bytes == 3 && width > 0) {
    // Four bytes move faster than three, and the next pixel overwrites the spare one. At either end it would overrun.
    copy();
#pragma GCC unroll 4
    for (x = 1; x < width - 1; ++x) std::memcpy(to + (3 * x), from + (3 * (width - 1 - x)), 4);
  }
  for (; x < width; ++x) copy();
}

/// The two neighbours of a position along one axis, and their weights.
struct Neighbours {
  Neighbours(double position, std::int64_t length, FillMode mode) {
    const double below = std::floor(position);
    const auto first = static_cast<std::int64_t>(below);
    const auto share = static_cast<float>(position - below);
    at = {filled_position(first, length, mode), filled_position(first + 1, length, mode)};
    weight = {1 - share, share};
  }

  std::array<std::int64_t, 2> at{};
  std::array<float, 2> weight{};
};

}  // namespace

Tensor cut_box(const Tensor& image, const Box& box, const Fill& fill) {
  const ImageLayout layout = layout_of(image, "cutting");
  Tensor result = empty_image_like(image, box.size);
  const PixelGrid from(image, layout);
  const PixelGrid to(result, layout);
  const Tensor constant = fill.mode == FillMode::constant ? constant_pixel(image, layout, fill.value) : image;
  const auto* const constant_bytes = static_cast<const char*>(constant.raw_data());
  // These output columns lie inside the image.
  const std::int64_t begin = std::clamp<std::int64_t>(-box.left, 0, box.size.width);
  const std::int64_t end = std::clamp(layout.width - box.left, begin, box.size.width);

  const auto fill_column = [&](std::int64_t x) {
    const std::int64_t column = filled_position(box.left + x, layout.width, fill.mode);
    for (std::int64_t y = 0; y < box.size.height; ++y) {
      const std::int64_t row = filled_position(box.top + y, layout.height, fill.mode);
      copy_pixel(to.at(y, x), row < 0 || column < 0 ? constant_bytes : from.at(row, column), to.pixel_bytes);
    }
  };
  for (std::int64_t x = 0; x < begin; ++x) fill_column(x);
  for (std::int64_t x = end; x < box.size.width; ++x) fill_column(x);
  for (std::int64_t y = 0; y < box.size.height && begin < end; ++y) {
    if (const std::int64_t row = filled_position(box.top + y, layout.height, fill.mode); row >= 0) {
      std::memcpy(to.at(y, begin), from.at(row, box.left + begin), (end - begin) * to.pixel_bytes);
    } else {
      for (std::int64_t x = begin; x < end; ++x) copy_pixel(to.at(y, x), constant_bytes, to.pixel_bytes);
    }
  }
  return result;
}

Tensor fill_box(const Tensor& image, const Box& box, float value) {
  const ImageLayout layout = layout_of(image, "filling");
  Tensor result = copy_of_values(image);
  const PixelGrid grid(result, layout);
  const Tensor constant = constant_pixel(image, layout, value);
  const auto* const constant_bytes = static_cast<const char*>(constant.raw_data());
  const std::int64_t bottom = std::min(layout.height, box.top + box.size.height);
  const std::int64_t right = std::min(layout.width, box.left + box.size.width);
  for (std::int64_t y = std::max<std::int64_t>(box.top, 0); y < bottom; ++y) {
    for (std::int64_t x = std::max<std::int64_t>(box.left, 0); x < right; ++x) {
      copy_pixel(grid.at(y, x), constant_bytes, grid.pixel_bytes);
    }
  }
  return result;
}

Tensor mirror_box(const Tensor& image, const Box& box, bool horizontally, bool vertically) {
  const ImageLayout layout = layout_of(image, "flip");
  Tensor result = empty_image_like(image, box.size);
  const PixelGrid from(image, layout);
  const PixelGrid to(result, layout);
  const auto [height, width] = box.size;
  for (std::int64_t y = 0; y < height; ++y) {
    const std::int64_t row = box.top + (vertically ? height - 1 - y : y);
    if (horizontally) {
      mirror_row(to.at(y, 0), from.at(row, box.left), width, to.pixel_bytes);
    } else {
      std::memcpy(to.at(y, 0), from.at(row, box.left), to.row_bytes);
    }
  }
  return result;
}

Tensor warp_image(const Tensor& image, const Warp& warp, const Fill& fill, bool nearest) {
  const ImageLayout layout = layout_of(image, "warping");
  const std::vector<float> input = floats_of(image);
  const std::vector<float> constant(layout.channels, fill.value);
  const auto pixel = [&](std::int64_t y, std::int64_t x) {
    return y < 0 || x < 0 ? constant.data() : &input[(y * layout.row_size()) + (x * layout.channels)];
  };
  const auto place = [nearest](double position) { return nearest ? std::round(position) : position; };
  const double middle_y = static_cast<double>(layout.height - 1) / 2;
  const double middle_x = static_cast<double>(layout.width - 1) / 2;

  std::vector<float> output(input.size());
  float* to = output.data();
  for (std::int64_t row = 0; row < layout.height; ++row) {
    for (std::int64_t column = 0; column < layout.width; ++column, to += layout.channels) {
      const double y = static_cast<double>(row) - middle_y;
      const double x = static_cast<double>(column) - middle_x;
      const Neighbours rows(place((warp.yy * y) + (warp.yx * x) + warp.down + middle_y), layout.height, fill.mode);
      const Neighbours columns(place((warp.xy * y) + (warp.xx * x) + warp.across + middle_x), layout.width, fill.mode);
      for (std::size_t corner = 0; corner < 4; ++corner) {
        const float* from = pixel(rows.at[corner / 2], columns.at[corner % 2]);
        const float weight = rows.weight[corner / 2] * columns.weight[corner % 2];
        for (std::int64_t c = 0; c < layout.channels; ++c) to[c] += weight * from[c];
      }
    }
  }
  return tensor_of(output, image.shape(), image.dtype());
}

}  // namespace oribi::detail
