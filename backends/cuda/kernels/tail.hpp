// The work that a kernel does on its results on their way to memory, and the kernels that take such a tail.
#pragma once

#include <string>
#include <vector>

#include "kernels/kernels.hpp"
#include "oribi/backend/patterns.hpp"

namespace oribi::cuda {

/// The gradient of a 2x2 max pool with strides of 2 and no padding: each value goes to its window's winner.
struct Unpool {
  Operand winner;  ///< Absent if there is no such step.
  Operand output;
};

struct Tail {
  Epilogue stages;
  Unpool unpool{};

  /// No work: results go straight to `output`.
  static Tail plain(const Operand& output) {
    Tail tail;
    tail.stages.output = output;
    return tail;
  }

  bool unpools() const { return unpool.winner.buffer >= 0; }
  bool empty() const { return stages.empty() && !unpools(); }
  const Operand& output() const { return unpools() ? unpool.output : stages.output; }
  std::string suffix() const { return stages.suffix() + (unpools() ? "+max_pool_grad" : ""); }
  std::vector<Operand> reads_with(std::vector<Operand> inputs) const {
    inputs.push_back(unpool.winner);
    return stages.reads_with(std::move(inputs));
  }
};

/// Whether a tail can take its values four at a time.
inline bool takes_packs(const Tail& tail) {
  const Epilogue& stages = tail.stages;
  return packs_of_four(stages.output.size(), {stages.bias, stages.gate, tail.unpool.winner, tail.output()}) &&
         (stages.bias.buffer < 0 || stages.bias.size() % 4 == 0) &&
         (!tail.unpools() || tail.unpool.output.last_dim() % 4 == 0);
}

/// Sums `count` arrays that lie `stride` values apart in `parts`, in order, and passes the sum through the tail.
void launch_finish(const Operand& parts, std::int64_t count, std::int64_t stride, const Tail& tail,
                   const Launch& launch);

using TailLauncher = void(const OpArguments&, const Tail&, const Launch&);
TailLauncher launch_max_pool, launch_max_pool_grad, launch_average_pool, launch_average_pool_grad;
/// Of two float arrays of one shape.
TailLauncher launch_add;
TailLauncher launch_grouped_conv, launch_grouped_conv_grad_input;

}  // namespace oribi::cuda
