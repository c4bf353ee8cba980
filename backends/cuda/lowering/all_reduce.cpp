#include "libraries/nccl.hpp"
#include "lowering/lowering.hpp"

namespace oribi::cuda {
namespace {

/// The stream calls this, on a thread of CUDA's, and waits for it.
void sum_staged_values(void* argument) {
  const AllReduce& sum = *static_cast<const AllReduce*>(argument);
  sum.ranks->begin_sum(sum.staging, sum.type, sum.count);
  sum.ranks->end_sum(sum.staging);
}

void launch_staged_sum(const AllReduce* sum, void* values, cudaStream_t stream) {
  const std::int64_t bytes = sum->count * size_of(sum->type);
  check(cudaMemcpyAsync(sum->staging, values, bytes, cudaMemcpyDeviceToHost, stream), "to copy from the GPU");
  check(cudaLaunchHostFunc(stream, sum_staged_values, const_cast<AllReduce*>(sum)), "to queue a sum on the host");
  check(cudaMemcpyAsync(values, sum->staging, bytes, cudaMemcpyHostToDevice, stream), "to copy to the GPU");
}

}  // namespace

// The first op queues the whole sum. In a graph, only what reads the values waits for it, so the second needs no
// kernel.
void lower_all_reduce(Lowering& lowering, const Node& node) {
  if (is_op(&node, Op::end_all_reduce)) return;
  const auto run = [values = node.outputs[0], sum = all_reduce_of(node)](const Launch& launch) {
    if (sum->link != nullptr) return launch_nccl_sum(*sum, launch.data<char>(values), stream_of(launch));
    launch_staged_sum(sum, launch.data<char>(values), stream_of(launch));
  };
  lowering.emit({"all_reduce", {}, {node.outputs.begin(), node.outputs.end()}, run});
}

}  // namespace oribi::cuda
