// Transforms that change pixels' values: brightness, contrast, equalization and denoising.
#include <algorithm>
#include <array>
#include <cmath>

#include "images/geometry.hpp"
#include "images/resize.hpp"
#include "oribi/augmentation.hpp"
#include "oribi/detail/text.hpp"
#include "transforms/rule.hpp"

namespace oribi::augment {
namespace {

void check_value_range(const char* name, const ValueRange& range) {
  if (!std::isfinite(range.high - range.low) || range.low >= range.high) {
    detail::fail(name, ": the range must be finite and rise, but is ", range.low, " to ", range.high);
  }
}

/// Clipping values that lie on another scale, such as standardized ones, would ruin them without a sign.
std::vector<float> floats_within(const char* name, const Tensor& x, const ValueRange& range) {
  const double slack = 1e-3 * (range.high - range.low);
  std::vector<float> values = detail::floats_of(x);
  for (const float value : values) {
    if (std::isnan(value) || value < range.low - slack || value > range.high + slack) {
      detail::fail(name, " needs values from ", range.low, " to ", range.high, ", but got ", value);
    }
  }
  return values;
}

Tensor clipped_like(const Tensor& x, std::vector<float> values, const ValueRange& range) {
  for (float& value : values) value = std::clamp(value, static_cast<float>(range.low), static_cast<float>(range.high));
  return detail::tensor_of(values, x.shape(), x.dtype());
}

void scale_contrast(std::vector<float>& values, std::size_t channel, std::size_t channels, double scale) {
  double total = 0;
  for (std::size_t i = channel; i < values.size(); i += channels) total += values[i];
  const double mean = total * static_cast<double>(channels) / static_cast<double>(values.size());
  for (std::size_t i = channel; i < values.size(); i += channels) {
    values[i] = static_cast<float>(((values[i] - mean) * scale) + mean);
  }
}

void equalize_channel(std::vector<float>& values, std::size_t channel, std::size_t channels) {
  const auto level_at = [&](std::size_t i) { return static_cast<std::size_t>(std::lround(values[i])); };
  std::array<std::size_t, 256> counts{};
  std::size_t brightest = 0;
  for (std::size_t i = channel; i < values.size(); i += channels) {
    ++counts[level_at(i)];
    brightest = std::max(brightest, level_at(i));
  }
  const std::size_t pixels_a_level = ((values.size() / channels) - counts[brightest]) / 255;
  if (pixels_a_level == 0) return;
  std::array<float, 256> new_levels{};
  std::size_t darker = pixels_a_level / 2;
  for (std::size_t level = 0; level < counts.size(); darker += counts[level++]) {
    new_levels[level] = static_cast<float>(std::min<std::size_t>(darker / pixels_a_level, 255));
  }
  for (std::size_t i = channel; i < values.size(); i += channels) values[i] = new_levels[level_at(i)];
}

/// The median of each column of an odd number of rows. A selection sort of whole rows has no branches, and vectorizes.
const std::vector<float>& column_medians(std::vector<std::vector<float>>& rows) {
  const std::size_t middle = rows.size() / 2;
  for (std::size_t first = 0; first <= middle; ++first) {
    std::vector<float>& lower = rows[first];
    for (std::size_t other = first + 1; other < rows.size(); ++other) {
      std::vector<float>& higher = rows[other];
      for (std::size_t i = 0; i < lower.size(); ++i) {
        const float a = lower[i];
        const float b = higher[i];
        lower[i] = std::min(a, b);
        higher[i] = std::max(a, b);
      }
    }
  }
  return rows[middle];
}

Tensor median_filtered(const Tensor& x, std::int64_t size) {
  const detail::ImageLayout layout = detail::layout_of(x, "median_filter");
  const detail::Box border{
      .top = -size / 2, .left = -size / 2, .size = {layout.height + size - 1, layout.width + size - 1}};
  const Tensor padded = detail::cut_box(x, border, {.mode = detail::FillMode::reflect});
  Tensor result = empty(x.shape(), x.dtype());
  std::vector<std::vector<float>> neighbours(size * size, std::vector<float>(layout.row_size()));
  for (std::int64_t y = 0; y < layout.height; ++y) {
    for (std::int64_t i = 0; i < size * size; ++i) {
      const std::int64_t pixel = ((y + (i / size)) * border.size.width) + (i % size);
      detail::read_floats(padded, pixel * layout.channels, layout.row_size(), neighbours[i].data());
    }
    detail::write_floats(column_medians(neighbours).data(), y * layout.row_size(), layout.row_size(), result);
  }
  return result;
}

}  // namespace

Transform brightness(double factor, const ValueRange& range) {
  detail::check_between("brightness: the factor", factor, 0, 1);
  check_value_range("brightness", range);
  return detail::random_transform(
      "brightness", detail::Effect::tones, [factor, range](const Tensor& x, Random& random) {
        const auto change = static_cast<float>(random.uniform(-1, 1) * factor * (range.high - range.low));
        std::vector<float> values = floats_within("brightness", x, range);
        for (float& value : values) value += change;
        return clipped_like(x, std::move(values), range);
      });
}

Transform contrast(double factor, const ValueRange& range) {
  detail::check_between("contrast: the factor", factor, 0, 1);
  check_value_range("contrast", range);
  return detail::random_transform("contrast", detail::Effect::tones, [factor, range](const Tensor& x, Random& random) {
    const std::size_t channels = detail::layout_of(x, "contrast").channels;
    const double scale = 1 + (random.uniform(-1, 1) * factor);
    std::vector<float> values = floats_within("contrast", x, range);
    for (std::size_t c = 0; c < channels; ++c) scale_contrast(values, c, channels, scale);
    return clipped_like(x, std::move(values), range);
  });
}

Transform equalize() {
  return detail::fixed_transform("equalize", detail::Effect::tones, Config::object(), [](const Tensor& x) {
    const std::size_t channels = detail::layout_of(x, "equalize").channels;
    std::vector<float> values = floats_within("equalize", x, {});
    for (std::size_t c = 0; c < channels; ++c) equalize_channel(values, c, channels);
    return detail::tensor_of(values, x.shape(), x.dtype());
  });
}

Transform median_filter(std::int64_t size) {
  if (size < 1 || size > 15 || size % 2 == 0)
    detail::fail("median_filter: the size must be odd and from 1 to 15, but is ", size);
  return detail::fixed_transform("median_filter", detail::Effect::tones, {{"size", size}},
                                 [size](const Tensor& x) { return median_filtered(x, size); });
}

Transform gaussian_filter(double sigma) {
  detail::check_between("gaussian_filter: sigma", sigma, 0.01, 100);
  return detail::fixed_transform("gaussian_filter", detail::Effect::tones, {{"sigma", sigma}},
                                 [sigma](const Tensor& x) { return detail::blur_image(x, sigma); });
}

}  // namespace oribi::augment
