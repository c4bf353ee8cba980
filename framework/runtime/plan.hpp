#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "oribi/backend/memory_plan.hpp"
#include "passes/traced_graph.hpp"
#include "storage.hpp"

namespace oribi::detail {

/// Whether the settings ask for that, and the device has the type.
bool rounds_to_bfloat16(const DeviceState& device);

/// A graph compiled by its backend, with its arena laid out. Immutable, so threads may share it.
class Plan {
 public:
  /// Gives the memory, of so many bytes, that a kernel which runs once writes.
  using PackedMemory =
      std::function<std::shared_ptr<Storage>(const TracedGraph&, const backend::KernelInfo&, std::int64_t)>;

  /// Only a graph with constant buffers needs `packed_memory`. Its caller runs those kernels. A serial plan runs in
  /// its caller's thread alone.
  explicit Plan(TracedGraph graph, const PackedMemory& packed_memory = {}, bool is_serial = false);

  const TracedGraph& graph() const { return graph_; }
  DeviceState& device() const { return *graph_.device; }
  void* program() const { return program_.get(); }
  std::int64_t arena_bytes() const { return arena_.bytes; }
  const backend::List<backend::KernelInfo>& kernels() const { return info_.kernels; }

  /// The address of every buffer, given the arena's memory. Those of bound buffers are left for the caller to set.
  std::vector<backend::Address> addresses(void* arena) const;

 private:
  void compile(bool is_serial);
  void plan_memory(const PackedMemory& packed_memory);

  TracedGraph graph_;
  BackendObject program_;
  backend::ProgramInfo info_;
  ArenaLayout arena_;
  std::map<std::int32_t, std::shared_ptr<Storage>> packed_;  ///< By buffer.
};

/// A plan with memory of its own to run in. Running it allocates nothing.
class Replay {
 public:
  /// An arena holds nothing between uses, so this takes `shared_arena` if it is large enough. Its users must take
  /// turns. The inputs and results lie in `bound`, of `bound_bytes`, or else behind the temporaries in the arena.
  explicit Replay(std::shared_ptr<const Plan> plan, const std::shared_ptr<Storage>& shared_arena = nullptr,
                  const std::shared_ptr<Storage>& bound = nullptr);

  static std::int64_t bound_bytes(const Plan& plan);
  const std::shared_ptr<Storage>& arena() const { return arena_; }

  const Plan& plan() const { return *plan_; }
  /// Write the inputs here before a run, and read the results here after it.
  const std::vector<Tensor>& inputs() const { return inputs_; }
  const std::vector<Tensor>& results() const { return results_; }

  /// Before the first run: uses other memory in place of some that the plan has captured.
  void replace(const std::shared_ptr<Storage>& captured, const std::shared_ptr<Storage>& own);

  /// Queues `times` runs on `stream`.
  void run(void* stream, std::int64_t times = 1);
  /// Of one kernel, which runs several times for this, on whatever the last run left.
  double time_kernel(std::int64_t kernel) const;
  /// The memory that a run updates in place.
  const std::vector<std::shared_ptr<Storage>>& state() const { return state_; }

 private:
  std::shared_ptr<const Plan> plan_;
  std::shared_ptr<Storage> arena_;
  std::vector<Tensor> inputs_, results_;
  std::vector<std::shared_ptr<Storage>> state_;
  std::vector<backend::Address> addresses_;
  BackendObject prepared_;
  bool is_prepared_ = false;
};

}  // namespace oribi::detail
