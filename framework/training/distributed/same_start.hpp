// What makes the ranks' models one model.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "oribi/model.hpp"

namespace oribi::detail {

/// What must be the same on all ranks, for ProcessGroup.
std::vector<std::string> terms_of_fit(const Model& model, const Dataset& data, const std::optional<Dataset>& held_out,
                                      const FitOptions& options);

/// Gives every rank the variables, optimizer state and training position of rank 0.
void start_from_rank_0(const Model& model);

/// Gives the layers on each rank but 0 seeds of their own, so that dropout masks differ. A second call undoes it.
void switch_seeds(const Model& model);

}  // namespace oribi::detail
