#pragma once

#include <string>
#include <vector>

#include "oribi/device.hpp"
#include "oribi/export.h"

namespace oribi {

struct DoctorOptions {
  /// What must work besides the CPU: "cuda", "cudnn", "opencl", or a device's name.
  std::vector<std::string> require{};
  bool bench = false;   ///< Also time a large matrix product and exp on each device.
  double timeout = 60;  ///< Seconds after which one probe counts as hung.
};

struct DoctorFinding {
  std::string backend{};  ///< "cpu", "cuda" or "opencl".
  std::string subject{};  ///< Such as "NVIDIA driver", "cuDNN" or "cuda:0".
  /// "ok"; "note" for what this machine just lacks; "warning" if it works, but badly; "error" if it is broken.
  std::string status{};
  std::string version{};
  std::string path{};     ///< Where the library was loaded from.
  std::string message{};  ///< What was seen, or the cause.
  std::string fix{};
};

struct DoctorTiming {
  std::string test{};    ///< "matmul" or "exp".
  std::string device{};  ///< The one that held the result, or "OpenBLAS" for the product that bypasses oribi.
  double seconds = 0;
  double speedup = 0;             ///< Over the first timing of that test.
  double largest_difference = 0;  ///< From the first result of that test.
  std::string graph{};            ///< The ops and kernels that ran.
};

struct ORIBI_API DoctorReport {
  bool ok = false;  ///< The CPU works, and so does all that was required.
  std::vector<DoctorFinding> findings{};
  std::vector<DeviceInfo> devices{};
  std::vector<DoctorTiming> timings{};
  std::string summary{};  ///< One line.

  std::string to_string() const;
  /// One object, with the names of these fields.
  std::string to_json() const;
};

/// Checks the drivers, libraries and devices in child processes, so that one that aborts or hangs is only a finding.
/// It throws only for bad options.
ORIBI_API DoctorReport doctor(const DoctorOptions& options = {});

}  // namespace oribi
