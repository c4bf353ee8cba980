#pragma once

#include <cstdint>
#include <vector>

#include "runtime.hpp"

namespace oribi::cuda {

using OwnedGraph = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

/// `repeats` runs of the kernels as one CUDA graph. A kernel waits only for those whose memory it conflicts with, so
/// independent ones, such as a layer's two gradients, run side by side.
OwnedGraph capture(const std::vector<Kernel>& kernels, const Address* addresses, int repeats);

/// A program at fixed addresses.
class ReplayGraph {
 public:
  ReplayGraph(const Program& program, const Address* addresses);
  void launch(cudaStream_t stream, std::int64_t times);

 private:
  const Program* program_;
  const Address* addresses_;
  OwnedGraph single_;
  OwnedGraph several_;  ///< Made when first needed; it saves the gap between graph launches.
  bool is_short_ = false;
};

}  // namespace oribi::cuda
