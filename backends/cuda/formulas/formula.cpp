#include "formulas/formula.hpp"

#include <algorithm>
#include <map>

#include "oribi/backend/program.hpp"

namespace oribi::cuda {
namespace {

using Action = Step::Action;

Path path_of(const Node& node, const Operand& input) {
  const Operand& result = node.outputs[0];
  return is_op(&node, Op::strided_read) ? Path(result, node.attributes.as<Strided>()) : Path::broadcast(result, input);
}

/// The step for a node, without its slots. An affine op on integers needs one more before it.
Step step_of(const Node& node) {
  const bool gives_floats = node.outputs[0].type == Type::float32;
  const Action binary = gives_floats ? Action::binary : Action::integer_binary;
  const auto word = [](double value) { return steps::word(static_cast<float>(value)); };
  const auto kind = [](auto value) { return static_cast<std::uint8_t>(value); };
  if (is_op(&node, Op::unary)) return {Action::unary, kind(node.attributes.as<Unary>())};
  if (is_op(&node, Op::binary)) return {binary, kind(node.attributes.as<Binary>())};
  if (is_op(&node, Op::binary_scalar)) {
    const auto op = node.attributes.as<BinaryScalar>();
    const Word number = gives_floats ? word(op.value) : static_cast<Word>(convert<std::int32_t>(op.value));
    return {.action = binary, .kind = kind(op.kind), .reversed = op.reversed != 0, .number = number};
  }
  if (is_op(&node, Op::affine)) {
    const auto line = node.attributes.as<Affine>();
    return {.action = Action::affine, .number = word(line.scale), .offset = word(line.offset)};
  }
  if (is_op(&node, Op::where)) return {.action = Action::where, .number = gives_floats ? ~word(-0.0) : ~Word{0}};
  if (is_op(&node, Op::relu_grad)) return {.action = Action::gate, .number = word(node.attributes.as<double>())};
  if (gives_floats == (node.inputs[0].type == Type::float32)) return {};
  return {gives_floats ? Action::to_float : Action::to_integer};
}

/// The action that does just what this step does, if there is one; else the step's own.
Action narrowest_action(const Step& step) {
  using enum Action;
  // In the order of Unary and of Binary. Which of two equals a maximum takes shows in the sign of a zero.
  constexpr std::array unaries{exp, expm1, log, sqrt, unary, unary, tanh, erf, floor, sign, relu, sigmoid, softplus};
  constexpr std::array binaries{add,     subtract, multiply,  divide, binary,    maximum,
                                minimum, equal,    not_equal, less,   less_equal};
  constexpr std::array reversed{add,    subtract_from, multiply,  divide_into, binary,       binary,
                                binary, equal,         not_equal, greater,     greater_equal};
  if (step.action == unary) return unaries.at(step.kind);
  return step.action == binary ? (step.reversed ? reversed : binaries).at(step.kind) : step.action;
}

/// First numbers every input and result as a value, then gives slots to the values that need one.
class Encoder {
 public:
  void add(const Member& member) {
    const Node& node = *member.node;
    std::vector<int> operands;
    for (const Operand& input : node.inputs) operands.push_back(value_of(node, input));
    Step step = step_of(node);
    if (step.action == Action::affine && node.inputs[0].type != Type::float32)
      operands = {append({Action::to_float}, operands)};
    if (member.is_output) {
      step.output = static_cast<std::int8_t>(formula_.outputs.size());
      formula_.outputs.push_back(node.outputs[0]);
    }
    const bool is_idle = step.action == Action::copy && !member.is_output;
    results_[node.outputs[0].buffer] = is_idle ? operands[0] : append(step, operands);
  }

  std::optional<Formula> finish() {
    if (formula_.inputs.size() > Formula::most_inputs || formula_.outputs.size() > Formula::most_outputs ||
        uses_.size() > Formula::most_steps) {
      return std::nullopt;
    }
    for (std::size_t i = 0; i < formula_.inputs.size(); ++i) occupants_.push_back(input_value(i));
    for (int i = 0; i < std::ssize(uses_); ++i) {
      Step& step = formula_.steps[i];
      step.first = slot_of(uses_[i][0]);
      step.second = slot_of(uses_[i][1]);
      step.third = slot_of(uses_[i][2]);
      if (is_used_after(i, i)) step.kept = keep(i);
    }
    formula_.slots = static_cast<int>(occupants_.size());
    return formula_.slots <= Formula::most_slots ? std::optional(formula_) : std::nullopt;
  }

 private:
  /// A step's result has the step's number. This stands for no value, or for the running one.
  static constexpr int nothing = -1;
  static int input_value(std::size_t input) { return nothing - 1 - static_cast<int>(input); }

  int value_of(const Node& node, const Operand& input) {
    if (const auto found = results_.find(input.buffer); found != results_.end()) return found->second;
    const Path path = path_of(node, input);
    for (std::size_t i = 0; i < formula_.inputs.size(); ++i) {
      const Operand& known = formula_.inputs[i];
      if (known.buffer == input.buffer && known.offset == input.offset && known.type == input.type &&
          known.size() == input.size() && formula_.paths[i] == path) {
        return input_value(i);
      }
    }
    formula_.inputs.push_back(input);
    formula_.paths.push_back(path);
    return input_value(formula_.inputs.size() - 1);
  }

  int append(Step step, std::vector<int> operands) {
    const int running = static_cast<int>(uses_.size()) - 1;
    const bool is_binary = step.action == Action::binary || step.action == Action::integer_binary;
    if (is_binary && operands.size() == 2 && operands[1] == running) {
      std::swap(operands[0], operands[1]);
      step.reversed = true;
    }
    if (operands[0] == running) operands[0] = nothing;
    operands.resize(3, nothing);
    uses_.push_back(std::move(operands));
    step.action = narrowest_action(step);
    formula_.steps.push_back(step);
    return running + 1;
  }

  bool is_used_after(int value, int step) const {
    return std::any_of(uses_.begin() + step + 1, uses_.end(),
                       [&](const std::vector<int>& used) { return std::ranges::count(used, value) > 0; });
  }

  std::int8_t slot_of(int value) const {
    if (value == nothing) return Step::none;
    return static_cast<std::int8_t>(std::ranges::find(occupants_, value) - occupants_.begin());
  }

  std::int8_t keep(int step) {
    const auto spent = std::ranges::find_if(occupants_, [&](int value) { return !is_used_after(value, step); });
    (spent != occupants_.end() ? *spent : occupants_.emplace_back()) = step;
    return slot_of(step);
  }

  Formula formula_;
  std::map<std::int32_t, int> results_;  ///< The value in each member's buffer.
  std::vector<std::vector<int>> uses_;   ///< The values that each step takes from slots.
  std::vector<int> occupants_;           ///< The value in each slot.
};

}  // namespace

bool fits_formula(const Node& node) {
  constexpr std::int64_t most_values = 1 << 30;
  if (!is_plain_map(node.op) && node.op != Op::relu_grad && node.op != Op::strided_read) return false;
  const auto is_words = [](const Operand& operand) {
    return operand.type == Type::float32 || operand.type == Type::int32;
  };
  const auto can_be_read = [&](const Operand& input) {
    return (is_words(input) || input.type == Type::uint8) && input.size() <= most_values &&
           path_of(node, input).axes.size() <= Formula::most_axes;
  };
  const Operand& result = node.outputs[0];
  return is_words(result) && result.size() <= most_values && std::ranges::all_of(node.inputs, can_be_read);
}

std::optional<Formula> formula_of(const std::vector<Member>& members) {
  Encoder encoder;
  for (const Member& member : members) encoder.add(member);
  std::optional<Formula> formula = encoder.finish();
  if (formula)
    formula->name = members.size() == 1 ? name_of(members[0].node->op) : std::to_string(members.size()) + " ops";
  return formula;
}

}  // namespace oribi::cuda
