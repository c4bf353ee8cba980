#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <vector>

#include "batch_runner.hpp"
#include "step.hpp"

namespace oribi::detail {

/// The training steps of an epoch. The host queues them in bursts and stays one burst ahead of the device, so it can
/// report progress and notice a stop without ever leaving the device idle.
class EpochRunner {
 public:
  EpochRunner(Model& model, const Dataset& data, const FitOptions& options, const std::vector<AnyCallback>& callbacks,
              const ProcessGroup* group);

  /// Where the model's training position stands, for callbacks.
  const Progress& progress() const { return progress_; }
  const StepRunner& steps() const { return steps_; }
  void compile_ahead();
  /// Trains from that position to the end of its epoch, or until the model is asked to stop.
  EpochReport run();

 private:
  using Clock = std::chrono::steady_clock;

  /// A copy of the totals that the device makes when it has finished a burst.
  struct Snapshot {
    Tensor sums;
    BackendObject done;
    std::int64_t step = -1;  ///< Negative once it has been reported.
  };

  std::int64_t steps_for(std::int64_t samples) const {
    return (samples + steps_.batch_size() - 1) / steps_.batch_size();
  }
  void prepare_order(std::int64_t pass);
  Intent next_burst() const;
  void run_samples(EpochReport& report);
  void run_burst(const Intent& intent, EpochReport& report);
  void run_batches(EpochReport& report);
  void tell_of_next_step(std::int64_t step);
  void tell_of_progress();
  void deliver(Snapshot& snapshot);
  void sample_usage();

  Model* model_;
  TrainingPosition* position_;
  const std::vector<AnyCallback>* callbacks_;
  const ProcessGroup* group_;  ///< Null for a single process.
  DeviceState* device_;
  StepRunner steps_;
  EpochPlan plan_;
  BatchRunner training_batches_, validation_batches_;
  std::int64_t samples_;  ///< In an epoch.
  bool shuffle_;

  std::vector<std::int64_t> order_;
  std::int64_t order_pass_ = -1;
  Progress progress_;
  std::array<Snapshot, 2> snapshots_;  ///< Of the newest burst, and of the one before.
  std::int64_t burst_steps_ = 1;

  Clock::time_point usage_sampled_;
  std::vector<double> utilizations_;
  std::optional<std::int64_t> memory_used_;
};

}  // namespace oribi::detail
