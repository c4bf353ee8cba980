#pragma once

#include "passes/traced_graph.hpp"

namespace oribi::detail {

/// The rewrites that pay on every backend. Up to rounding, they leave results and state as they were.
/// `on_host` is for a device with caches, where computing a value again can beat storing it.
void simplify(TracedGraph& graph, bool on_host);

}  // namespace oribi::detail
