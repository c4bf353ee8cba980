#include "images/transparency.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>

namespace oribi::detail {
namespace {

using Rgba = std::array<std::uint8_t, 4>;

bool look_alike(const Rgba& a, const Rgba& b) {
  constexpr int unseen_difference = 16;
  return std::max({std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2])}) <= unseen_difference;
}

/// The shade to lay the picture on, if its strokes have the colour that lies under its transparent part.
std::optional<int> needed_ground(std::span<const Rgba> pixels) {
  const Rgba hidden = *std::ranges::min_element(pixels, {}, [](const Rgba& pixel) { return pixel[3]; });
  if (hidden[3] == 255) return std::nullopt;
  std::int64_t clear = 0;
  std::int64_t ink = 0;
  std::int64_t lost_ink = 0;
  for (const Rgba& pixel : pixels) {
    const int cover = pixel[3] - hidden[3];
    const bool is_alike = look_alike(pixel, hidden);
    if (cover == 0 && !is_alike) return std::nullopt;  // Such as a photograph under a mask.
    clear += cover == 0 ? 1 : 0;
    ink += cover;
    lost_ink += is_alike ? cover : 0;
  }
  // A drawing may have other colours too. A dark screenshot with round corners is none.
  const bool is_drawing = 2 * clear >= std::ssize(pixels) && 2 * lost_ink >= ink;
  if (ink == 0 || (lost_ink < ink && !is_drawing)) return std::nullopt;
  constexpr int palest_on_white = 208;
  return (3 * hidden[0]) + (6 * hidden[1]) + hidden[2] > 10 * palest_on_white ? 0 : 255;
}

}  // namespace

Tensor without_alpha(const Tensor& rgba) {
  const std::span pixels(reinterpret_cast<const Rgba*>(rgba.data<const std::uint8_t>()), rgba.size() / 4);
  const std::optional<int> ground = needed_ground(pixels);
  Tensor rgb = empty({rgba.shape()[0], rgba.shape()[1], 3}, DType::uint8);
  auto* to = rgb.data<std::uint8_t>();
  for (const Rgba& pixel : pixels) {
    for (std::size_t c = 0; c < 3; ++c) {
      *to++ = ground ? ((pixel[c] * pixel[3]) + (*ground * (255 - pixel[3])) + 127) / 255 : pixel[c];
    }
  }
  return rgb;
}

}  // namespace oribi::detail
