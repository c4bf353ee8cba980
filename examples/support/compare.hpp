#pragma once

#include "example.hpp"

namespace example {

struct Flags;

/// Trains a fresh model on the CPU, on the GPU without cuDNN and on the GPU with it, and prints one table.
void compare_paths(const Flags& flags, const Training& train);

/// The first epoch also traces and tunes, so it counts only if there is no other.
double median_epoch_seconds(const oribi::History& history);

}  // namespace example
