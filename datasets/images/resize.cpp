#include "images/resize.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "images/geometry.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

struct Tap {
  std::int64_t position;
  float weight;
};

/// For each output position along an axis, the inputs that it averages.
class AxisFilter {
 public:
  void add(std::int64_t position, double weight) {
    if (weight > 0) taps_.push_back({.position = position, .weight = static_cast<float>(weight)});
  }

  /// Ends an output position, scaling its weights to sum to 1.
  void next() {
    const std::span<Tap> added = std::span(taps_).subspan(starts_.back());
    double total = 0;
    for (const Tap& tap : added) total += tap.weight;
    for (Tap& tap : added) tap.weight = static_cast<float>(tap.weight / total);
    starts_.push_back(taps_.size());
  }

  std::int64_t size() const { return std::ssize(starts_) - 1; }
  std::span<const Tap> operator[](std::int64_t output) const {
    return {taps_.data() + starts_[output], taps_.data() + starts_[output + 1]};
  }

 private:
  std::vector<Tap> taps_;
  std::vector<std::size_t> starts_{0};
};

AxisFilter resizing_filter(std::int64_t from, std::int64_t to, const augment::ResizeOptions& options) {
  const double scale = static_cast<double>(from) / static_cast<double>(to);
  const double reach = options.antialias ? std::max(scale, 1.0) : 1.0;
  const bool nearest = options.interpolation == "nearest";
  AxisFilter filter;
  for (std::int64_t output = 0; output < to; ++output, filter.next()) {
    if (nearest) {
      filter.add(((2 * output) + 1) * from / (2 * to), 1);
      continue;
    }
    const double centre = ((static_cast<double>(output) + 0.5) * scale) - 0.5;
    const auto first = static_cast<std::int64_t>(std::max(0.0, std::ceil(centre - reach)));
    const auto last = std::min(from - 1, static_cast<std::int64_t>(centre + reach));
    for (std::int64_t at = first; at <= last; ++at)
      filter.add(at, 1 - (std::abs(static_cast<double>(at) - centre) / reach));
  }
  return filter;
}

AxisFilter gaussian_axis(std::int64_t length, double sigma) {
  const std::int64_t radius = std::llround(4 * sigma);
  std::vector<double> kernel;
  for (std::int64_t offset = -radius; offset <= radius; ++offset) {
    kernel.push_back(std::exp(-0.5 * std::pow(static_cast<double>(offset) / sigma, 2)));
  }
  AxisFilter filter;
  for (std::int64_t output = 0; output < length; ++output, filter.next()) {
    for (std::int64_t i = 0; i < std::ssize(kernel); ++i) {
      filter.add(filled_position(output + i - radius, length, FillMode::reflect), kernel[i]);
    }
  }
  return filter;
}

/// Works a row at a time, so that a large photograph never exists as floats.
Tensor filter_image(const Tensor& image, const ImageLayout& layout, const AxisFilter& rows, const AxisFilter& columns) {
  Tensor result = empty_image_like(image, {rows.size(), columns.size()});
  std::vector<float> input(layout.row_size());
  std::vector<float> blended(layout.row_size());
  std::vector<float> output(columns.size() * layout.channels);
  for (std::int64_t y = 0; y < rows.size(); ++y) {
    std::ranges::fill(blended, 0.0F);
    for (const Tap tap : rows[y]) {
      read_floats(image, tap.position * layout.row_size(), layout.row_size(), input.data());
      for (std::size_t i = 0; i < input.size(); ++i) blended[i] += tap.weight * input[i];
    }
    for (std::int64_t x = 0; x < columns.size(); ++x) {
      for (std::int64_t c = 0; c < layout.channels; ++c) {
        float total = 0;
        for (const Tap tap : columns[x]) total += tap.weight * blended[(tap.position * layout.channels) + c];
        output[(x * layout.channels) + c] = total;
      }
    }
    write_floats(output.data(), y * std::ssize(output), std::ssize(output), result);
  }
  return result;
}

Tensor cropped_to_aspect(const Tensor& image, Size2D aspect) {
  const ImageLayout layout = layout_of(image, "resize");
  const Size2D size(std::clamp<std::int64_t>(layout.width * aspect.height / aspect.width, 1, layout.height),
                    std::clamp<std::int64_t>(layout.height * aspect.width / aspect.height, 1, layout.width));
  return cut_box(image,
                 {.top = (layout.height - size.height) / 2, .left = (layout.width - size.width) / 2, .size = size});
}

}  // namespace

void check_resize(Size2D size, const augment::ResizeOptions& options) {
  check_image_extent("the size to resize to", size);
  check_choice("interpolation", options.interpolation, {"bilinear", "nearest"});
}

Tensor resize_image(const Tensor& image, Size2D size, const augment::ResizeOptions& options) {
  Tensor source = options.crop_to_aspect_ratio ? cropped_to_aspect(image, size) : image;
  const ImageLayout layout = layout_of(source, "resize");
  if (Size2D(layout.height, layout.width) == size) return source;
  return filter_image(source, layout, resizing_filter(layout.height, size.height, options),
                      resizing_filter(layout.width, size.width, options));
}

Tensor blur_image(const Tensor& image, double sigma) {
  const ImageLayout layout = layout_of(image, "gaussian_filter");
  return filter_image(image, layout, gaussian_axis(layout.height, sigma), gaussian_axis(layout.width, sigma));
}

}  // namespace oribi::detail
