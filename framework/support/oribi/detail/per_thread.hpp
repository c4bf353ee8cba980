// For the folders that do not see the backend interface.
#pragma once

#include "oribi/backend/per_thread.hpp"

namespace oribi::detail {
using backend::PerThread;
}  // namespace oribi::detail
