#pragma once

#include "passes/traced_graph.hpp"

namespace oribi::detail {

/// Makes the backward pass compute a ReLU's results again, where they follow from what it keeps anyway in less time
/// than a CPU takes to store and fetch them: after a batch normalization, or a convolution with a tiny window.
void recompute_activations(TracedGraph& graph);

}  // namespace oribi::detail
