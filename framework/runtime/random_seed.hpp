#pragma once

#include <cstdint>

namespace oribi::detail {

/// What `set_random_seed` was last given.
std::uint64_t random_seed();

}  // namespace oribi::detail
