#include "cores.hpp"

#include <dirent.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

namespace oribi::mpi {
namespace {

cpu_set_t cores_of(pid_t process) {
  cpu_set_t cores{};
  sched_getaffinity(process, sizeof(cores), &cores);
  return cores;
}

std::vector<cpu_set_t> cores_of_each_rank(MPI_Comm machine) {
  int count = 0;
  MPI_Comm_size(machine, &count);
  const cpu_set_t own = cores_of(0);
  std::vector<cpu_set_t> all(count);
  MPI_Allgather(&own, sizeof(own), MPI_BYTE, all.data(), sizeof(own), MPI_BYTE, machine);
  return all;
}

/// Unless told otherwise, Open MPI gives each of two ranks a single core, and each of more a single socket.
bool is_bound_by_default() {
  constexpr std::array choices{"OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_cpu_list",
                               "OMPI_MCA_hwloc_base_cpu_set",        "OMPI_MCA_orte_rankfile",
                               "OMPI_MCA_rmaps_base_cpus_per_rank",  "OMPI_MCA_rmaps_base_mapping_policy",
                               "OMPI_MCA_rmaps_rank_file_path"};
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  return is_set("OMPI_MCA_orte_bound_at_launch") && std::ranges::none_of(choices, is_set);
}

void move_all_threads_to(const cpu_set_t& cores) {
  DIR* const threads = opendir("/proc/self/task");
  if (threads == nullptr) return;
  while (const dirent* entry = readdir(threads)) {
    if (const int id = std::atoi(entry->d_name); id > 0) sched_setaffinity(id, sizeof(cores), &cores);
  }
  closedir(threads);
}

}  // namespace

int settle_on_cores(MPI_Comm ranks) {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  cpu_set_t used{};
  for (const cpu_set_t& cores : cores_of_each_rank(machine)) CPU_OR(&used, &used, &cores);
  const cpu_set_t of_launcher = cores_of(getppid());
  if (is_bound_by_default() && CPU_COUNT(&used) < CPU_COUNT(&of_launcher)) move_all_threads_to(of_launcher);

  const auto meets_own = [own = cores_of(0)](cpu_set_t cores) {
    CPU_AND(&cores, &cores, &own);
    return CPU_COUNT(&cores) > 0;
  };
  const auto sharers = static_cast<int>(std::ranges::count_if(cores_of_each_rank(machine), meets_own));
  MPI_Comm_free(&machine);
  return std::max(sharers, 1);
}

}  // namespace oribi::mpi
