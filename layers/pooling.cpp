#include "oribi/layers/pooling.hpp"

#include "shared_options.hpp"

namespace oribi {
namespace {

template <class Pool>
Pool pool_from_config(const Config& config) {
  return Pool(config["pool_size"].as_size(), {config["strides"].as_size(), config["padding"].as_string()});
}

}  // namespace

namespace detail {

Pooling2D::Pooling2D(const char* type, Function pool, Size2D pool_size, const Pooling2DOptions& options)
    : BuiltinLayer(type, options),
      pool_(pool),
      pool_size_(checked_size(text(type, ": pool_size"), pool_size)),
      options_{checked_size(text(type, ": strides"), options.strides.value_or(pool_size)), options.padding} {
  check_choice("padding", options.padding, {"valid", "same"});
}

Config Pooling2D::config() const {
  return {{"pool_size", pool_size_}, {"strides", options_.strides}, {"padding", options_.padding}};
}

Tensor Pooling2D::call(const Tensor& x, bool /*training*/) { return pool_(x, pool_size_, options_); }

GlobalPooling2D::GlobalPooling2D(const char* type, Function reduce, const GlobalPooling2DOptions& options)
    : BuiltinLayer(type, options), reduce_(reduce), keepdims_(options.keepdims) {}

Config GlobalPooling2D::config() const { return {{"keepdims", keepdims_}}; }

Tensor GlobalPooling2D::call(const Tensor& x, bool /*training*/) {
  check_is_image(x.shape());
  return reduce_(x, {1, 2}, keepdims_);
}

}  // namespace detail

MaxPooling2D::MaxPooling2D(Size2D pool_size, const Pooling2DOptions& options)
    : Pooling2D("MaxPooling2D", max_pool, pool_size, options) {}

MaxPooling2D MaxPooling2D::from_config(const Config& config) { return pool_from_config<MaxPooling2D>(config); }

AveragePooling2D::AveragePooling2D(Size2D pool_size, const Pooling2DOptions& options)
    : Pooling2D("AveragePooling2D", average_pool, pool_size, options) {}

AveragePooling2D AveragePooling2D::from_config(const Config& config) {
  return pool_from_config<AveragePooling2D>(config);
}

GlobalMaxPooling2D::GlobalMaxPooling2D(const GlobalPooling2DOptions& options)
    : GlobalPooling2D("GlobalMaxPooling2D", max, options) {}

GlobalMaxPooling2D GlobalMaxPooling2D::from_config(const Config& config) {
  return GlobalMaxPooling2D({.keepdims = config["keepdims"].as_bool()});
}

GlobalAveragePooling2D::GlobalAveragePooling2D(const GlobalPooling2DOptions& options)
    : GlobalPooling2D("GlobalAveragePooling2D", mean, options) {}

GlobalAveragePooling2D GlobalAveragePooling2D::from_config(const Config& config) {
  return GlobalAveragePooling2D({.keepdims = config["keepdims"].as_bool()});
}

}  // namespace oribi
