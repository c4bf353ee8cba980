// A folder that passes for a machine with a healthy NVIDIA set-up, for a test to break.
#pragma once

#include <string>
#include <vector>

#include "oribi/config.hpp"
#include "oribi/detail/process.hpp"
#include "support/testing.hpp"

namespace oribi::testing {

using Texts = std::vector<std::string>;

class StagedMachine {
 public:
  StagedMachine();

  std::string path(const std::string& name) const { return folder_ / name; }
  /// Makes the file and its folders.
  void write(const std::string& name, const std::string& text = "") const;
  void remove(const std::string& name) const;
  /// Puts a stand-in library there. `settings` are such as "init 34".
  void install(const std::string& name, const std::string& settings = "") const;
  /// Leaves a driver's library that does not load, since the system's must not be found in its place.
  void remove_driver() const;

  /// A copy of the oribi program, away from the build's modules.
  detail::ChildResult oribi(const Texts& words) const;
  /// The report of `oribi doctor --json`. Its exit status must agree with it.
  Config doctor(Texts flags = {}) const;

  detail::EnvironmentChanges environment;

 private:
  TemporaryFolder folder_;
};

void check_mentions(const std::string& text, const Texts& parts);
/// The report must have a finding on `subject` with this status, whose fields hold each of `parts`.
void check_finding(const Config& report, const std::string& subject, const std::string& status, const Texts& parts);

}  // namespace oribi::testing
