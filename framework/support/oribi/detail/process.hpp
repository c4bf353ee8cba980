// This process and others.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace oribi::detail {

/// Variables to set in a child, or with no value to remove. It inherits all others.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>>;

struct ChildOptions {
  EnvironmentChanges environment{};
  double timeout_seconds = 60;  ///< Then it is killed.
};

struct ChildResult {
  int status = 0;     ///< -1 if it crashed or timed out.
  std::string crash;  ///< What ended it, such as "signal 11 (Segmentation fault)"; empty if it exited or timed out.
  bool timed_out = false;
  std::string out;
  std::string err;
};

/// Runs a program to its end, with no shell and no input. `words` starts with its path, which is not searched for.
/// Throws if it cannot be started. In a process that ignores SIGCHLD, every end but a time-out has the status 0.
ChildResult run_process(const std::vector<std::string>& words, const ChildOptions& options = {});

int process_id();
/// False also where that cannot be told.
bool process_has_ended(int id);

}  // namespace oribi::detail
