// Joins and leaves the job, and is the module's entry point.
#include "oribi/backend/job.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

#include "cores.hpp"
#include "oribi/backend/shared_library.hpp"
#include "sum_thread.hpp"

namespace oribi::mpi {
namespace {

backend::Job job;
/// A GPU's sums run behind the thread that trains, so the two have no common order and need a communicator each.
MPI_Comm control = MPI_COMM_NULL;
SumThread* sums = nullptr;
std::atomic<bool> is_working{false};

/// Its errors end the job whatever the program has chosen, so that no step goes on from half a sum.
MPI_Comm new_communicator() {
  MPI_Comm ranks = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &ranks);
  MPI_Comm_set_errhandler(ranks, MPI_ERRORS_ARE_FATAL);
  return ranks;
}

void gather(const void* own, void* all, std::int64_t bytes) {
  MPI_Allgather(own, static_cast<int>(bytes), MPI_BYTE, all, static_cast<int>(bytes), MPI_BYTE, control);
}

void broadcast(void* bytes, std::int64_t count) {
  for (std::int64_t done = 0; done < count; done += most_at_once) {
    MPI_Bcast(static_cast<char*>(bytes) + done, static_cast<int>(std::min(count - done, most_at_once)), MPI_BYTE, 0,
              control);
  }
}

/// A rank that is not about to do what this one is, or -1.
int rank_out_of_step(bool is_ending) {
  std::array last{-1, -1};  // Of those that work, and of those that end.
  last[is_ending ? 1 : 0] = job.ranks.rank;
  MPI_Allreduce(MPI_IN_PLACE, last.data(), last.size(), MPI_INT, MPI_MAX, control);
  return last[is_ending ? 0 : 1];
}

std::int32_t begin_work() {
  is_working = true;
  return rank_out_of_step(false);
}

bool has_finalized() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  return finalized != 0;
}

/// MPI_Finalize waits for all ranks, even those that wait for this one. Without it, mpirun ends them and fails.
void leave() {
  if (!is_working && !has_finalized() && rank_out_of_step(true) < 0) MPI_Finalize();
}

/// Gives the problem, or null.
const char* start_mpi() {
  if (has_finalized()) return "the program has already called MPI_Finalize";
  int is_started = 0;
  int threading = MPI_THREAD_SINGLE;
  MPI_Initialized(&is_started);
  if (is_started != 0) {
    MPI_Query_thread(&threading);
  } else if (MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &threading) != MPI_SUCCESS) {
    return "MPI does not start";
  }
  if (threading != MPI_THREAD_MULTIPLE) {
    return is_started != 0 ? "the program must start MPI with MPI_Init_thread and MPI_THREAD_MULTIPLE"
                           : "this build of MPI lacks MPI_THREAD_MULTIPLE";
  }
  control = new_communicator();
  if (is_started == 0) std::atexit(leave);
  return nullptr;
}

}  // namespace
}  // namespace oribi::mpi

extern "C" ORIBI_MODULE_EXPORT const oribi::backend::Job* oribi_join_job(std::uint32_t version, const char** problem) {
  using namespace oribi;
  using namespace oribi::mpi;
  *problem = version == backend::abi_revision
                 ? start_mpi()
                 : "the MPI module belongs to another version of oribi; rebuild or reinstall it";
  if (*problem != nullptr) return nullptr;
  MPI_Comm_rank(control, &job.ranks.rank);
  MPI_Comm_size(control, &job.ranks.count);
  job.core_sharers = settle_on_cores(control);
  sums = new SumThread(new_communicator());
  job.ranks.gather = gather;
  job.ranks.begin_sum = [](void* values, backend::Type type, std::int64_t count) { sums->begin(values, type, count); };
  job.ranks.end_sum = [](const void* values) { sums->wait_for(values); };
  job.broadcast = broadcast;
  job.begin_work = begin_work;
  job.end_work = [] { is_working = false; };
  return &job;
}
