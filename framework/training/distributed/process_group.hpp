#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "oribi/backend/abi.hpp"
#include "oribi/model.hpp"

namespace oribi::detail {

/// What `fit` is to do next.
struct Intent {
  bool stops = false;
  bool interrupts = false;
  bool watches_batches = false;
  std::int64_t steps = 0;  ///< The most to queue at once.

  bool ends() const { return stops || interrupts; }
};

/// Consecutive samples.
struct Shard {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// The ranks of a job, while they fit one model. All of them call its functions together, but for those on shards.
class ProcessGroup {
 public:
  /// Waits for the others, and throws on all of them unless their `terms` are the same. Each is such as "3 epochs".
  ProcessGroup(const Model& model, const std::vector<std::string>& terms);
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  ~ProcessGroup();

  /// Waits for the others. Without this, the job fails when the process ends.
  void finish();

  const backend::Ranks& ranks() const { return *ranks_; }
  /// See backend::Table::connect.
  void* link() const { return link_; }
  /// Such as "2 ranks, with gradients summed by MPI".
  std::string description() const;

  /// This rank's shard of so many samples. Shards differ by one sample at most.
  Shard shard_of(std::int64_t samples) const;
  /// The samples that this rank's steps over `samples` take. Where its shard of a batch is empty it takes one, whose
  /// results do not count, so that its step has the same form and draws as many random keys as the others'.
  std::int64_t rows_for(std::int64_t samples, std::int64_t batch_size) const;
  /// Those samples.
  std::vector<std::int64_t> own_order(std::span<const std::int64_t> order, std::int64_t batch_size) const;

  /// Any rank can stop all, and the shortest burst counts. All take the learning rate of rank 0.
  Intent agree(const Intent& own) const;
  /// Sets the times to those of the slowest rank.
  void agree(EpochReport& report) const;
  /// Of a float64 tensor, on the CPU.
  Tensor sum(const Tensor& own) const;

 private:
  void connect();

  Model model_;
  const backend::Ranks* ranks_;
  bool was_follower_;
  void* link_ = nullptr;
  std::string summed_by_ = "MPI";
};

/// The model's requests to stop, and the rest of `own`, as all ranks see them. There may be no group.
Intent agreed_intent(const Model& model, const ProcessGroup* group, Intent own = {});

}  // namespace oribi::detail
