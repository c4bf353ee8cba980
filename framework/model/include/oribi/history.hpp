#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "oribi/export.h"

namespace oribi {

/// Named results in a fixed order, such as "loss", "accuracy" and "val_loss".
class ORIBI_API Logs {
 public:
  using Entry = std::pair<std::string, double>;

  bool contains(std::string_view name) const;
  /// Throws, listing the names that it has, if this is not one.
  double operator[](std::string_view name) const;
  void set(std::string_view name, double value);

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  /// Such as "loss: 0.1234 - accuracy: 0.9876".
  std::string to_string() const;

 private:
  std::vector<Entry> entries_;
};

ORIBI_API std::ostream& operator<<(std::ostream& stream, const Logs& logs);

struct EpochReport {
  std::int64_t epoch = 0;  ///< From 0.
  Logs logs{};
  double learning_rate = 0;  ///< As the epoch ended.
  std::int64_t steps = 0;    ///< With `samples`, what this run did: less than all, if it resumed in mid-epoch.
  std::int64_t samples = 0;
  double seconds = 0;                       ///< Training only, until the device was done.
  double data_wait_seconds = 0;             ///< The part of that in which the device waited for samples.
  std::optional<double> gpu_utilization{};  ///< The share of time in which a kernel ran, by the driver's sampling.
  std::optional<std::int64_t> gpu_memory_bytes{};  ///< In use on the card, by all processes.
  int ranks = 1;                                   ///< The processes that shared the work.
};

struct ORIBI_API History {
  std::vector<EpochReport> epochs{};
  bool interrupted = false;  ///< Model::interrupt ended it; `resume` goes on from there.

  /// One value an epoch: `history["val_loss"]`.
  std::vector<double> operator[](std::string_view name) const;
};

}  // namespace oribi
