#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "oribi/config.hpp"
#include "oribi/export.h"
#include "oribi/losses.hpp"

namespace oribi {

/// A value for each sample, whose mean is reported. Sample and class weights do not count, as in Keras.
class ORIBI_API Metric {
 public:
  /// "accuracy" (binary, categorical or sparse, by the shapes), "binary_accuracy", "categorical_accuracy",
  /// "sparse_categorical_accuracy", "top_k_categorical_accuracy" (k is 5), its "sparse_" form, or the name of a loss.
  Metric(const std::string& name);
  Metric(const char* name) : Metric(std::string(name)) {}
  /// The user's own. A model file keeps only its name.
  Metric(std::string name, SampleFunction function, const SampleFunctionOptions& options = {});
  /// From `config()`, a name, or Keras's `{"class_name", "config"}`.
  static Metric from_config(const Config& config);

  Tensor per_sample(const Tensor& y_true, const Tensor& y_pred) const { return function_(y_true, y_pred); }
  const std::string& name() const { return config_["name"].as_string(); }
  bool traceable() const { return traceable_; }
  /// Whatever its name is. Unknown only for the user's own, unless that declares it.
  std::optional<bool> higher_is_better() const { return higher_is_better_; }
  bool is_builtin() const { return !config_["custom"].as_bool(); }
  const Config& config() const { return config_; }

 private:
  Metric() = default;

  Config config_;
  SampleFunction function_;
  bool traceable_ = true;
  std::optional<bool> higher_is_better_;
};

/// Whether the class of a one-hot target is among the `k` likeliest. A tie counts as a hit.
class ORIBI_API TopKCategoricalAccuracy : public Metric {
 public:
  explicit TopKCategoricalAccuracy(std::int64_t k = 5, const std::string& name = "top_k_categorical_accuracy");
};

/// The same for class numbers.
class ORIBI_API SparseTopKCategoricalAccuracy : public Metric {
 public:
  explicit SparseTopKCategoricalAccuracy(std::int64_t k = 5,
                                         const std::string& name = "sparse_top_k_categorical_accuracy");
};

}  // namespace oribi
