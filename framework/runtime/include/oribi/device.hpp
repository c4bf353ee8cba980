#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "oribi/export.h"

namespace oribi {

namespace detail {
class DeviceState;
}

struct MemoryStats {
  std::int64_t bytes_in_use = 0;    ///< Held by tensors and plans.
  std::int64_t bytes_reserved = 0;  ///< In use, or kept in the pool for reuse.
  std::int64_t peak_bytes = 0;      ///< The most that was ever in use.
  std::int64_t allocations = 0;     ///< Requests so far, served from the pool or not.
};

/// A handle on the CPU or on one GPU.
class ORIBI_API Device {
 public:
  /// The CPU.
  Device();
  /// A name from `list_devices`; "cuda" or "opencl" for the first GPU of that kind; or "auto" for the first CUDA GPU
  /// that works, else the CPU. Throws, with the cause and the fix, if that device cannot be used.
  explicit Device(const std::string& name);
  explicit Device(detail::DeviceState& state) : state_(&state) {}

  /// "cpu", "cuda:N" or "openclP:D".
  const std::string& name() const;
  bool is_cpu() const;
  /// One line: the hardware, library versions and precision in use, and why "auto" chose it if it did.
  std::string description() const;
  MemoryStats memory() const;
  /// Waits for the work queued so far. Reading a tensor does this by itself; timing code needs it.
  void synchronize() const;

  detail::DeviceState& state() const { return *state_; }
  friend bool operator==(const Device&, const Device&) = default;

 private:
  detail::DeviceState* state_;
};

struct DeviceInfo {
  std::string name{};  ///< What selects it.
  std::string hardware{};
  std::int64_t memory_bytes = 0;     ///< In all; 0 if unknown.
  std::string compute_capability{};  ///< Such as "9.0" for CUDA, "OpenCL 3.0", or the CPU's instruction set.
};

/// The CPU, then each CUDA and OpenCL device. `doctor` tells why one is missing.
ORIBI_API std::vector<DeviceInfo> list_devices();

/// Where new layers keep their weights: the `device` setting.
ORIBI_API Device default_device();

}  // namespace oribi
