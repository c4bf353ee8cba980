#pragma once

namespace oribi::detail {

/// This process's number among those that a launcher started on this machine, else 0. It does not start MPI, so a model
/// is on its rank's GPU before `fit` is called.
int local_rank();

}  // namespace oribi::detail
