#pragma once

#include "oribi/detail/scoped_value.hpp"

namespace oribi::detail {

/// While one exists, `batch_norm` on its thread reads copies of the statistics. A shared layer may run in inference
/// mode and then update them, before the backward pass reads them again.
struct CopyStatistics : ScopedValue<bool> {
  CopyStatistics();
};

}  // namespace oribi::detail
