// The forms in which a config can give a loss or a metric.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "oribi/config.hpp"

namespace oribi::detail {

struct FunctionConfig {
  std::string function;  ///< Such as "sparse_top_k_categorical_accuracy".
  std::string name;      ///< What its results are called, such as "top_3".
  Config settings;       ///< Only those that bear on the results.
};

/// Reads a name, oribi's `{"name", ...}`, or Keras's `{"class_name", "config"}`. Throws for a user's own function and
/// for settings that oribi lacks. `what` is "loss" or "metric".
FunctionConfig read_function_config(std::string_view what, const Config& config);

std::vector<std::string> loss_names();

}  // namespace oribi::detail
