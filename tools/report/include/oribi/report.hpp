#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "oribi/export.h"
#include "oribi/history.hpp"
#include "oribi/model.hpp"

namespace oribi {

struct ReportOptions {
  std::string title{};                 ///< By default the model's name.
  std::vector<std::string> command{};  ///< The program and arguments that repeat the run.
  /// More rows for the table of settings, such as {"Seed", "7"}.
  std::vector<std::pair<std::string, std::string>> settings{};
  std::int64_t mistakes = 24;  ///< How many of the worst to show.
};

/// Writes one self-contained HTML page: plots of `history`, the versions and settings in force and, if the model
/// classifies `validation_data`, its confusion matrix and worst mistakes there.
ORIBI_API void write_report(const std::string& path, const Model& model, const History& history,
                            const ValidationData& validation_data = {}, const ReportOptions& options = {});

}  // namespace oribi
