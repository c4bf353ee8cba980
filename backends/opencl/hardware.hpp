// The machine's OpenCL platforms and devices, and what each device allows.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "libraries/opencl.hpp"

namespace oribi::opencl {

inline constexpr std::size_t fewest_lanes = 16;

struct Hardware {
  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
  DeviceFacts facts;
  std::string platform_name, driver;
  std::string problem;  ///< Why oribi cannot use it, or "".

  int lanes = 0;  ///< The size of a program's work-groups: a power of two.
  std::int64_t compute_units = 0;
  std::int64_t local_bytes = 0;
  std::int64_t largest_block_bytes = 0;
  std::int64_t sub_buffer_boundary = 0;  ///< In bytes.
  bool has_float64 = false;
  bool has_tf32 = false;          ///< NVIDIA's tensor cores, which its compiler reaches through inline PTX.
  bool rounds_correctly = false;  ///< It can divide and take roots in float32 as the CPU does.

  /// Whether a kernel may be compiled for its own shapes. A CPU's compiler is too slow for the little that it gains.
  bool specializes = false;
  bool always_specializes = false;  ///< For tests, like the next.
  bool always_indexes_in_64_bits = false;
};

/// Of all platforms, in order. Throws, with the cause and the fix, if there is none.
const std::vector<Hardware>& all_hardware();

void inspect_platforms(const Inspection& inspection);

}  // namespace oribi::opencl
