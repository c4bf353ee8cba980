#pragma once

#include <optional>
#include <string>

#include "oribi/dataset.hpp"
#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"
#include "oribi/layers/option_values.hpp"
#include "oribi/ops.hpp"

namespace oribi {

struct NormalizationOptions {
  Axes axis = -1;  ///< Those whose entries have statistics of their own; `{}` for one mean and variance in all.
  std::optional<Numbers> mean{};
  std::optional<Numbers> variance{};
  bool invert = false;  ///< Undoes the normalization.
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// (x - mean) / sqrt(variance), with statistics that are given or found by `adapt`. Unless they are given, its weights
/// are the mean, the variance and, as in Keras, an unused count.
class ORIBI_API Normalization : public detail::BuiltinLayer {
 public:
  explicit Normalization(NormalizationOptions options = {});
  static Normalization from_config(const Config& config);
  Config config() const override;

  /// Takes the statistics of these samples.
  void adapt(const Tensor& x);
  void adapt(const Dataset& data);

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  NormalizationOptions options_;
  Tensor mean_, variance_;
};

}  // namespace oribi
