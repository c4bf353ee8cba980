// For the folders that do not see the backend interface.
#pragma once

#include "oribi/backend/lasting.hpp"

namespace oribi::detail {
using backend::lasting;
}  // namespace oribi::detail
