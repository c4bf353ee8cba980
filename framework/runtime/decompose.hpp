#pragma once

#include <vector>

#include "passes/traced_graph.hpp"

namespace oribi::detail {

/// The graph's nodes, with their decompositions in place of the composite ops that its device does not claim. It adds
/// the buffers that those need.
std::vector<TracedNode> decomposed_nodes(TracedGraph& graph);

}  // namespace oribi::detail
