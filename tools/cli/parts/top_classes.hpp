#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "oribi/model.hpp"

namespace oribi::cli {

/// Throws a UsageError unless each of the model's outputs is one row of scores for a sample.
void check_has_classes(const Model& model);

/// Prints a line, or a JSON object, for each sample and output. Without `files`, samples go by their numbers.
void print_top_classes(const Model& model, const std::vector<Tensor>& outputs, const std::vector<std::string>& files,
                       std::int64_t top, bool as_json);

}  // namespace oribi::cli
