// The kernels that take a tail. Here, its pool gradient is always that of 2x2 windows.
#pragma once

#include "kernels/kernels.hpp"
#include "oribi/backend/tails.hpp"

namespace oribi::cuda {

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
