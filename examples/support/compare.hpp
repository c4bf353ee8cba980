#pragma once

#include "example.hpp"
#include "flags.hpp"

namespace example {

/// Trains a fresh model on the CPU, on the GPU without cuDNN and on the GPU with it, and prints one table.
void compare_paths(const Flags& flags, const Training& train);

}  // namespace example
