#pragma once

#include <chrono>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <utility>

#include "oribi/callback.hpp"

namespace oribi::detail {

/// What `fit` prints: the device and the seed, then a line an epoch, and on a terminal a bar while the epoch runs.
class ProgressPrinter : public Callback {
 public:
  /// `ranks` describes those of a distributed run.
  ProgressPrinter(std::ostream& stream, bool with_bar, std::string ranks)
      : stream_(&stream), with_bar_(with_bar), ranks_(std::move(ranks)) {}

  void on_train_begin(Model& model, const Progress& progress) override;
  void on_epoch_begin(Model& model, std::int64_t epoch) override;
  void on_progress(Model& model, const Progress& progress) override;
  void on_epoch_end(Model& model, const EpochReport& report) override;
  void on_train_end(Model& model, const History& history) override;

 private:
  using Clock = std::chrono::steady_clock;

  /// Writes over the bar.
  void replace_bar(const std::string& line);

  std::ostream* stream_;
  bool with_bar_;
  std::string ranks_;
  std::int64_t epochs_ = 0;
  std::int64_t first_step_ = -1;  ///< The first seen in this epoch, from which the pace is measured.
  Clock::time_point first_seen_, last_drawn_;
  std::size_t bar_length_ = 0;
};

}  // namespace oribi::detail
