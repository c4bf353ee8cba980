#pragma once

#include <vector>

#include "passes/traced_graph.hpp"

namespace oribi::detail {

/// For a graph whose captured tensors seldom change, as weights in prediction. Takes out the nodes that depend on them
/// alone and returns those, which must run first; the caller gives their outputs memory. A batch normalization goes
/// into the kernel and bias of the layer before it. The buffers that stay the same are marked as constant.
std::vector<TracedNode> fold_constants(TracedGraph& graph);

}  // namespace oribi::detail
