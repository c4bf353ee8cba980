#include "images/resize.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <vector>

#include "oribi/backend/vectorized.hpp"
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

  /// The first position that it reads, and how many there are from that to the last.
  std::pair<std::int64_t, std::int64_t> span() const {
    const auto [first, last] = std::ranges::minmax(taps_, {}, &Tap::position);
    return {first.position, last.position - first.position + 1};
  }

  std::int64_t size() const { return std::ssize(starts_) - 1; }
  std::span<const Tap> operator[](std::int64_t output) const {
    return {taps_.data() + starts_[output], taps_.data() + starts_[output + 1]};
  }

 private:
  std::vector<Tap> taps_;
  std::vector<std::size_t> starts_{0};
};

/// One axis of a Framing.
struct FramedAxis {
  std::int64_t start;  ///< Of the source.
  std::int64_t from;
  std::int64_t to;
  std::int64_t first_kept;
  std::int64_t kept;
  bool is_mirrored;
};

AxisFilter resizing_filter(const FramedAxis& axis, const Framing& framing, int reduction) {
  // Positions count from the reduced pixel that holds the start.
  const std::int64_t origin = axis.start / reduction;
  const std::int64_t end = ((axis.start + axis.from - 1) / reduction) - origin;
  const double offset = (static_cast<double>(axis.start % reduction) / reduction) - 0.5;
  const double scale = static_cast<double>(axis.from) / static_cast<double>(axis.to * reduction);
  const double reach = framing.antialiases ? std::max(scale, 1.0) : 1.0;
  AxisFilter filter;
  for (std::int64_t i = 0; i < axis.kept; ++i, filter.next()) {
    const std::int64_t output = axis.first_kept + (axis.is_mirrored ? axis.kept - 1 - i : i);
    if (framing.is_nearest) {
      filter.add(origin + (((2 * output) + 1) * axis.from / (2 * axis.to)), 1);
      continue;
    }
    const double centre = ((static_cast<double>(output) + 0.5) * scale) + offset;
    const auto first = static_cast<std::int64_t>(std::max(0.0, std::ceil(centre - reach)));
    const auto last = std::min(end, static_cast<std::int64_t>(centre + reach));
    for (std::int64_t at = first; at <= last; ++at) {
      filter.add(origin + at, 1 - (std::abs(static_cast<double>(at) - centre) / reach));
    }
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

/// Applies a filter along rows of floats, to four channels at a time and with equally many taps for each pixel.
class RowFilter {
 public:
  static constexpr std::int64_t rows = 4;  ///< They share the loading of each tap.

  RowFilter(const AxisFilter& columns, std::int64_t channels) : channels_(channels), pixels_(columns.size()) {
    const auto [left, width] = columns.span();
    for (std::int64_t x = 0; x < pixels_; ++x) taps_a_pixel_ = std::max(taps_a_pixel_, columns[x].size());
    // Spare taps read the zeros behind the row, so that they make no NaN of an infinity.
    taps_.assign(pixels_ * taps_a_pixel_, {.position = width * channels, .weight = 0});
    for (std::int64_t x = 0; x < pixels_; ++x) {
      Tap* next = &taps_[x * taps_a_pixel_];
      for (const Tap tap : columns[x]) *next++ = {(tap.position - left) * channels, tap.weight};
    }
    input_.setZero(((width + 1) * channels) + lanes, rows);
    output_.resize((pixels_ * channels) + lanes, rows);
  }

  /// For the pixels of the filter's span.
  float* input(std::int64_t row) { return &input_(0, row); }
  const float* output(std::int64_t row) const { return &output_(0, row); }

  void run() {
    // The last channels go first, since their lanes run over into the next pixel.
    for (std::int64_t c = (channels_ - 1) / lanes * lanes; c >= 0; c -= lanes) {
      backend::vectorized([from = &input_(c, 0), from_stride = Stride(input_.rows()), to = &output_(c, 0),
                           to_stride = Stride(output_.rows()), first = taps_.data(), count = taps_a_pixel_,
                           pixels = pixels_, channels = channels_] {
        const auto term = [=](Tap tap) -> Lanes { return tap.weight * Lanes::Map(from + tap.position, from_stride); };
        const Tap* taps = first;
        for (std::int64_t x = 0; x < pixels; ++x, taps += count) {
          Lanes total = term(taps[0]) + term(taps[1]);
          for (std::size_t i = 2; i < count; ++i) total += term(taps[i]);
          Lanes::Map(to + (x * channels), to_stride) = total;
        }
      });
    }
  }

 private:
  static constexpr std::int64_t lanes = 4;
  using Lanes = Eigen::Array<float, lanes, rows>;
  using Stride = Eigen::OuterStride<>;

  std::int64_t channels_;
  std::int64_t pixels_;
  std::size_t taps_a_pixel_ = 2;
  std::vector<Tap> taps_;                                     ///< Their positions count values.
  Eigen::Array<float, Eigen::Dynamic, rows> input_, output_;  ///< A column holds a row of the picture.
};

/// The weighted sum of rows of `count` bytes, which lie `stride` apart, two rows at a time.
void blend_bytes(const std::uint8_t* row_0, std::int64_t top, std::int64_t stride, std::span<const Tap> taps,
                 std::int64_t count, float* sums) {
  for (std::size_t i = 0; i < taps.size(); i += 2) {
    const Tap one = taps[i];
    const Tap other = i + 1 < taps.size() ? taps[i + 1] : Tap{one.position, 0};
    backend::vectorized(
        [=, a = row_0 + ((one.position - top) * stride), b = row_0 + ((other.position - top) * stride)] {
          for (std::int64_t at = 0; at < count; ++at) {
            const float first = one.weight * static_cast<float>(a[at]);
            sums[at] = (i == 0 ? first : sums[at] + first) + (other.weight * static_cast<float>(b[at]));
          }
        });
  }
}

/// An average of bytes needs no clamping, and is never negative.
void round_to_bytes(const float* values, std::int64_t count, std::uint8_t* bytes) {
  backend::vectorized([=] {
    std::transform(values, values + count, bytes, [](float value) {
      const float raised = value + 0.5F;
      return static_cast<std::uint8_t>(raised);
    });
  });
}

/// Works a few rows at a time, so that a large photograph never exists as floats.
Tensor filter_patch(const Patch& patch, const AxisFilter& rows, const AxisFilter& columns) {
  const ImageLayout layout = layout_of(patch.pixels, "a filter");
  Tensor result = empty_image_like(patch.pixels, {rows.size(), columns.size()});
  const auto [left, width] = columns.span();
  const std::int64_t first = (left - patch.left) * layout.channels;
  const std::int64_t values = width * layout.channels;
  const std::int64_t outputs = columns.size() * layout.channels;
  RowFilter filter(columns, layout.channels);
  const bool has_bytes = result.dtype() == DType::uint8;
  const std::uint8_t* const from = has_bytes ? patch.pixels.data<const std::uint8_t>() + first : nullptr;
  std::uint8_t* const to = has_bytes ? result.data<std::uint8_t>() : nullptr;
  std::vector<float> row(has_bytes ? 0 : values);
  const auto blend = [&](std::span<const Tap> taps, float* sums) {
    if (has_bytes) return blend_bytes(from, patch.top, layout.row_size(), taps, values, sums);
    std::fill_n(sums, values, 0.0F);
    for (const Tap tap : taps) {
      read_floats(patch.pixels, ((tap.position - patch.top) * layout.row_size()) + first, values, row.data());
      for (std::int64_t i = 0; i < values; ++i) sums[i] += tap.weight * row[i];
    }
  };
  for (std::int64_t top = 0; top < rows.size(); top += RowFilter::rows) {
    const std::int64_t count = std::min(RowFilter::rows, rows.size() - top);
    for (std::int64_t y = 0; y < count; ++y) blend(rows[top + y], filter.input(y));
    filter.run();
    for (std::int64_t y = 0; y < count; ++y) {
      if (has_bytes) {
        round_to_bytes(filter.output(y), outputs, to + ((top + y) * outputs));
      } else {
        write_floats(filter.output(y), (top + y) * outputs, outputs, result);
      }
    }
  }
  return result;
}

/// Without resizing, which keeps every value exactly.
Tensor cut_and_mirrored(const PatchSource& source, const Framing& framing) {
  Box box{framing.source.top + framing.window.top, framing.source.left + framing.window.left, framing.size()};
  const std::optional<Patch> patch = source.read(box);
  if (!patch) return {};
  box.top -= patch->top;
  box.left -= patch->left;
  const Tensor& pixels = patch->pixels;
  if (framing.mirrors_across || framing.mirrors_down) {
    return mirror_box(pixels, box, framing.mirrors_across, framing.mirrors_down);
  }
  const bool is_whole = box.top == 0 && box.left == 0 && box.size == Size2D(pixels.shape()[0], pixels.shape()[1]);
  return is_whole ? pixels : cut_box(pixels, box);
}

}  // namespace

void check_resize(Size2D size, const augment::ResizeOptions& options) {
  check_image_extent("the size to resize to", size);
  check_choice("interpolation", options.interpolation, {"bilinear", "nearest"});
}

int harmless_reduction(const Framing& framing) {
  constexpr std::int64_t least_pixels_for_one = 3;
  if (!framing.antialiases || framing.is_nearest) return 1;
  const Size2D from = framing.source.size;
  const std::int64_t shrinking = std::min(from.height / framing.resized.height, from.width / framing.resized.width);
  return static_cast<int>(
      std::bit_floor<std::uint64_t>(std::clamp<std::int64_t>(shrinking / least_pixels_for_one, 1, 8)));
}

Tensor framed(const PatchSource& source, const Framing& framing) {
  if (!framing.resizes()) return cut_and_mirrored(source, framing);
  const Box& from = framing.source;
  const Box& kept = framing.window;
  const FramedAxis down{from.top + source.overhang.height,
                        from.size.height,
                        framing.resized.height,
                        kept.top,
                        kept.size.height,
                        framing.mirrors_down};
  const FramedAxis across{from.left + source.overhang.width,
                          from.size.width,
                          framing.resized.width,
                          kept.left,
                          kept.size.width,
                          framing.mirrors_across};
  const AxisFilter rows = resizing_filter(down, framing, source.reduction);
  const AxisFilter columns = resizing_filter(across, framing, source.reduction);
  const auto [top, height] = rows.span();
  const auto [left, width] = columns.span();
  const std::optional<Patch> patch = source.read({.top = top, .left = left, .size = {height, width}});
  return patch ? filter_patch(*patch, rows, columns) : Tensor();
}

Tensor framed(const Tensor& image, const Framing& framing) {
  return framed({.read = [&](const Box& /*box*/) { return Patch{image}; }}, framing);
}

Tensor blur_image(const Tensor& image, double sigma) {
  const ImageLayout layout = layout_of(image, "gaussian_filter");
  return filter_patch({image}, gaussian_axis(layout.height, sigma), gaussian_axis(layout.width, sigma));
}

}  // namespace oribi::detail
