#pragma once

#include <optional>
#include <string>

#include "oribi/config.hpp"
#include "oribi/export.h"
#include "oribi/history.hpp"

namespace oribi {
class Model;
}

namespace oribi::detail {

/// The result that a callback watches, and which way is better.
class ORIBI_API Monitor {
 public:
  /// `owner` names the callback in errors.
  Monitor(std::string owner, std::string name, std::string mode, double min_delta);

  /// Checks the name against the model's results, and settles the mode "auto".
  void attach(const Model& model);
  /// Throws, listing the names in `logs`, if it is not there.
  double read(const Logs& logs) const;
  /// What is not finite improves on nothing. All else improves on no reference.
  bool improves(double value, std::optional<double> reference) const;
  /// The `best` of a callback's saved state, if that watched the same result and is finite.
  std::optional<double> best_in(const Config& state) const;

 private:
  std::string owner_;
  std::string name_;
  std::string mode_;
  double min_delta_;
  bool higher_is_better_ = false;
};

}  // namespace oribi::detail
