#pragma once

#include "oribi/backend/device.hpp"
#include "runtime.hpp"

namespace oribi::cuda {

/// Table::connect, for the calling thread's GPU. The link is an NCCL communicator.
Connection connect_by_nccl(const Ranks& ranks);

/// Queues the sum of `values` over the ranks, in place.
void launch_nccl_sum(const AllReduce& sum, void* values, cudaStream_t stream);

}  // namespace oribi::cuda
