// What `compile` was given, worked out for each output.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "oribi/model.hpp"

namespace oribi::detail {

/// An output that has a loss or metrics.
struct Objective {
  std::size_t output = 0;
  Loss loss{};
  double loss_weight = 1;
  std::vector<Metric> metrics{};
  std::optional<std::size_t> loss_result{};  ///< Its loss is reported by itself only if there are others.
  std::size_t first_metric_result = 0;
};

struct Objectives {
  std::vector<Objective> list;  ///< Empty unless the model can be trained.
  std::size_t output_count = 0;
  std::vector<std::string> result_names;  ///< Keras's: "loss", each output's loss, then the metrics.
};

/// Throws unless the model has a loss. `who` is such as "fit".
const Objectives& objectives_of(const Model& model, const char* who);

}  // namespace oribi::detail
