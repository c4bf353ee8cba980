#include "oribi/layers/margins.hpp"

#include <algorithm>

#include "fields.hpp"
#include "shared_options.hpp"

namespace oribi {
namespace {

Margin checked_margin(const char* what, Margin margin) {
  constexpr std::int64_t widest = 1 << 30;
  if (std::min(margin.before, margin.after) < 0 || std::max(margin.before, margin.after) > widest) {
    detail::fail(what, " must be from 0 to ", widest, ", not (", margin.before, ", ", margin.after, ")");
  }
  return margin;
}

Margins2D checked_margins(const char* what, Margins2D margins) {
  return {checked_margin(what, margins.rows), checked_margin(what, margins.columns)};
}

Tensor without_margin(const Tensor& x, int axis, Margin margin) {
  const std::int64_t length = x.shape()[axis];
  if (margin.before + margin.after >= length) {
    detail::fail("cropping (", margin.before, ", ", margin.after, ") leaves nothing of axis ", axis, " of shape ",
                 x.shape().erase(0).insert(0, any_size));
  }
  return detail::part_of(x, axis, margin.before, length - margin.before - margin.after);
}

}  // namespace

ZeroPadding1D::ZeroPadding1D(Margin padding, const LayerOptions& options)
    : BuiltinLayer("ZeroPadding1D", options), padding_(checked_margin("ZeroPadding1D: padding", padding)) {}

ZeroPadding1D ZeroPadding1D::from_config(const Config& config) {
  return ZeroPadding1D(detail::read_argument(config, "padding", Margin(1)));
}

Config ZeroPadding1D::config() const { return {{"padding", detail::value_config(padding_)}}; }

Tensor ZeroPadding1D::call(const Tensor& x, bool /*training*/) {
  detail::check_is_sequence(x.shape());
  return pad(x, {{0, 0}, {padding_.before, padding_.after}, {0, 0}});
}

ZeroPadding2D::ZeroPadding2D(Margins2D padding, const LayerOptions& options)
    : BuiltinLayer("ZeroPadding2D", options), padding_(checked_margins("ZeroPadding2D: padding", padding)) {}

ZeroPadding2D ZeroPadding2D::from_config(const Config& config) {
  return ZeroPadding2D(detail::read_argument(config, "padding", Margins2D(1)));
}

Config ZeroPadding2D::config() const { return {{"padding", detail::value_config(padding_)}}; }

Tensor ZeroPadding2D::call(const Tensor& x, bool /*training*/) {
  detail::check_is_image(x.shape());
  const auto& [rows, columns] = padding_;
  return pad(x, {{0, 0}, {rows.before, rows.after}, {columns.before, columns.after}, {0, 0}});
}

Cropping1D::Cropping1D(Margin cropping, const LayerOptions& options)
    : BuiltinLayer("Cropping1D", options), cropping_(checked_margin("Cropping1D: cropping", cropping)) {}

Cropping1D Cropping1D::from_config(const Config& config) {
  return Cropping1D(detail::read_argument(config, "cropping", Margin(1)));
}

Config Cropping1D::config() const { return {{"cropping", detail::value_config(cropping_)}}; }

Tensor Cropping1D::call(const Tensor& x, bool /*training*/) {
  detail::check_is_sequence(x.shape());
  return without_margin(x, 1, cropping_);
}

Cropping2D::Cropping2D(Margins2D cropping, const LayerOptions& options)
    : BuiltinLayer("Cropping2D", options), cropping_(checked_margins("Cropping2D: cropping", cropping)) {}

Cropping2D Cropping2D::from_config(const Config& config) {
  return Cropping2D(detail::read_argument(config, "cropping", Margins2D(0)));
}

Config Cropping2D::config() const { return {{"cropping", detail::value_config(cropping_)}}; }

Tensor Cropping2D::call(const Tensor& x, bool /*training*/) {
  detail::check_is_image(x.shape());
  return without_margin(without_margin(x, 1, cropping_.rows), 2, cropping_.columns);
}

}  // namespace oribi
