// Which of the arrays around formulas the CUDA backend stores as bfloat16.
#include "lowering/narrowing.hpp"

#include <doctest/doctest.h>

#include "formulas/grouping.hpp"
#include "test_graph.hpp"

namespace oribi::cuda {
namespace {

using enum Type;

class NetWithFormulas : public TestGraph {
 public:
  Operand convolve(const Operand& x) { return apply(Op::conv2d, {x, given()}); }
  Operand normalize(const Operand& x) { return apply(Op::batch_norm, {x, given(), given(), given(), given()}); }

  /// Of the first result of each node, once they are grouped.
  std::vector<Type> stored_types() const {
    const GroupedGraph grouped(graph());
    const NarrowedGraph narrowed(grouped.graph());
    std::vector<Type> types;
    for (const Node& node : narrowed.graph().nodes) types.push_back(node.outputs[0].type);
    return types;
  }
};

}  // namespace

TEST_CASE("an activation between convolutions is bfloat16 on both sides") {
  NetWithFormulas net;
  net.show(net.convolve(net.normalize(net.with_number(Binary::minimum, net.convolve(net.given()), 6))));
  CHECK(net.stored_types() == std::vector{bfloat16, bfloat16, bfloat16, float32});
}

TEST_CASE("data keeps its digits until it has been normalized") {
  NetWithFormulas net;
  const Operand scaled = net.with_number(Binary::multiply, net.given(), 10);
  net.show(net.convolve(net.normalize(net.apply(Op::average_pool, {scaled}))));
  CHECK(net.stored_types() == std::vector{float32, float32, bfloat16, float32});
}

TEST_CASE("coordinates keep their digits when a convolution moves them") {
  NetWithFormulas net;
  const Operand moved = net.apply(Op::binary, {net.convolve(net.given()), net.given()}, Attributes::of(Binary::add));
  net.show(net.apply(Op::unary, {moved}, Attributes::of(Unary::floor)));
  CHECK(net.stored_types() == std::vector{bfloat16, float32, float32});
}

}  // namespace oribi::cuda
