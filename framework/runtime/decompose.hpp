#pragma once

#include <functional>
#include <vector>

#include "passes/traced_graph.hpp"

namespace oribi::detail {

/// The graph's nodes, with their decompositions in place of the composite ops that its device does not claim. It adds
/// the buffers that those need.
std::vector<TracedNode> decomposed_nodes(TracedGraph& graph, backend::Precision precision);
/// The same, for the composite ops that `keeps` does not.
std::vector<TracedNode> decomposed_nodes(TracedGraph& graph, const std::function<bool(const TracedNode&)>& keeps);

}  // namespace oribi::detail
