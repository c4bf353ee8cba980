#pragma once

#include "graph/recording.hpp"

namespace oribi::detail {

/// For a graph whose captured tensors seldom change, as weights in prediction. Takes out all that depends on them alone
/// and returns it as a graph of its own, which must run first. A batch normalization goes into the kernel and bias of
/// the layer before it. The buffers that stay the same are marked as constant.
Recording fold_constants(Recording& recording);

}  // namespace oribi::detail
