// PNG files and contact sheets.
#include <algorithm>
#include <cmath>
#include <limits>

#include "images/codec.hpp"
#include "images/pixels.hpp"
#include "oribi/autograd.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/images.hpp"

namespace oribi {
namespace {

void stretch_to_bytes(std::vector<float>& values) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  const double scale = high > low ? 255 / (high - low) : 0;
  for (float& value : values) value = static_cast<float>((value - low) * scale);
}

/// uint8 (height, width, 1 to 4 channels) on the CPU.
Tensor displayable(const Tensor& image, const char* user) {
  const detail::ImageLayout layout = detail::layout_of(image, user);
  if (layout.channels > 4) detail::fail(user, " needs 1 to 4 channels, but got the shape ", image.shape());
  detail::check_image_extent(detail::text(user, ": the size"), {layout.height, layout.width});
  const NoGrad no_grad;
  std::vector<float> values = detail::floats_of(image.to(Device()));
  if (image.dtype() != DType::uint8) stretch_to_bytes(values);
  return detail::tensor_of(values, {layout.height, layout.width, layout.channels}, DType::uint8);
}

/// Draws on an RGB sheet, without alpha.
void paste_cell(const Tensor& cell, const Tensor& sheet, std::int64_t top, std::int64_t left) {
  const std::int64_t channels = cell.shape()[2];
  const auto* from = cell.data<std::uint8_t>();
  for (std::int64_t y = 0; y < cell.shape()[0]; ++y) {
    auto* to = sheet.data<std::uint8_t>() + (3 * (((top + y) * sheet.shape()[1]) + left));
    for (std::int64_t x = 0; x < cell.shape()[1]; ++x, from += channels) {
      for (int c = 0; c < 3; ++c) *to++ = from[channels >= 3 ? c : 0];
    }
  }
}

}  // namespace

std::string encode_png(const Tensor& image) { return detail::png_bytes(displayable(image, "encode_png")); }

void save_png(const std::string& path, const Tensor& image) {
  detail::write_file(detail::path_of(path), detail::png_bytes(displayable(image, "save_png")));
}

void save_contact_sheet(const std::string& path, const Dataset& data, const ContactSheetOptions& options) {
  detail::check_image_extent("save_contact_sheet: rows x columns", {options.rows, options.columns});
  if (data.size() == 0) detail::fail("save_contact_sheet: the data set is empty");
  const std::int64_t rows = std::min(options.rows, data.size());
  constexpr std::int64_t gap = 2;
  const auto sheet_size = [&](Size2D cell) {
    return Size2D(gap + (rows * (cell.height + gap)), gap + (options.columns * (cell.width + gap)));
  };
  std::vector<Tensor> cells;
  Size2D largest(1);
  for (std::int64_t i = 0; i < rows * options.columns; ++i) {
    const std::int64_t column = i % options.columns;
    const ReadContext context{
        .training = column > 0, .seed = options.seed, .epoch = std::max<std::int64_t>(column - 1, 0)};
    cells.push_back(displayable(data.get(i / options.columns, context).x, "save_contact_sheet"));
    largest = {std::max(largest.height, cells.back().shape()[0]), std::max(largest.width, cells.back().shape()[1])};
    detail::check_image_extent("save_contact_sheet: the sheet", sheet_size(largest));
  }

  const Tensor sheet = empty({sheet_size(largest).height, sheet_size(largest).width, 3}, DType::uint8);
  std::fill_n(sheet.data<std::uint8_t>(), sheet.size(), 255);
  for (std::int64_t i = 0; i < std::ssize(cells); ++i) {
    paste_cell(cells[i], sheet, gap + (i / options.columns * (largest.height + gap)),
               gap + (i % options.columns * (largest.width + gap)));
  }
  save_png(path, sheet);
}

}  // namespace oribi
