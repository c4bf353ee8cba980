#include "local_rank.hpp"

#include <algorithm>
#include <charconv>

#include "oribi/detail/system.hpp"

namespace oribi::detail {

int local_rank() {
  int rank = 0;
  // Open MPI, MPICH, and Slurm, which also sets its own for an mpirun that it starts.
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}) {
    const std::optional<std::string> value = environment(name);
    if (value && std::from_chars(value->data(), value->data() + value->size(), rank).ec == std::errc()) break;
  }
  return std::max(rank, 0);
}

}  // namespace oribi::detail
