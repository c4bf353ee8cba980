// What a backend tells of its devices and libraries before any device is open.
#pragma once

#include <cstdint>
#include <string>

#include "oribi/backend/abi.hpp"

namespace oribi::backend {

/// The owning form of DeviceEntry.
struct DeviceFacts {
  std::string name{};
  std::string hardware{};
  std::int64_t memory_bytes = 0;
  std::string capability{};
  bool is_gpu = false;
};

/// The owning form of FindingEntry.
struct Finding {
  std::string subject{};
  Severity severity = Severity::ok;
  std::string version{};
  std::string path{};
  std::string cause{};
  std::string fix{};

  bool is_error() const { return severity == Severity::error; }
  /// For an exception's message.
  std::string explanation() const { return fix.empty() ? cause : cause + "; " + fix; }
};

/// Takes a backend's findings.
class Inspection {
 public:
  explicit Inspection(const Inspector& inspector) : inspector_(inspector) {}

  /// Names what is loaded or called next, which gets the blame if the process then aborts or hangs.
  void begin(const std::string& subject) const { inspector_.begin(inspector_.context, subject.c_str()); }
  void add(const Finding& finding) const {
    const FindingEntry entry{finding.subject.c_str(), finding.severity,      finding.version.c_str(),
                             finding.path.c_str(),    finding.cause.c_str(), finding.fix.c_str()};
    inspector_.add(inspector_.context, &entry);
  }

 private:
  Inspector inspector_;
};

}  // namespace oribi::backend
