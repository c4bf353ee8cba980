#pragma once

namespace oribi::cuda {

/// The share of the last sixth of a second to second in which any kernel ran on this CUDA device, or -1 without NVML.
double utilization(int device);

}  // namespace oribi::cuda
