#include "oribi/layers/pooling.hpp"

#include "fields.hpp"
#include "shared_options.hpp"

namespace oribi {
namespace {

template <class Options>
detail::Fields pooling_fields(Options& o) {
  return {{"strides", o.strides}, {"padding", o.padding}};
}

}  // namespace

namespace detail {

Pooling::Pooling(const char* type, Function pool, std::int64_t pool_size, const Pooling1DOptions& options)
    : BuiltinLayer(type, options),
      pool_(pool),
      is_1d_(true),
      pool_size_(1, checked_length(text(type, ": pool_size"), pool_size)),
      options_{Size2D(1, checked_length(text(type, ": strides"), options.strides.value_or(pool_size))),
               options.padding} {
  check_choice("padding", options.padding, {"valid", "same"});
}

Pooling::Pooling(const char* type, Function pool, Size2D pool_size, const Pooling2DOptions& options)
    : BuiltinLayer(type, options),
      pool_(pool),
      is_1d_(false),
      pool_size_(checked_size(text(type, ": pool_size"), pool_size)),
      options_{checked_size(text(type, ": strides"), options.strides.value_or(pool_size)), options.padding} {
  check_choice("padding", options.padding, {"valid", "same"});
}

Config Pooling::config() const {
  const auto written = [&](Size2D size) { return is_1d_ ? list_of_one(size.width) : Config(size); };
  return {{"pool_size", written(pool_size_)}, {"strides", written(*options_.strides)}, {"padding", options_.padding}};
}

Tensor Pooling::call(const Tensor& x, bool /*training*/) {
  if (!is_1d_) return pool_(x, pool_size_, options_);
  check_is_sequence(x.shape());
  return squeeze(pool_(expand_dims(x, 1), pool_size_, options_), 1);
}

GlobalPooling::GlobalPooling(const char* type, Function reduce, int spatial_axes, const GlobalPoolingOptions& options)
    : BuiltinLayer(type, options), reduce_(reduce), spatial_axes_(spatial_axes), keepdims_(options.keepdims) {}

Config GlobalPooling::config() const { return {{"keepdims", keepdims_}}; }

Tensor GlobalPooling::call(const Tensor& x, bool /*training*/) {
  check_spatial_axes(x.shape(), spatial_axes_);
  return reduce_(x, spatial_axes_ == 1 ? Axes(1) : Axes{1, 2}, keepdims_);
}

}  // namespace detail

MaxPooling1D::MaxPooling1D(std::int64_t pool_size, const Pooling1DOptions& options)
    : Pooling("MaxPooling1D", max_pool, pool_size, options) {}

MaxPooling1D MaxPooling1D::from_config(const Config& config) {
  return MaxPooling1D(detail::read_argument<std::int64_t>(config, "pool_size", 2),
                      detail::read_options(config, pooling_fields<Pooling1DOptions>));
}

MaxPooling2D::MaxPooling2D(Size2D pool_size, const Pooling2DOptions& options)
    : Pooling("MaxPooling2D", max_pool, pool_size, options) {}

MaxPooling2D MaxPooling2D::from_config(const Config& config) {
  return MaxPooling2D(detail::read_argument<Size2D>(config, "pool_size", 2),
                      detail::read_options(config, pooling_fields<Pooling2DOptions>));
}

AveragePooling1D::AveragePooling1D(std::int64_t pool_size, const Pooling1DOptions& options)
    : Pooling("AveragePooling1D", average_pool, pool_size, options) {}

AveragePooling1D AveragePooling1D::from_config(const Config& config) {
  return AveragePooling1D(detail::read_argument<std::int64_t>(config, "pool_size", 2),
                          detail::read_options(config, pooling_fields<Pooling1DOptions>));
}

AveragePooling2D::AveragePooling2D(Size2D pool_size, const Pooling2DOptions& options)
    : Pooling("AveragePooling2D", average_pool, pool_size, options) {}

AveragePooling2D AveragePooling2D::from_config(const Config& config) {
  return AveragePooling2D(detail::read_argument<Size2D>(config, "pool_size", 2),
                          detail::read_options(config, pooling_fields<Pooling2DOptions>));
}

GlobalMaxPooling1D::GlobalMaxPooling1D(const GlobalPoolingOptions& options)
    : GlobalPooling("GlobalMaxPooling1D", max, 1, options) {}

GlobalMaxPooling1D GlobalMaxPooling1D::from_config(const Config& config) {
  return GlobalMaxPooling1D({.keepdims = detail::read_argument(config, "keepdims", false)});
}

GlobalMaxPooling2D::GlobalMaxPooling2D(const GlobalPoolingOptions& options)
    : GlobalPooling("GlobalMaxPooling2D", max, 2, options) {}

GlobalMaxPooling2D GlobalMaxPooling2D::from_config(const Config& config) {
  return GlobalMaxPooling2D({.keepdims = detail::read_argument(config, "keepdims", false)});
}

GlobalAveragePooling1D::GlobalAveragePooling1D(const GlobalPoolingOptions& options)
    : GlobalPooling("GlobalAveragePooling1D", mean, 1, options) {}

GlobalAveragePooling1D GlobalAveragePooling1D::from_config(const Config& config) {
  return GlobalAveragePooling1D({.keepdims = detail::read_argument(config, "keepdims", false)});
}

GlobalAveragePooling2D::GlobalAveragePooling2D(const GlobalPoolingOptions& options)
    : GlobalPooling("GlobalAveragePooling2D", mean, 2, options) {}

GlobalAveragePooling2D GlobalAveragePooling2D::from_config(const Config& config) {
  return GlobalAveragePooling2D({.keepdims = detail::read_argument(config, "keepdims", false)});
}

}  // namespace oribi
