#pragma once

#include "passes/recording.hpp"

namespace oribi::detail {

/// The rewrites that pay on every backend. Up to rounding, they leave results and state as they were.
/// `on_host` is for a device with caches, where computing a value again can beat storing it.
void simplify(Recording& recording, bool on_host);

}  // namespace oribi::detail
