// The compile settings of a file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oribi/detail/kept_settings.hpp"
#include "oribi/model.hpp"
#include "reading/blueprint.hpp"

namespace oribi::keras::detail {

struct TrainingSettings {
  std::optional<Optimizer> optimizer;
  bool is_legacy_optimizer = false;  ///< Of the kind that Keras had until 2.11, which orders its state otherwise.
  CompileOptions options;            ///< Without the optimizer.
  std::vector<std::string> lacking;  ///< What oribi does not implement, and training would need.
  oribi::detail::KeptCompile kept;   ///< Without the optimizer's variables.
};

/// From a `compile_config`, or the `training_config` of an .h5 file. Throws only if it is malformed.
TrainingSettings read_training(const Config& config, const std::vector<std::string>& outputs, KerasVersion version);

}  // namespace oribi::keras::detail
