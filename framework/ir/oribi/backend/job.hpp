// What the core and the MPI module exchange. Like abi.hpp, any change here needs a new abi_revision.
#pragma once

#include <cstdint>

#include "oribi/backend/abi.hpp"

namespace oribi::backend {

/// This process's place in a job. It lasts until the process ends.
struct Job {
  Ranks ranks;
  std::int32_t core_sharers = 1;  ///< The ranks that run on the cores of this one, itself included.
  /// Gives every rank the bytes of rank 0.
  void (*broadcast)(void* bytes, std::int64_t count) = nullptr;
  /// Waits for all ranks, and gives -1, or the number of one that is ending instead. A process that ends between this
  /// and `end_work` fails the job, since the others would wait for it for ever.
  std::int32_t (*begin_work)() = nullptr;
  void (*end_work)() = nullptr;
};

/// The module exports one C function of this type, to be called once. It starts MPI, or gives null and the problem.
using JobEntryPoint = const Job* (*)(std::uint32_t version, const char** problem);
inline constexpr const char* job_entry_point_name = "oribi_join_job";

}  // namespace oribi::backend
