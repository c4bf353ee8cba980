#pragma once

#include <string>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"

namespace oribi {

struct BatchNormalizationOptions {
  int axis = -1;  ///< That of the channels.
  double momentum = 0.99;
  double epsilon = 1e-3;
  bool center = true;
  bool scale = true;
  Initializer beta_initializer = "zeros";
  Initializer gamma_initializer = "ones";
  Initializer moving_mean_initializer = "zeros";
  Initializer moving_variance_initializer = "ones";
  Regularizer beta_regularizer{};
  Regularizer gamma_regularizer{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Normalizes each channel by the batch's statistics in training, and by their moving averages outside it or when the
/// layer is frozen. Its weights are gamma, beta, the moving mean and the moving (biased) variance.
class ORIBI_API BatchNormalization : public detail::BuiltinLayer {
 public:
  explicit BatchNormalization(BatchNormalizationOptions options = {});
  static BatchNormalization from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  Tensor normalize_last_axis(const Tensor& x, bool training) const;

  BatchNormalizationOptions options_;
  Tensor gamma_, beta_, moving_mean_, moving_variance_;
};

}  // namespace oribi
