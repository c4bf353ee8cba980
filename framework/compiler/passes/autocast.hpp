#pragma once

#include <vector>

#include "passes/traced_graph.hpp"

namespace oribi::detail {

/// Gives the type bfloat16 to the activations and gradients around convolutions and large matrix products. Those round
/// their factors to it anyway, so it halves their traffic and costs few digits.
void autocast(std::vector<TracedBuffer>& buffers, std::vector<TracedNode>& nodes);

}  // namespace oribi::detail
