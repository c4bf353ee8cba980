// The table of runs of elementwise ops, which a backend may join into one kernel.
#include "harness.hpp"
#include "oribi/nn.hpp"
#include "oribi/ops.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

/// More ops than one kernel takes.
Tensor long_chain(Tensor x) {
  for (int i = 0; i < 30; ++i) x = x + sin(x) * 0.01;
  return x;
}

/// More inputs than one kernel takes.
Tensor sum_of_squared_rows(const Tensor& x) {
  Tensor total = square(x[0]);
  for (std::int64_t i = 1; i < x.shape()[0]; ++i) total = total + square(x[i]);
  return total;
}

}  // namespace

TEST_CASE("rows: runs of elementwise ops") {
  std::vector<Row> rows{
      {"a long chain", {{{5, 7}}}, OF_X(long_chain(x[0]))},
      {"many inputs", {{{15, 3, 6}}}, OF_X(sum_of_squared_rows(x[0]))},
      {"a sum in the middle", {{{9, 20}}}, OF_X(tanh(x[0]) / sqrt(sum(square(tanh(x[0])), 1, true) + 1))},
      {"one array read two ways", {{{12, 12}}}, OF_X(exp(x[0]) * transpose(exp(x[0])) - flip(x[0], 0))},
      {"through integers",
       {constant({6, 20}, -9, 9), {{20}}},
       OF_X(cast(maximum(cast(x[0], DType::int32) * 3 - 1, -7), DType::float32) * x[1])},
      {"from bytes", {integers({6, 20}, DType::uint8, 0, 256), {{6, 1}}}, OF_X(tanh(x[0] / 255.0 + x[1]))},
      {"upsampled", {{{2, 3, 1, 5, 1, 8}}}, OF_X(sigmoid(broadcast_to(x[0], {2, 3, 2, 5, 2, 8})))},
      {"large", {{{2203, 1004}}, {{1004}}}, OF_X(activate(x[0] * x[1], "silu"))},
      {"large and odd", {{{1001, 333}}, {{1001, 1}}}, OF_X(activate(x[0] * x[1], "gelu"))},
  };
  for (const std::int64_t filters : {5, 16}) {
    for (const std::string name : {"tanh", "elu", "gelu", "leaky_relu", "relu6"}) {
      const RowFunction biased = OF_X(conv2d(x[0], x[1]) + x[2]);
      rows.push_back({.name = "conv2d+bias+" + name,
                      .arguments = {{{3, 9, 9, 8}}, {{3, 3, 8, filters}, -0.2, 0.2}, {{filters}, -1, 1}},
                      .function = OF_X(activate(biased(x), name)),
                      .uses = Uses::conv,
                      .kink_distance = OF_X(abs(biased(x)))});
    }
  }
  check_rows(rows);
}

}  // namespace oribi::testing
