// Layers that add or remove cells at the edges.
#pragma once

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"
#include "oribi/layers/option_values.hpp"

namespace oribi {

class ORIBI_API ZeroPadding1D : public detail::BuiltinLayer {
 public:
  explicit ZeroPadding1D(Margin padding = 1, const LayerOptions& options = {});
  static ZeroPadding1D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Margin padding_;
};

class ORIBI_API ZeroPadding2D : public detail::BuiltinLayer {
 public:
  explicit ZeroPadding2D(Margins2D padding = 1, const LayerOptions& options = {});
  static ZeroPadding2D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Margins2D padding_;
};

class ORIBI_API Cropping1D : public detail::BuiltinLayer {
 public:
  explicit Cropping1D(Margin cropping = 1, const LayerOptions& options = {});
  static Cropping1D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Margin cropping_;
};

class ORIBI_API Cropping2D : public detail::BuiltinLayer {
 public:
  explicit Cropping2D(Margins2D cropping = 0, const LayerOptions& options = {});
  static Cropping2D from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Margins2D cropping_;
};

}  // namespace oribi
