#pragma once

#include <optional>
#include <string>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"
#include "oribi/nn.hpp"
#include "oribi/ops.hpp"

namespace oribi {

struct Pooling2DOptions {
  std::optional<Size2D> strides{};  ///< By default the pool size.
  std::string padding = "valid";    ///< Or "same".
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

struct GlobalPooling2DOptions {
  bool keepdims = false;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

namespace detail {

class ORIBI_API Pooling2D : public BuiltinLayer {
 public:
  Config config() const override;

 protected:
  using Function = Tensor (*)(const Tensor&, Size2D, const PoolOptions&);
  Pooling2D(const char* type, Function pool, Size2D pool_size, const Pooling2DOptions& options);
  Tensor call(const Tensor& x, bool training) override;

 private:
  Function pool_;
  Size2D pool_size_;
  PoolOptions options_;
};

class ORIBI_API GlobalPooling2D : public BuiltinLayer {
 public:
  Config config() const override;

 protected:
  using Function = Tensor (*)(const Tensor&, const Axes&, bool);
  GlobalPooling2D(const char* type, Function reduce, const GlobalPooling2DOptions& options);
  Tensor call(const Tensor& x, bool training) override;

 private:
  Function reduce_;
  bool keepdims_;
};

}  // namespace detail

class ORIBI_API MaxPooling2D : public detail::Pooling2D {
 public:
  explicit MaxPooling2D(Size2D pool_size = 2, const Pooling2DOptions& options = {});
  static MaxPooling2D from_config(const Config& config);
};

/// Padded cells do not count in the average.
class ORIBI_API AveragePooling2D : public detail::Pooling2D {
 public:
  explicit AveragePooling2D(Size2D pool_size = 2, const Pooling2DOptions& options = {});
  static AveragePooling2D from_config(const Config& config);
};

/// The maximum of each channel over the whole image.
class ORIBI_API GlobalMaxPooling2D : public detail::GlobalPooling2D {
 public:
  explicit GlobalMaxPooling2D(const GlobalPooling2DOptions& options = {});
  static GlobalMaxPooling2D from_config(const Config& config);
};

/// The mean of each channel over the whole image.
class ORIBI_API GlobalAveragePooling2D : public detail::GlobalPooling2D {
 public:
  explicit GlobalAveragePooling2D(const GlobalPooling2DOptions& options = {});
  static GlobalAveragePooling2D from_config(const Config& config);
};

}  // namespace oribi
