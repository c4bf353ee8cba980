// The doctor's report, as text and as JSON.
#include <algorithm>
#include <cmath>
#include <sstream>

#include "device_list.hpp"
#include "oribi/config.hpp"
#include "oribi/detail/diagnostics.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/doctor.hpp"
#include "oribi/settings.hpp"

namespace oribi {
namespace {

std::string in_column(const std::string& cell, std::size_t width) {
  return cell + std::string(std::max(width, cell.size() + 1) - cell.size(), ' ');
}

std::string finding_lines(const DoctorFinding& finding) {
  const std::string indent(11, ' ');
  std::string lines = "  " + in_column(finding.status, 9) + finding.subject;
  if (!finding.version.empty()) lines += " " + finding.version;
  if (!finding.path.empty()) lines += " (" + finding.path + ")";
  if (!finding.message.empty()) lines += ": " + finding.message;
  if (!finding.fix.empty()) lines += "\n" + indent + "fix: " + finding.fix;
  return lines + "\n";
}

std::string backend_lines(const DoctorReport& report, const std::string& backend, const std::string& title) {
  std::string lines;
  for (const DeviceInfo& device : report.devices) {
    if (detail::family_of(device.name) != backend) continue;
    lines += detail::text("  device   ", device.name, ": ", device.hardware, ", ",
                          detail::bytes_text(device.memory_bytes), ", ", device.compute_capability, '\n');
  }
  for (const DoctorFinding& finding : report.findings) {
    if (finding.backend == backend) lines += finding_lines(finding);
  }
  return lines.empty() ? "" : "\n" + title + "\n" + lines;
}

std::string timing_lines(const DoctorReport& report, const std::string& test, const std::string& title) {
  std::string lines;
  for (const DoctorTiming& timing : report.timings) {
    if (timing.test != test) continue;
    lines += detail::text("  ran on ", in_column(timing.device, 11),
                          in_column(detail::fixed_text(timing.seconds * 1e3, 2) + " ms", 13), "speed-up ",
                          in_column(detail::fixed_text(timing.speedup, 2) + "x", 10), "largest difference ",
                          detail::scientific_text(timing.largest_difference, 1), '\n');
    std::istringstream graph(timing.graph);
    for (std::string line; std::getline(graph, line);) lines += "      " + line + "\n";
  }
  return lines.empty() ? "" : "\n" + title + "\n" + lines;
}

Config finite_or_null(double number) { return std::isfinite(number) ? Config(number) : Config(); }

}  // namespace

std::string DoctorReport::to_string() const {
  return detail::text("oribi ", version(), '\n', backend_lines(*this, "cpu", "CPU"),
                      backend_lines(*this, "cuda", "CUDA"), backend_lines(*this, "opencl", "OpenCL"),
                      timing_lines(*this, "matmul", "A 1000x10000 by 10000x1000 product"),
                      timing_lines(*this, "exp", "exp of 230,400 floats, 1000 times"), '\n',
                      ok ? "PASSED: " : "FAILED: ", summary, '\n');
}

std::string DoctorReport::to_json() const {
  const auto finding_json = [](const DoctorFinding& finding) -> Config {
    return {{"backend", finding.backend}, {"subject", finding.subject}, {"status", finding.status},
            {"version", finding.version}, {"path", finding.path},       {"message", finding.message},
            {"fix", finding.fix}};
  };
  const auto timing_json = [](const DoctorTiming& timing) -> Config {
    return {{"test", timing.test},
            {"device", timing.device},
            {"seconds", timing.seconds},
            {"speedup", finite_or_null(timing.speedup)},
            {"largest_difference", finite_or_null(timing.largest_difference)},
            {"graph", timing.graph}};
  };
  return Config{{"ok", ok},
                {"summary", summary},
                {"devices", Config::array(detail::mapped(devices, detail::device_json))},
                {"findings", Config::array(detail::mapped(findings, finding_json))},
                {"timings", Config::array(detail::mapped(timings, timing_json))}}
      .to_json();
}

Config detail::device_json(const DeviceInfo& device) {
  return {{"name", device.name},
          {"hardware", device.hardware},
          {"memory_bytes", device.memory_bytes},
          {"compute_capability", device.compute_capability}};
}

}  // namespace oribi
