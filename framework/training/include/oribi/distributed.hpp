// For programs that `mpirun` starts, and that set `distributed` in `fit`. The first call starts MPI, and throws if
// oribi has no MPI module.
#pragma once

#include "oribi/export.h"

namespace oribi {

/// This process's number, from 0. Rank 0 is the one that should print and save.
ORIBI_API int distributed_rank();
/// The number of processes.
ORIBI_API int distributed_size();

}  // namespace oribi
