// Runs the oribi program, on the device under test, and makes small files for it.
#pragma once

#include <string>

#include "examples/process.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/oribi.hpp"

namespace oribi::testing {

Words oribi_command(const Words& words);
/// It must succeed.
Outcome run_oribi(const Words& words);
/// It must end with this status, and name each of `fragments` on standard error.
Outcome check_refused(const Words& words, int status, const Words& fragments, const ProcessOptions& options = {});

class Workspace : public TemporaryFolder {
 public:
  // Each gives the new file's path.
  std::string array(const std::string& name, const Tensor& values) const;
  std::string model(const std::string& name, const Model& saved) const;
  /// Of one colour.
  std::string picture(const std::string& name, const Tensor& rgb, Size2D size = 6) const;
  /// A folder for each class, of four pictures in which the channel of the class's number is bright.
  std::string classes(const std::string& name, const Words& class_names) const;
};

/// y = x, with one weight, for the mean squared error.
Model line_model(const Optimizer& optimizer);
/// Scores the three channels of a 4x4 picture by their means.
Model channel_means();
/// From inputs a and b of two values each to the outputs "sum" and "gap" = w (a - b), with w = (1, 1).
Model sum_and_gap();

}  // namespace oribi::testing
