#pragma once

#include <vector>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"

namespace oribi {

/// Passes its input on.
class ORIBI_API Identity : public detail::BuiltinLayer {
 public:
  explicit Identity(const LayerOptions& options = {}) : BuiltinLayer("Identity", options) {}
  static Identity from_config(const Config& /*config*/) { return Identity(); }

 protected:
  Tensor call(const Tensor& x, bool /*training*/) override { return x; }
};

/// Makes each sample one row.
class ORIBI_API Flatten : public detail::BuiltinLayer {
 public:
  explicit Flatten(const LayerOptions& options = {}) : BuiltinLayer("Flatten", options) {}
  static Flatten from_config(const Config& /*config*/) { return Flatten(); }

 protected:
  Tensor call(const Tensor& x, bool training) override;
};

/// Gives each sample this shape. One length may be -1, for "the rest".
class ORIBI_API Reshape : public detail::BuiltinLayer {
 public:
  explicit Reshape(const Shape& target_shape, const LayerOptions& options = {});
  static Reshape from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Shape target_shape_;
};

/// Reorders the axes of each sample, which count from 1: `Permute({2, 1})` swaps two.
class ORIBI_API Permute : public detail::BuiltinLayer {
 public:
  explicit Permute(std::vector<int> dims, const LayerOptions& options = {});
  static Permute from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::vector<int> dims_;
};

}  // namespace oribi
