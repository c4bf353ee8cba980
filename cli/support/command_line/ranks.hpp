// --distributed.
#pragma once

#include <string>
#include <vector>

#include "command_line/arguments.hpp"

namespace oribi::cli {

Flag distributed_flag(bool& target);

/// Starts MPI, and tells whether this is rank 0. Any other rank prints only errors from now on, and must write no file.
bool join_ranks();

/// The command that starts `command` as this job was started.
std::vector<std::string> under_mpirun(const std::vector<std::string>& command);

}  // namespace oribi::cli
