#pragma once

#include <cstdint>

#include "oribi/backend/abi.hpp"
#include "oribi/dtype.hpp"

namespace oribi::detail {

class DeviceState;

/// The settings that every op looks at.
struct ComputeSettings {
  std::uint64_t generation = 0;  ///< Changes whenever the settings do, which makes plans stale.
  backend::Options options;
  DType floatx = DType::float32;
};

/// The calling thread's copy, read without a lock while nothing changes.
const ComputeSettings& compute_settings();

inline DType floatx() { return compute_settings().floatx; }

/// The bytes that `memory_limit` and `memory_fraction` allow there, or 0 for any number.
std::int64_t memory_limit_of(const DeviceState& device);

}  // namespace oribi::detail
