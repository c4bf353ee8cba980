#pragma once

namespace oribi::detail {

/// While one exists, `batch_norm` on its thread reads copies of the statistics. A shared layer may run in inference
/// mode and then update them, before the backward pass reads them again.
class CopyStatistics {
 public:
  CopyStatistics();
  CopyStatistics(const CopyStatistics&) = delete;
  CopyStatistics& operator=(const CopyStatistics&) = delete;
  ~CopyStatistics();

 private:
  bool was_copying_;
};

}  // namespace oribi::detail
