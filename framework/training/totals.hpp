#pragma once

#include <string>
#include <vector>

#include "oribi/history.hpp"
#include "oribi/model.hpp"

namespace oribi::detail {

/// The running sum and count of the loss and of each metric, kept on the device so that no step waits for the host.
class Totals {
 public:
  Totals(const CompileOptions& compiled, const Device& device);

  /// An op. Result 0 is the loss; the metrics follow.
  void add(std::size_t result, const Tensor& values) const;
  void reset() const;

  /// float64, one (sum, count) row a result.
  const Tensor& sums() const { return sums_; }
  /// Sets the means in `logs` from a CPU copy of `sums()`.
  void read(const Tensor& copy, Logs& logs) const;
  /// Waits for the device.
  Logs means() const;

 private:
  std::vector<std::string> names_;
  Tensor sums_;
};

}  // namespace oribi::detail
