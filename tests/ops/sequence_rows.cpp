// Recurrence and attention. In float64 they are always their decompositions, which layers_test holds to Keras.
#include <cmath>

#include "harness.hpp"
#include "oribi/detail/sequence_ops.hpp"
#include "oribi/ops.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

struct RecurrentCase {
  std::string cell;
  std::int64_t samples, steps, units;
  bool masked = false, drops = false, backwards = false;
  bool gives_steps = true;
  std::string activation = "tanh", gate_activation = "sigmoid";
};

Row row_of(const RecurrentCase& form) {
  const std::int64_t n = form.samples;
  const std::int64_t u = form.units;
  const std::int64_t gates = form.cell == "lstm" ? 4 : 1 + (form.cell == "simple" ? 0 : 2);
  const double bound = 1.5 / std::sqrt(static_cast<double>(u));
  std::vector<Argument> arguments{{{n, form.steps, gates * u}},
                                  {{u, gates * u}, -bound, bound},
                                  {{n, u}, -1, 1},
                                  constant({n, form.steps}, -1, 2),
                                  constant({gates, n, u}, 0, 2)};
  if (form.cell == "lstm") arguments.push_back({{n, u}});
  if (form.cell == "gru_reset_after") arguments.push_back({{gates * u}});
  const RowFunction function = [=](const Arguments& x) {
    detail::RecurrenceCall call{.x = x[0],
                                .kernel = x[1],
                                .states = {x[2]},
                                .mask = form.masked ? greater(x[3], 0) : Tensor(),
                                .dropout = form.drops ? x[4] : Tensor(),
                                .activation = form.activation,
                                .gate_activation = form.gate_activation,
                                .backwards = form.backwards};
    if (form.cell == "lstm") call.states.push_back(x[5]);
    if (form.cell == "gru_reset_after") call.bias = x[5];
    std::vector<Tensor> results = detail::recurrence(call);
    if (!form.gives_steps) return results[1];
    for (Tensor& result : results) result = reshape(result, {n, -1});
    return concatenate(results, 1);
  };
  return {.name = form.cell,
          .arguments = arguments,
          .function = function,
          .uses = Uses::matmul,
          .fused = {"recurrence_grad"}};
}

struct AttentionCase {
  Shape query, value;
  Shape mask{};
  bool causal = false;
  double dropout = 0;
};

Row row_of(const AttentionCase& form) {
  const bool masked = form.mask.rank() > 0;
  const RowFunction function = [=](const Arguments& x) {
    return detail::attention({x[0], x[1], x[2], masked ? greater(x[3], 0) : Tensor(),
                              1 / std::sqrt(static_cast<double>(form.query[3])), form.causal, form.dropout,
                              &x.generator})
        .output;
  };
  return {.name = "attention",
          .arguments = {{form.query},
                        {form.value.erase(3).insert(3, form.query[3])},
                        {form.value},
                        constant(form.mask, -1, 2)},
          .function = function,
          .uses = Uses::matmul,
          .fused = {"attention_grad"}};
}

}  // namespace

TEST_CASE("rows: recurrent vector kernels") {
  std::vector<Row> rows;
  for (const char* cell : {"simple", "lstm", "gru", "gru_reset_after"}) {
    const std::vector<RecurrentCase> cases{
        {cell, 1, 1, 1},
        {.cell = cell, .samples = 3, .steps = 4, .units = 19, .masked = true, .backwards = true},
        {.cell = cell, .samples = 7, .steps = 3, .units = 33, .masked = true, .drops = true},
        {.cell = cell, .samples = 2, .steps = 5, .units = 16, .gives_steps = false},
        {cell, 2, 3, 5, false, false, false, true, "relu", "hard_sigmoid"},
        {cell, 2, 3, 5, true, true, true, true, "sigmoid", "keras2_hard_sigmoid"},
        {cell, 2, 2, 3, false, false, false, true, "linear", "tanh"}};
    for (const RecurrentCase& form : cases) rows.push_back(row_of(form));
  }
  check_rows(rows);
}

TEST_CASE("rows: recurrence on several threads") {
  const std::vector<RecurrentCase> cases{{"lstm", 29, 6, 70, true},
                                         {"gru", 27, 5, 90, true, true},
                                         {"lstm", 2, 3, 259, true},
                                         {"gru_reset_after", 5, 3, 300, true},
                                         {"simple", 1, 4, 520, false},
                                         {"gru_reset_after", 50, 7, 128},
                                         {"lstm", 9, 4, 128, false, true, true},
                                         {"lstm", 75, 3, 512, true},
                                         {"gru", 300, 4, 203, true, true, true}};
  std::vector<Row> rows;
  rows.reserve(cases.size());
  for (const RecurrentCase& form : cases) rows.push_back(row_of(form));
  check_rows(rows);
}

TEST_CASE("rows: attention's vector kernels") {
  const std::vector<AttentionCase> cases{
      {{1, 1, 1, 1}, {1, 1, 1, 1}},
      {{2, 5, 4, 7}, {2, 9, 2, 3}},
      {{2, 1, 2, 16}, {2, 21, 2, 16}, {2, 1, 1, 21}},
      {{2, 19, 3, 5}, {2, 4, 1, 18}, {2, 1, 19, 4}, true},
      {{1, 7, 2, 4}, {1, 11, 2, 4}, {1, 2, 7, 1}, true, 0.3},
      {{1, 70, 2, 33}, {1, 67, 1, 9}, {1, 2, 70, 67}, false, 0.2},
      {{2, 131, 2, 16}, {2, 131, 2, 32}, {}, true},
      {{1, 66, 4, 64}, {1, 150, 2, 64}, {1, 1, 1, 150}, true, 0.1},
      {{1, 90, 1, 128}, {1, 70, 1, 120}},
  };
  std::vector<Row> rows;
  rows.reserve(cases.size());
  for (const AttentionCase& form : cases) rows.push_back(row_of(form));
  check_rows(rows);
}

}  // namespace oribi::testing
