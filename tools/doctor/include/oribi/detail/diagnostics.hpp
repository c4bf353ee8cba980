// For oribi's own programs, which serve as the doctor's child process. Only the static library shows these.
#pragma once

#include <string>
#include <vector>

#include "oribi/config.hpp"
#include "oribi/doctor.hpp"

namespace oribi::detail {

/// Runs the probe that `words` name, and ends the process.
[[noreturn]] void run_probe(const std::vector<std::string>& words);

/// `doctor`, through a program that passes the words which follow `command` to `run_probe`.
DoctorReport doctor_through(const std::vector<std::string>& command, const DoctorOptions& options);

Config device_json(const DeviceInfo& device);

}  // namespace oribi::detail
