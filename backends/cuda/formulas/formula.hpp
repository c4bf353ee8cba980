// Elementwise ops on arrays of one size, as a short program that one kernel interprets. Compiling it instead would need
// NVRTC, and would delay the first step.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formulas/path.hpp"
#include "formulas/step.hpp"

namespace oribi::cuda {

struct Formula {
  static constexpr std::size_t most_inputs = 12;
  static constexpr std::size_t most_outputs = 8;
  static constexpr std::size_t most_steps = 64;
  static constexpr std::size_t most_axes = 5;
  static constexpr int most_slots = 24;

  std::vector<Operand> inputs, outputs;
  std::vector<Path> paths;  ///< Of each input, whose values start out in the slot of its number.
  std::vector<Step> steps;
  int slots = 0;
  std::string name;
};

/// The attribute of Op::formula, whose operands are the formula's.
struct FormulaCall {
  const Formula* formula = nullptr;
};

/// Whether a formula can compute this node: an elementwise op or a strided read, with float32 or int32 results.
bool fits_formula(const Node& node);

struct Member {
  const Node* node;
  bool is_output;
};
/// Members come in order, and take each other's results whole and element for element. Empty beyond the limits.
std::optional<Formula> formula_of(const std::vector<Member>& members);

}  // namespace oribi::cuda
