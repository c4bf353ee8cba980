#pragma once

#include "oribi/device.hpp"

namespace oribi::detail {

/// An OpenCL device may be a CPU, though not the one that `Device::is_cpu` means.
ORIBI_API bool is_gpu(const Device& device);

}  // namespace oribi::detail
