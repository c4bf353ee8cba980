// The flags and the report of an example that trains several times over, against the clock.
#pragma once

#include <functional>
#include <optional>

#include "oribi/datasets.hpp"

namespace example {

struct Attempt {
  oribi::datasets::Splits cifar10;
  std::optional<std::int64_t> epochs;
  bool as_published = false;
};

struct Outcome {
  double seconds;
  double val_accuracy;
};

/// Calls `train` for each run, under its own seed. Gives the exit status.
int run_series(int argc, char** argv, const std::function<Outcome(const Attempt&)>& train);

}  // namespace example
