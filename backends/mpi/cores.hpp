#pragma once

#include <mpi.h>

namespace oribi::mpi {

/// All ranks call this together. It undoes a binding that mpirun chose by itself and that leaves cores idle, and gives
/// the number of ranks on this one's cores, itself included.
int settle_on_cores(MPI_Comm ranks);

}  // namespace oribi::mpi
