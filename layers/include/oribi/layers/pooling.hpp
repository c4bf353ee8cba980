#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"
#include "oribi/nn.hpp"
#include "oribi/ops.hpp"

namespace oribi {

struct Pooling1DOptions {
  std::optional<std::int64_t> strides{};  ///< By default the pool size.
  std::string padding = "valid";          ///< Or "same".
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

struct Pooling2DOptions {
  std::optional<Size2D> strides{};  ///< By default the pool size.
  std::string padding = "valid";    ///< Or "same".
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

struct GlobalPoolingOptions {
  bool keepdims = false;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

namespace detail {

class ORIBI_API Pooling : public BuiltinLayer {
 public:
  Config config() const override;

 protected:
  using Function = Tensor (*)(const Tensor&, Size2D, const PoolOptions&);
  Pooling(const char* type, Function pool, std::int64_t pool_size, const Pooling1DOptions& options);
  Pooling(const char* type, Function pool, Size2D pool_size, const Pooling2DOptions& options);
  Tensor call(const Tensor& x, bool training) override;

 private:
  Function pool_;
  bool is_1d_;  ///< A sequence is pooled as an image of one row.
  Size2D pool_size_;
  PoolOptions options_;
};

class ORIBI_API GlobalPooling : public BuiltinLayer {
 public:
  Config config() const override;

 protected:
  using Function = Tensor (*)(const Tensor&, const Axes&, bool);
  GlobalPooling(const char* type, Function reduce, int spatial_axes, const GlobalPoolingOptions& options);
  Tensor call(const Tensor& x, bool training) override;

 private:
  Function reduce_;
  int spatial_axes_;
  bool keepdims_;
};

}  // namespace detail

class ORIBI_API MaxPooling1D : public detail::Pooling {
 public:
  explicit MaxPooling1D(std::int64_t pool_size = 2, const Pooling1DOptions& options = {});
  static MaxPooling1D from_config(const Config& config);
};

/// Padded cells do not count in the average.
class ORIBI_API AveragePooling1D : public detail::Pooling {
 public:
  explicit AveragePooling1D(std::int64_t pool_size = 2, const Pooling1DOptions& options = {});
  static AveragePooling1D from_config(const Config& config);
};

/// The maximum of each channel over the whole sequence.
class ORIBI_API GlobalMaxPooling1D : public detail::GlobalPooling {
 public:
  explicit GlobalMaxPooling1D(const GlobalPoolingOptions& options = {});
  static GlobalMaxPooling1D from_config(const Config& config);
};

/// The mean of each channel over the whole sequence.
class ORIBI_API GlobalAveragePooling1D : public detail::GlobalPooling {
 public:
  explicit GlobalAveragePooling1D(const GlobalPoolingOptions& options = {});
  static GlobalAveragePooling1D from_config(const Config& config);
};

class ORIBI_API MaxPooling2D : public detail::Pooling {
 public:
  explicit MaxPooling2D(Size2D pool_size = 2, const Pooling2DOptions& options = {});
  static MaxPooling2D from_config(const Config& config);
};

/// Padded cells do not count in the average.
class ORIBI_API AveragePooling2D : public detail::Pooling {
 public:
  explicit AveragePooling2D(Size2D pool_size = 2, const Pooling2DOptions& options = {});
  static AveragePooling2D from_config(const Config& config);
};

/// The maximum of each channel over the whole image.
class ORIBI_API GlobalMaxPooling2D : public detail::GlobalPooling {
 public:
  explicit GlobalMaxPooling2D(const GlobalPoolingOptions& options = {});
  static GlobalMaxPooling2D from_config(const Config& config);
};

/// The mean of each channel over the whole image.
class ORIBI_API GlobalAveragePooling2D : public detail::GlobalPooling {
 public:
  explicit GlobalAveragePooling2D(const GlobalPoolingOptions& options = {});
  static GlobalAveragePooling2D from_config(const Config& config);
};

}  // namespace oribi
