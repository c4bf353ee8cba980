#include <algorithm>
#include <limits>
#include <stdexcept>

#include "lowering/lowering.hpp"

namespace oribi::opencl {
namespace {

using Strides = std::array<std::int64_t, max_rank>;

bool is_real(Type type) { return type == Type::float32 || type == Type::float64; }

/// Along the axes of `y`.
Strides broadcast_strides(const Operand& x, const Operand& y) {
  Strides strides{};
  std::int64_t step = 1;
  for (std::int64_t back = 1; back <= std::min(x.rank, y.rank); ++back) {
    if (x.dims[x.rank - back] != 1) strides[y.rank - back] = step;
    step *= x.dims[x.rank - back];
  }
  return strides;
}

Task cast_task(const Operand& x, const Operand& y) {
  if (x.type == y.type) return Task("cast", {"cast"}, as_bits(y).type).reads("x", as_bits(x)).writes("y", as_bits(y));
  if (!is_real(x.type) || is_real(y.type)) return Task("cast", {"cast"}, y.type).reads("x", x).writes("y", y);
  constexpr double beyond = std::numeric_limits<double>::infinity();
  Task task("cast", {"saturate"}, y.type);
  task.reads("x", x).writes("y", y).value("lowest", -beyond).value("highest", beyond).define("FROM", type_name(x.type));
  return task;
}

Task unary_task(Unary kind, const Operand& x, const Operand& y) {
  Task task("unary", {"unary"}, y.type);
  task.reads("x", x).writes("y", y).index("kind", static_cast<std::int64_t>(kind));
  const std::initializer_list<std::pair<const char*, Unary>> kinds{
      {"EXP", Unary::exp},          {"EXPM1", Unary::expm1}, {"LOG", Unary::log},   {"SQRT", Unary::sqrt},
      {"SIN", Unary::sin},          {"COS", Unary::cos},     {"TANH", Unary::tanh}, {"ERF", Unary::erf},
      {"FLOOR", Unary::floor},      {"SIGN", Unary::sign},   {"RELU", Unary::relu}, {"SIGMOID", Unary::sigmoid},
      {"SOFTPLUS", Unary::softplus}};
  for (const auto& [name, value] : kinds) task.define(std::string("UNARY_") + name, static_cast<std::int64_t>(value));
  return task;
}

/// A side that is absent stands for the number.
Task binary_task(const std::string& op, Binary kind, const Operand& left, const Operand& right, double number,
                 const Operand& y) {
  Task task(op, {"walk", "binary"}, y.type);
  task.may_read("left", left, y.type).may_read("right", right, y.type).writes("y", y);
  task.value("number", number).index("kind", static_cast<std::int64_t>(kind));
  add_walk(task, y, {{"left_strides", broadcast_strides(left, y)}, {"right_strides", broadcast_strides(right, y)}});
  const std::initializer_list<std::pair<const char*, Binary>> kinds{
      {"ADD", Binary::add},         {"SUBTRACT", Binary::subtract},    {"MULTIPLY", Binary::multiply},
      {"DIVIDE", Binary::divide},   {"POWER", Binary::power},          {"MAXIMUM", Binary::maximum},
      {"MINIMUM", Binary::minimum}, {"EQUAL", Binary::equal},          {"NOT_EQUAL", Binary::not_equal},
      {"LESS", Binary::less},       {"LESS_EQUAL", Binary::less_equal}};
  for (const auto& [name, value] : kinds) task.define(std::string("BINARY_") + name, static_cast<std::int64_t>(value));
  return task;
}

/// For `node`, with these operands in place of its own.
Task elementwise_task(const Node& node, const std::vector<Operand>& inputs, const Operand& y) {
  const Operand& x = inputs[0];
  if (is_op(&node, Op::cast)) return cast_task(x, y);
  if (is_op(&node, Op::unary)) return unary_task(node.attributes.as<Unary>(), x, y);
  if (is_op(&node, Op::binary)) return binary_task(name_of(node.op), node.attributes.as<Binary>(), x, inputs[1], 0, y);
  if (is_op(&node, Op::binary_scalar)) {
    const auto [kind, number, reversed] = node.attributes.as<BinaryScalar>();
    Operand values = y;  // The node may see them in another shape.
    values.buffer = x.buffer;
    values.offset = x.offset;
    return binary_task(name_of(node.op), kind, reversed != 0 ? Operand() : values, reversed != 0 ? values : Operand(),
                       number, y);
  }
  Task task(name_of(node.op), {name_of(node.op)}, y.type);
  if (is_op(&node, Op::affine)) {
    const auto [scale, offset] = node.attributes.as<Affine>();
    return task.reads("x", x).writes("y", y).value("scale", scale).value("offset", offset);
  }
  return task.reads("condition", x).reads("left", inputs[1]).reads("right", inputs[2]).writes("y", y);
}

/// Moving values needs none, nor do a step's totals and its learning rate.
bool needs_float64(const Node& node) {
  if (class_of(node.op) == OpClass::movement || class_of(node.op) == OpClass::opaque) return false;
  if (is_op(&node, Op::cast) && node.inputs[0].type == node.outputs[0].type) return false;
  const auto is_wide = [](const Operand& operand) { return operand.type == Type::float64; };
  return (!is_op(&node, Op::optimizer_update) && std::ranges::any_of(node.inputs, is_wide)) ||
         (!is_op(&node, Op::accumulate) && std::ranges::any_of(node.outputs, is_wide));
}

}  // namespace

void lower_elementwise(Lowering& lowering, const Node& node) {
  const Operand& y = node.outputs[0];
  lowering.emit_each(node, elementwise_task(node, {node.inputs.begin(), node.inputs.end()}, y), y.size());
}

void lower_uniform(Lowering& lowering, const Node& node) {
  const Operand& y = node.outputs[0];
  lowering.emit_each(node, Task(name_of(node.op), {"uniform"}, y.type).reads("key", node.inputs[0]).writes("y", y),
                     y.size());
}

// A learning rate's schedule is made of such ops on single values.
bool lower_without_float64(Lowering& lowering, const Node& node) {
  if (lowering.hardware.has_float64 || !needs_float64(node)) return false;
  const std::string lack = lowering.hardware.facts.hardware + " has no float64";
  const Operand& y = node.outputs[0];
  if (!is_plain_map(node.op) || y.size() != 1) {
    throw std::runtime_error(lack + ", which " + name_of(node.op) + " was given; use float32, or another device");
  }
  lowering.notices.tell(lack +
                        ", so single values of that type, such as a scheduled learning rate, are computed in float32");
  const auto convert = [&](const char* section, const Operand& from, const Operand& to) {
    lowering.emit_each(node, Task(section, {"float64_bits", section}, Type::float32).reads("x", from).writes("y", to),
                       1);
  };
  std::vector<Operand> inputs(node.inputs.begin(), node.inputs.end());
  for (Operand& input : inputs) {
    if (input.type != Type::float64) continue;
    const Operand wide = std::exchange(input, lowering.builder.scratch(Type::float32, 1));
    convert("narrow", as_bits(wide), input);
  }
  const Operand result = y.type == Type::float64 ? lowering.builder.scratch(Type::float32, 1) : y;
  lowering.emit_each(node, elementwise_task(node, inputs, result), 1);
  if (y.type == Type::float64) convert("widen", result, as_bits(y));
  return true;
}

}  // namespace oribi::opencl
