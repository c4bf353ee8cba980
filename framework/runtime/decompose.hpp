#pragma once

#include <vector>

#include "passes/recording.hpp"

namespace oribi::detail {

/// The graph's nodes, with their decompositions in place of the composite ops that its device does not claim. It adds
/// the buffers that those need.
std::vector<RecordedNode> decomposed_nodes(Recording& recording);

}  // namespace oribi::detail
