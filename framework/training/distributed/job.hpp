// The processes that mpirun started, and small exchanges between their hosts. All ranks must call each together.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "oribi/backend/job.hpp"
#include "oribi/tensor.hpp"

namespace oribi::detail {

/// The first call loads the MPI module, starts MPI, and lowers the usable cores to this rank's share.
const backend::Job& job();

/// The values of all ranks, in their order. Each rank gives equally many.
template <class T>
std::vector<T> from_each_rank(const std::vector<T>& own) {
  static_assert(std::is_trivially_copyable_v<T>);
  std::vector<T> all(own.size() * job().ranks.count);
  job().ranks.gather(own.data(), all.data(), static_cast<std::int64_t>(own.size() * sizeof(T)));
  return all;
}

/// For each flag, whether any rank has it.
std::vector<bool> on_any_rank(const std::vector<bool>& own);

/// What that rank gives. A tensor may be undefined, and comes back on the CPU.
std::string from_rank_0(std::string own);
Tensor from_rank_0(const Tensor& own);

}  // namespace oribi::detail
