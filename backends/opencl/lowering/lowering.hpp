// From a graph's nodes to tasks, and from those to kernels.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "compiler.hpp"
#include "oribi/backend/tails.hpp"
#include "task.hpp"

namespace oribi::opencl {

/// Tells the user each thing once.
class Notices {
 public:
  explicit Notices(void (*notice)(const char*)) : notice_(notice) {}

  void tell(const std::string& text) {
    std::unique_lock lock(mutex_);
    if (!told_.insert(text).second) return;
    lock.unlock();
    notice_(text.c_str());
  }

 private:
  void (*notice_)(const char*);
  std::mutex mutex_;
  std::set<std::string> told_;
};

/// The `run` of a Kernel until `make_launches` has compiled its task.
struct PendingTask {
  Task task;
  void operator()(const Launch& /*launch*/) const {}
};

struct Lowering {
  ProgramBuilder& builder;
  const Hardware& hardware;
  Compiler& compiler;
  Notices& notices;

  /// By buffer: the gradients that are never written, because the optimizer adds up their parts itself.
  std::map<std::int32_t, Parts> deferred{};

  void emit(const Node& place, Task task) const;
  /// For a task whose sections define `element$`, which is then called with each index below `count`.
  void emit_each(const Node& place, Task task, std::int64_t count) const;
  /// For one that defines `finish$`, which gets the sum of the parts, `count` values long.
  void emit_sum(const Node& place, Task task, const Parts& parts, std::int64_t count, bool packed) const;
};

std::unique_ptr<Program> compile(const Graph& graph, const Options& options, const Hardware& hardware,
                                 Compiler& compiler, Notices& notices);

/// A compiled kernel takes smaller work-groups than its device does, as when it needs many registers.
struct GroupTooLarge : std::runtime_error {
  GroupTooLarge(const std::string& kernel, std::size_t most_items)
      : std::runtime_error("the driver runs the kernel " + kernel + " in work-groups of at most " +
                           std::to_string(most_items) + " items, and " + std::to_string(fewest_lanes) + " are needed"),
        most(most_items) {}

  std::size_t most;
};

/// Compiles the pending tasks, or throws GroupTooLarge. If they are specialized, those that need not wait for each
/// other share a launch.
std::vector<Kernel> make_launches(const std::vector<Kernel>& kernels, const Lowering& lowering, bool specialized);

/// Whether the tail can take four values at once, from results that are `width` wide.
bool takes_packs(const Tail& tail, std::int64_t width);
/// Puts the tail's sections in front of the task's own, and gives it the tail's operands.
Task with_tail(Task task, const Tail& tail, bool packed);
/// Emits a task that only sums parts and applies a tail.
void emit_finish(const Lowering& lowering, const Node& place, const std::string& name, const Parts& parts,
                 const Tail& tail);
/// Leaves the sum of a gradient's parts to the optimizer if nothing else wants it.
void deliver_gradient(Lowering& lowering, const Node& place, const Operand& gradient, const Parts& parts);

/// Adds what kernels/prelude.cl's WALK needs: the axes of `shape`, and the strides of some arrays along them.
void add_walk(Task& task, const Operand& shape,
              const std::map<std::string, std::array<std::int64_t, max_rank>>& strides);

/// Emits a task that clears `y`.
void emit_zeros(const Lowering& lowering, const Node& place, const Operand& y);
/// Emits the node if the device lacks the float64 that it needs, and returns true; or throws if there is no way to.
bool lower_without_float64(Lowering& lowering, const Node& node);

using Lower = void(Lowering& lowering, const Node& node);
Lower lower_elementwise, lower_uniform;
Lower lower_strided, lower_concatenate, lower_take, lower_take_grad;
Lower lower_reduce, lower_moments, lower_batch_norm, lower_batch_norm_grad_scale, lower_batch_norm_grad_input;
Lower lower_softmax;
Lower lower_matmul, lower_convolution;
Lower lower_windows, lower_grouped_filter_gradient;
Lower lower_advance, lower_next_key, lower_accumulate, lower_moving_average, lower_update;
Lower lower_all_reduce, lower_custom_kernel;

}  // namespace oribi::opencl
