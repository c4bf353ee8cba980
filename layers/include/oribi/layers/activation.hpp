#pragma once

#include <optional>
#include <string>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"
#include "oribi/ops.hpp"

namespace oribi {

/// An activation by its Keras name, such as "relu", "tanh" or "softmax".
class ORIBI_API Activation : public detail::BuiltinLayer {
 public:
  explicit Activation(std::string activation, const LayerOptions& options = {});
  static Activation from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::string activation_;
};

struct ReLUOptions {
  std::optional<double> max_value{};
  double negative_slope = 0;
  double threshold = 0;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// min(x, max_value) above the threshold, and negative_slope * (x - threshold) elsewhere.
class ORIBI_API ReLU : public detail::BuiltinLayer {
 public:
  explicit ReLU(ReLUOptions options = {});
  static ReLU from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  ReLUOptions options_;
};

/// x above 0, and negative_slope * x elsewhere.
class ORIBI_API LeakyReLU : public detail::BuiltinLayer {
 public:
  explicit LeakyReLU(double negative_slope = 0.3, const LayerOptions& options = {});
  static LeakyReLU from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  double negative_slope_;
};

/// x above 0, and alpha * (exp(x) - 1) elsewhere.
class ORIBI_API ELU : public detail::BuiltinLayer {
 public:
  explicit ELU(double alpha = 1, const LayerOptions& options = {});
  static ELU from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  double alpha_;
};

struct PReLUOptions {
  Initializer alpha_initializer = "zeros";
  Regularizer alpha_regularizer{};
  Axes shared_axes{};  ///< By default none; {1, 2} gives images one slope for each channel.
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// A leaky ReLU that learns its slopes.
class ORIBI_API PReLU : public detail::BuiltinLayer {
 public:
  explicit PReLU(PReLUOptions options = {});
  static PReLU from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  PReLUOptions options_;
  Tensor alpha_;
};

/// Over one axis, or several together.
class ORIBI_API Softmax : public detail::BuiltinLayer {
 public:
  explicit Softmax(Axes axis = -1, const LayerOptions& options = {});
  static Softmax from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Axes axis_;
};

}  // namespace oribi
