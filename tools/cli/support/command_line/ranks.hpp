// --distributed.
#pragma once

#include <string>
#include <vector>

#include "command_line/arguments.hpp"

namespace oribi::cli {

Flag distributed_flag(bool& target);

/// Starts MPI if `distributed`, and tells whether this process leads. Any rank but 0 prints only errors from now on,
/// and must write no file. Processes that mpirun started without the flag each lead, with a notice.
bool join_ranks(bool distributed);

/// The command that starts `command` as this job was started.
std::vector<std::string> under_mpirun(const std::vector<std::string>& command);

}  // namespace oribi::cli
