// The CUDA backend's formulas, run on the host: a graph must give the same bits with them as op by op.
#include "formulas/grouping.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "oribi/backend/program.hpp"
#include "oribi/random.hpp"
#include "test_graph.hpp"

namespace oribi::cuda {
namespace {

using steps::real;
using steps::word;
using Memory = std::vector<std::vector<Word>>;

Word combined(Binary kind, Type type, Word a, Word b) {
  if (type == Type::float32) return word(evaluate(kind, real(a), real(b)));
  return static_cast<Word>(evaluate(kind, static_cast<std::int32_t>(a), static_cast<std::int32_t>(b)));
}

/// Element `i` of a plain node's result.
Word element_of(const Node& node, const Memory& memory, std::int64_t i) {
  const auto at = [&](int input, std::int64_t position) {
    return memory[node.inputs[input].buffer].at(position % node.inputs[input].size());
  };
  const Type type = node.outputs[0].type;
  const Word x = at(0, i);
  const float number =
      node.inputs[0].type == Type::float32 ? real(x) : static_cast<float>(static_cast<std::int32_t>(x));
  if (is_op(&node, Op::unary)) return word(evaluate(node.attributes.as<Unary>(), number));
  if (is_op(&node, Op::binary)) return combined(node.attributes.as<Binary>(), type, x, at(1, i));
  if (is_op(&node, Op::where)) return number != 0 ? at(1, i) : at(2, i);
  if (is_op(&node, Op::relu_grad)) return word(real(at(1, i)) > 0 ? number * 2 : 0);
  if (is_op(&node, Op::affine)) return word(number * 0.5F + 1);
  if (is_op(&node, Op::cast)) return type == Type::float32 ? word(number) : convert<std::int32_t>(real(x));
  if (is_op(&node, Op::binary_scalar)) {
    const auto op = node.attributes.as<BinaryScalar>();
    const Word other = type == Type::float32 ? word(static_cast<float>(op.value)) : convert<std::int32_t>(op.value);
    return op.reversed != 0 ? combined(op.kind, type, other, x) : combined(op.kind, type, x, other);
  }
  if (!is_op(&node, Op::strided_read)) return at(0, i + 1);
  const auto layout = node.attributes.as<Strided>();
  return at(0, layout.start + i / columns * layout.strides[0] + i % columns * layout.strides[1]);
}

void run_formula(const Formula& formula, Memory& memory) {
  for (const Operand& output : formula.outputs) memory[output.buffer].assign(output.size(), 0);
  for (std::int64_t i = 0; i < formula.outputs[0].size(); ++i) {
    std::vector<Word> slots(formula.slots);
    for (std::size_t input = 0; input < formula.inputs.size(); ++input) {
      std::int64_t position = formula.paths[input].start;
      std::int64_t rest = i;
      for (const Path::Axis& axis : formula.paths[input].axes)
        position += std::exchange(rest, rest / axis.length) % axis.length * axis.stride;
      slots[input] = memory[formula.inputs[input].buffer].at(position);
    }
    Word value[1]{};
    for (const Step& step : formula.steps) {
      take_step(step, value, [&](int slot, Word(&words)[1]) { words[0] = slots.at(slot); });
      if (step.kept != Step::none) slots.at(step.kept) = value[0];
      if (step.output != Step::none) memory[formula.outputs[step.output].buffer][i] = value[0];
    }
  }
}

/// The external buffers afterwards. Reading a temporary that nothing has written throws.
Memory run(const Graph& graph) {
  Memory memory(graph.buffers.count);
  Random random(3);
  for (std::size_t i = 0; i < memory.size(); ++i) {
    if (graph.buffers[i].external) memory[i].resize(graph.buffers[i].bytes / 4);
    for (Word& value : memory[i]) value = word(static_cast<float>(random.uniform(-3, 3)));
  }
  for (const Node& node : graph.nodes) {
    if (is_op(&node, Op::formula)) {
      run_formula(*node.attributes.as<FormulaCall>().formula, memory);
      continue;
    }
    std::vector<Word> result(node.outputs[0].size());
    for (std::size_t i = 0; i < result.size(); ++i) result[i] = element_of(node, memory, i);
    memory[node.outputs[0].buffer] = result;
  }
  Memory shown;
  for (std::size_t i = 0; i < memory.size(); ++i) {
    if (graph.buffers[i].external) shown.push_back(memory[i]);
  }
  return shown;
}

class RandomGraph : public TestGraph {
 public:
  RandomGraph(std::uint64_t seed, int nodes, double share_of_barriers) : random_(seed) {
    for (const std::int64_t height : {rows, rows, rows, std::int64_t{1}}) weights_.push_back(given(height));
    values_ = weights_;
    values_.push_back(apply(Op::cast, {weights_[0]}, {}, Type::int32));
    for (int i = 0; i < nodes; ++i)
      values_.push_back(random_.uniform() < share_of_barriers ? barrier() : elementwise());
    for (int i = 0; i < 3; ++i) show(pick(Type::float32));
  }

 private:
  template <class T>
  T one_of(const std::vector<T>& choices) {
    return choices[random_.integer(0, std::ssize(choices))];
  }

  /// Mostly a recent one. A height of 0 allows any.
  Operand pick(Type type, std::int64_t height = rows) {
    if (random_.uniform() < 0.05 && type == Type::float32) return given(height == 0 ? 1 : height);
    for (;;) {
      for (std::size_t i = values_.size(); i-- > 0;) {
        const Operand& value = values_[i];
        if (value.type == type && (height == 0 || value.dims[0] == height) && random_.uniform() < 0.3) return value;
      }
    }
  }

  Operand barrier() {
    if (random_.uniform() < 0.5) return softmax(pick(Type::float32, 0));
    const Operand weight = one_of(weights_);
    return write(one_of<Op>({Op::cast, Op::softmax}), {pick(Type::float32, weight.dims[0])}, {}, weight);
  }

  Operand elementwise() {
    using enum Binary;
    constexpr Type floats = Type::float32;
    const Type type = random_.uniform() < 0.15 ? Type::int32 : floats;
    const auto kind = one_of<Binary>({add, subtract, multiply, maximum, minimum, less, less_equal, equal, not_equal});
    switch (random_.integer(0, 9)) {
      case 0: {
        const Operand x = pick(floats, 0);
        return apply(Op::unary, {x}, Attributes::of(one_of<Unary>({Unary::sin, Unary::relu})), floats, x.dims[0]);
      }
      case 1:
        return apply(Op::binary_scalar, {pick(type)}, Attributes::of(BinaryScalar{kind, 2, random_.integer(0, 2)}),
                     type);
      case 2:
        return apply(Op::where, {pick(type), pick(type), pick(type)}, {}, type);
      case 3:
        return apply(Op::relu_grad, {pick(floats), pick(floats)}, Attributes::of(2.0));
      case 4:
        if (random_.uniform() < 0.5) return apply(Op::affine, {pick(type)}, Attributes::of(Affine{0.5, 1}));
        return apply(Op::cast, {pick(type)}, {}, type == floats ? Type::int32 : floats);
      case 5: {
        const Operand x = pick(type, 0);
        return apply(Op::strided_read, {x}, Attributes::of(Strided{columns - 1, {x.dims[0] == 1 ? 0 : columns, -1}}),
                     type);
      }
      default:
        return apply(Op::binary, {pick(type), pick(type, 0)}, Attributes::of(kind), type);
    }
  }

  Random random_;
  std::vector<Operand> weights_, values_;
};

}  // namespace

TEST_CASE("formulas keep the bits of random graphs, some of which update their inputs in place") {
  std::int64_t nodes_before = 0;
  std::int64_t nodes_after = 0;
  for (int seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    const RandomGraph given(seed, seed % 20 == 0 ? 200 : 30, seed % 4 * 0.1);
    const GroupedGraph grouped(given.graph());
    CHECK(run(grouped.graph()) == run(given.graph()));
    nodes_before += given.graph().nodes.count;
    nodes_after += grouped.graph().nodes.count;
  }
  CHECK(2 * nodes_after < nodes_before);
}

TEST_CASE("every function keeps its bits, with the running value on either side") {
  TestGraph net;
  const Operand x = net.given();
  const Operand other = net.given();
  for (std::int64_t kind = 0; kind <= static_cast<std::int64_t>(Unary::softplus); ++kind)
    net.show(net.apply(Op::unary, {x}, Attributes::of(Unary{kind})));
  for (std::int64_t kind = 0; kind <= static_cast<std::int64_t>(Binary::less_equal); ++kind) {
    const auto running = [&] { return net.with_number(Binary::add, x, 0); };
    net.show(net.apply(Op::binary, {running(), other}, Attributes::of(Binary{kind})));
    net.show(net.apply(Op::binary, {other, running()}, Attributes::of(Binary{kind})));
  }
  CHECK(run(GroupedGraph(net.graph()).graph()) == run(net.graph()));
}

TEST_CASE("an activation and its gradient are a formula each, and store only their results") {
  TestGraph net;
  const Operand x = net.softmax(net.given());
  const Operand is_low = net.with_number(Binary::less, x, 0);
  const Operand y = net.apply(Op::where, {is_low, net.with_number(Binary::multiply, x, 0.25), x});
  const Operand dy = net.softmax(y);
  net.show(net.apply(Op::where, {is_low, net.with_number(Binary::multiply, dy, 0.25), dy}));

  const GroupedGraph grouped(net.graph());
  const List<Node> nodes = grouped.graph().nodes;
  REQUIRE(nodes.count == 4);
  CHECK((is_op(&nodes[1], Op::formula) && nodes[1].inputs.count == 1 && nodes[1].outputs.count == 1));
  CHECK((is_op(&nodes[3], Op::formula) && nodes[3].inputs.count == 2 && nodes[3].outputs.count == 1));
  CHECK(run(grouped.graph()) == run(net.graph()));
}

TEST_CASE("a ReLU after another kind of kernel is left for that kernel") {
  TestGraph net;
  const Operand active = net.apply(Op::unary, {net.softmax(net.given())}, Attributes::of(Unary::relu));
  net.show(net.with_number(Binary::minimum, active, 6));
  const GroupedGraph grouped(net.graph());
  CHECK(is_op(&grouped.graph().nodes[1], Op::unary));
}

}  // namespace oribi::cuda
