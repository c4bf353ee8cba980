#pragma once

#include <string>

#include "oribi/export.h"
#include "oribi/losses.hpp"

namespace oribi {

/// A value for each sample, whose mean is reported. Sample and class weights do not count, as in Keras.
class ORIBI_API Metric {
 public:
  /// "accuracy" (binary, categorical or sparse, by the shapes), "binary_accuracy", "categorical_accuracy",
  /// "sparse_categorical_accuracy", or the name of a loss.
  Metric(const std::string& name);
  Metric(const char* name) : Metric(std::string(name)) {}
  /// The user's own. A model file keeps only its name.
  Metric(std::string name, SampleFunction function, const SampleFunctionOptions& options = {});

  Tensor per_sample(const Tensor& y_true, const Tensor& y_pred) const { return function_(y_true, y_pred); }
  const std::string& name() const { return name_; }
  bool traceable() const { return traceable_; }
  bool is_builtin() const { return is_builtin_; }

 private:
  std::string name_;
  SampleFunction function_;
  bool traceable_ = true;
  bool is_builtin_ = true;
};

}  // namespace oribi
