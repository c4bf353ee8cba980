#pragma once

#include <cstdint>

#include "oribi/model.hpp"

namespace oribi::cli {

/// A compiled classifier of raw colour pictures of this size, small enough to train on a CPU.
Model small_convnet(Size2D size, std::int64_t classes);

}  // namespace oribi::cli
