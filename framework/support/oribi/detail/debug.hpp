#pragma once

namespace oribi::detail {

/// Fills every new tensor and arena with 0xFF bytes (NaN), so that tests see what a kernel failed to write.
void poison_new_memory(bool enabled);

}  // namespace oribi::detail
