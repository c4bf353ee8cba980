#pragma once

#include "oribi/model.hpp"

namespace oribi::detail {

/// What `predict` replays for a batch like `x`, with the weights folded and packed as they are now, for profiling.
Graph prediction_graph(const Model& model, TensorList x);

}  // namespace oribi::detail
