#pragma once

#include <string>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"
#include "oribi/ops.hpp"

namespace oribi {

struct LayerNormalizationOptions {
  Axes axis = -1;  ///< Those to normalize over.
  double epsilon = 1e-3;
  bool center = true;
  bool scale = true;
  Initializer beta_initializer = "zeros";
  Initializer gamma_initializer = "ones";
  Regularizer beta_regularizer{};
  Regularizer gamma_regularizer{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Normalizes each sample by its own mean and variance. Its weights are gamma and beta.
class ORIBI_API LayerNormalization : public detail::BuiltinLayer {
 public:
  explicit LayerNormalization(LayerNormalizationOptions options = {});
  static LayerNormalization from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  LayerNormalizationOptions options_;
  Tensor gamma_, beta_;
};

}  // namespace oribi
