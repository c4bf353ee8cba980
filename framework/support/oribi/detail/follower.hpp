#pragma once

#include "oribi/export.h"

namespace oribi::detail {

/// Whether this process trains beside a rank 0 that prints and saves for it. Its notices are then dropped.
ORIBI_API bool is_follower();
ORIBI_API void set_follower(bool follows);

}  // namespace oribi::detail
