// The table of ops that work on any array. A new op adds a row here, or in image_rows.cpp.
#include <array>
#include <utility>

#include "harness.hpp"
#include "oribi/nn.hpp"
#include "oribi/ops.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

Tensor defined_log_softmax(const Tensor& x) { return x - log(sum(exp(x), -1, true)); }

Tensor defined_batch_norm(const Tensor& x, const Tensor& gamma, const Tensor& beta) {
  const Tensor centred = x - mean(reshape(x, {-1, gamma.size()}), 0);
  return centred / sqrt(mean(reshape(square(centred), {-1, gamma.size()}), 0) + 1e-3) * gamma + beta;
}

}  // namespace

TEST_CASE("rows: unary") {
  const Argument any{{3, 67}};
  const Argument above_zero = positive({3, 67});
  check_rows({
      {"exp", {any}, OF_X(exp(x[0]))},
      {"expm1", {any}, OF_X(expm1(x[0]))},
      {"log", {above_zero}, OF_X(log(x[0]))},
      {"sqrt", {above_zero}, OF_X(sqrt(x[0]))},
      {"square", {any}, OF_X(square(x[0]))},
      {"abs", {any}, OF_X(abs(x[0]))},
      {"negate", {any}, OF_X(-x[0])},
      {"sign", {any}, OF_X(sign(x[0]) * x[0])},
      {"floor", {any}, OF_X(floor(x[0]) * x[0])},
      {"sin", {any}, OF_X(sin(x[0]))},
      {"cos", {any}, OF_X(cos(x[0]))},
      {"tanh", {any}, OF_X(tanh(x[0]))},
      {"erf", {any}, OF_X(erf(x[0]))},
      {"relu", {any}, OF_X(relu(x[0]))},
      {"sigmoid", {any}, OF_X(sigmoid(x[0]))},
      {"softplus", {any}, OF_X(softplus(x[0]))},
      {"sigmoid, far out", {{{201}, -200, 200}}, OF_X(sigmoid(x[0]))},
      {"softplus, far out", {{{201}, -200, 200}}, OF_X(softplus(x[0]))},
      {"affine", {any}, OF_X(affine(x[0], 0.3, -1))},
      {"clip", {any}, OF_X(clip(x[0], -0.7, 1.1))},
      {"dropout", {any}, OF_X(dropout(x[0], 0.3, x.generator))},
      {"two dropouts", {any}, OF_X(dropout(dropout(x[0], 0.3, x.generator), 0.5, x.generator))},
      {"scalar", {{{}}}, OF_X(tanh(x[0]))},
      {"tanh, long", {{{70001}}}, OF_X(tanh(x[0]))},
      {"dropout, long", {{{70001}}}, OF_X(dropout(relu(x[0]), 0.25, x.generator))},
  });
}

TEST_CASE("rows: binary") {
  const Argument a{{5, 33}};
  const Argument coarse = integers({5, 33}, DType::int32, 0, 3);
  const auto as_float = [](const Tensor& x) { return affine(x, 1); };
  std::vector<Row> rows{
      {"add", {a, a}, OF_X(x[0] + x[1])},
      {"subtract", {a, a}, OF_X(x[0] - x[1])},
      {"multiply", {a, a}, OF_X(x[0] * x[1])},
      {"divide", {a, positive({5, 33})}, OF_X(x[0] / x[1])},
      {"power", {positive({5, 33}), a}, OF_X(power(x[0], x[1]))},
      {"maximum", {a, a}, OF_X(maximum(x[0], x[1]))},
      {"minimum", {a, a}, OF_X(minimum(x[0], x[1]))},
      {"equal", {coarse, coarse}, OF_X(equal(as_float(x[0]), as_float(x[1])))},
      {"not_equal", {coarse, coarse}, OF_X(not_equal(as_float(x[0]), as_float(x[1])))},
      {"less", {coarse, coarse}, OF_X(less(as_float(x[0]), as_float(x[1])))},
      {"less_equal", {coarse, coarse}, OF_X(less_equal(as_float(x[0]), as_float(x[1])))},
      {"greater", {coarse, coarse}, OF_X(greater(as_float(x[0]), as_float(x[1])))},
      {"greater_equal", {coarse, coarse}, OF_X(greater_equal(as_float(x[0]), as_float(x[1])))},
      {"one tensor twice", {a}, OF_X(x[0] * x[0] + x[0])},
      {"numbers on the right", {a}, OF_X(((x[0] + 1.5) * 3 - 0.25) / 7)},
      {"numbers on the left", {positive({5, 33})}, OF_X(2 - 3 / x[0])},
      {"power of a number", {a}, OF_X(power(1.7, x[0]))},
      {"power by a number", {a}, OF_X(power(x[0], 3))},
      {"bounds by numbers", {a}, OF_X(minimum(0.9, maximum(x[0], -0.3)))},
      {"where", {a, a}, OF_X(where(less(x[0], 0.3), x[0], x[1]))},
      {"where, broadcast", {constant({5, 1}), {{33}}}, OF_X(where(less(x[0], 0), x[1], 4))},
  };
  const std::vector<std::pair<Shape, Shape>> broadcasts{
      {{7, 5}, {5}},
      {{5}, {7, 5}},
      {{7, 1}, {1, 5}},
      {{7, 5}, {}},
      {{1}, {1, 1}},
      {{2, 3, 4, 5}, {3, 1, 5}},
      {{2, 1, 4, 1}, {3, 1, 5}},
      {{701, 67}, {67}},
      {{701, 67}, {701, 1}},
      {{2, 1, 2, 1, 2, 1, 2, 3}, {3, 1, 2, 1, 2, 1, 3}},
  };
  for (const auto& [first, second] : broadcasts) {
    append(rows, {{"add, broadcast", {{first}, {second}}, OF_X(x[0] + x[1])},
                  {"divide, broadcast", {positive(first), positive(second)}, OF_X(x[0] / x[1])}});
  }
  check_rows(rows);
}

TEST_CASE("rows: integers") {
  std::vector<Row> rows;
  for (const DType type : {DType::int32, DType::int64, DType::uint8}) {
    const std::string of = " of " + to_string(type);
    const Argument a = integers({6, 35}, type, type == DType::uint8 ? 0 : -9, 10);
    const Argument row = integers({35}, type, 0, 10);
    append(rows,
           {
               {"arithmetic" + of, {a, row}, OF_X(x[0] * x[1] + x[1] * 2 - x[1] + 3)},
               {"division" + of, {a}, OF_X(x[0] / 255.0)},
               {"bounds" + of, {a, row}, OF_X(maximum(x[0], x[1]) + minimum(x[0], 4))},
               {"comparisons" + of,
                {a, row},
                OF_X(equal(x[0], x[1]) + not_equal(x[0], 3) * 2 + less(x[0], x[1]) * 4 + less_equal(5, x[0]) * 8)},
               {"where" + of, {a, row}, OF_X(where(x[0], x[1], 7))},
               {"affine" + of, {a}, OF_X(affine(x[0], 0.1, 2))},
               {"mixed with floats" + of, {a, {{35}}}, OF_X(x[0] * x[1])},
               {"sum" + of, {a}, OF_X(sum(x[0], 0))},
               {"long sum" + of, {integers({70001}, type, 0, 200)}, OF_X(sum(x[0]))},
               {"extremes" + of, {a}, OF_X(max(x[0], 1) + min(x[0], 1))},
               {"argmax" + of, {a}, OF_X(argmax(x[0], 1))},
               {"argmax of columns" + of, {a}, OF_X(argmax(x[0], 0))},
               {"moves" + of,
                {a},
                OF_X(pad(concatenate({transpose(x[0]), flip(transpose(x[0]), 0)}, 1), {{1, 0}, {2, 3}}))},
               {"take" + of, {a, indices({9}, 6)}, OF_X(take(x[0], x[1]))},
               {"cast of floats to" + of.substr(3), {constant({301}, -300, 300)}, OF_X(cast(x[0], type))},
           });
    for (const DType to : {DType::float32, DType::float64, DType::int32, DType::int64, DType::uint8}) {
      rows.push_back({"cast" + of + " to " + to_string(to), {integers({301}, type, 0, 256)}, OF_X(cast(x[0], to))});
    }
  }
  check_rows(rows);
}

TEST_CASE("rows: moving data") {
  const Argument a{{4, 5, 7}};
  check_rows({
      {"reshape", {a}, OF_X(squeeze(expand_dims(reshape(x[0], {-1, 14}), 1), 1))},
      {"rows", {a}, OF_X(x[0].rows(1, 3) * x[0][3])},
      {"transpose", {a}, OF_X(transpose(x[0], {1, 2, 0}))},
      {"transpose, large", {{{211, 173}}}, OF_X(transpose(x[0]))},
      {"transpose, eight axes", {{{2, 3, 2, 2, 3, 2, 2, 3}}}, OF_X(transpose(x[0], {7, 0, 5, 2, 6, 1, 4, 3}))},
      {"broadcast_to", {{{5, 1}}}, OF_X(broadcast_to(x[0], {3, 5, 7}))},
      {"slice", {a}, OF_X(slice(x[0], 1, 1, -1))},
      {"slice with a step", {a}, OF_X(slice(x[0], 2, 1, 7, 2))},
      {"flip", {a}, OF_X(flip(flip(x[0], 0), -1))},
      {"pad", {a}, OF_X(pad(x[0], {{0, 1}, {2, 0}, {1, 3}}))},
      {"concatenate", {a, {{4, 1, 7}}, {{4, 2, 7}}}, OF_X(concatenate({x[0], x[1], x[2]}, 1))},
      {"concatenate, large", {{{601, 33}}, {{601, 70}}}, OF_X(concatenate({x[0], x[1]}, -1))},
      {"concatenate, many", {{{3, 2}}}, OF_X(concatenate(std::vector<Tensor>(70, x[0]), 1))},
      {"stack", {a, a}, OF_X(stack({x[0], x[1]}, 2))},
      {"take", {a, indices({3, 3}, 4)}, OF_X(take(x[0], x[1]))},
      {"take from a vector", {{{9}}, indices({31}, 9)}, OF_X(take(x[0], x[1]))},
      {"take, large", {{{1500, 33}}, indices({2100}, 1500)}, OF_X(take(x[0], x[1]))},
      {"take, many times each", {{{37, 40}}, indices({9001}, 37)}, OF_X(take(x[0], x[1]))},
      {"take, very many", {{{701, 2}}, indices({70001}, 701)}, OF_X(take(x[0], x[1]))},
      {"one_hot", {indices({5, 3}, 7)}, OF_X(one_hot(x[0], 7))},
  });
}

TEST_CASE("rows: reductions") {
  const std::vector<std::pair<Shape, int>> cuts{
      {{1}, 0},      {{37}, 0},       {{5, 37}, 1},    {{5, 37}, 0},    {{3, 1, 5}, 1},     {{3, 33, 5}, 1},
      {{100003}, 0}, {{3, 40001}, 1}, {{20011, 5}, 0}, {{20011, 5}, 1}, {{2, 301, 301}, 1}, {{2100, 64}, 0},
  };
  std::vector<Row> rows{
      {"sum of all", {positive({3, 5, 7})}, OF_X(sum(x[0]))},
      {"sum of axes apart", {positive({3, 5, 7})}, OF_X(sum(x[0], {0, 2}, true))},
      {"mean of middle axes", {positive({3, 5, 7, 2})}, OF_X(mean(x[0], {1, 2}))},
      {"max of axes apart", {{{3, 5, 7}}}, OF_X(max(x[0], {0, 2}))},
      {"argmax with ties", {integers({3, 5003}, DType::int32, 0, 50)}, OF_X(argmax(affine(x[0], 1), 1))},
  };
  for (const auto& cut : cuts) {
    const Shape shape = cut.first;
    const int axis = cut.second;
    const std::string along = " along " + std::to_string(axis);
    append(rows, {{"sum and mean" + along, {positive(shape)}, OF_X(sum(x[0], axis) * mean(x[0], axis))},
                  {"max and min" + along, {{shape}}, OF_X(max(x[0], axis) - 2 * min(x[0], axis))},
                  {"argmax" + along, {constant(shape)}, OF_X(argmax(x[0], axis))}});
  }
  check_rows(rows);
}

TEST_CASE("rows: matmul") {
  const std::vector<std::pair<Shape, Shape>> factors{
      {{1, 1}, {1, 1}},
      {{3, 5}, {5, 7}},
      {{1, 70}, {70, 33}},
      {{33, 70}, {70, 1}},
      {{33, 1}, {1, 70}},
      {{5}, {5, 3}},
      {{3, 5}, {5}},
      {{5}, {5}},
      {{4, 3, 5}, {5, 7}},
      {{4, 3, 5}, {4, 5, 7}},
      {{2, 1, 3, 5}, {3, 5, 2}},
      {{3, 5}, {4, 5, 7}},
      {{128, 64}, {64, 128}},
      {{8, 129, 520}, {520, 528}},
      {{301, 67}, {67, 259}},
      {{33, 4099}, {4099, 35}},
      {{1, 2100}, {2100, 130}},
      {{3, 40, 1500}, {3, 1500, 50}},
      {{27, 331}, {331, 290}},
      {{9, 700}, {700, 650}},
      {{2, 50, 450}, {2, 450, 210}},
  };
  std::vector<Row> rows;
  rows.reserve(factors.size());
  for (const auto& [a, b] : factors) rows.push_back({"matmul", {{a}, {b}}, OF_X(matmul(x[0], x[1])), Uses::matmul});
  rows.push_back(
      {"matmul, transposed", {{{35, 33}}, {{17, 35}}}, OF_X(matmul(transpose(x[0]), transpose(x[1]))), Uses::matmul});

  for (const auto& [m, k, n] :
       {std::array<std::int64_t, 3>{5, 7, 9}, {128, 2304, 32}, {130, 67, 515}, {1031, 40, 200}}) {
    const std::vector<Argument> arguments{{{m, k}}, {{k, n}, -0.1, 0.1}, {{n}}};
    const RowFunction dense = OF_X(matmul(x[0], x[1]) + x[2]);
    append(rows, {
                     {.name = "dense+bias+relu+dropout",
                      .arguments = arguments,
                      .function = OF_X(dropout(relu(dense(x)), 0.5, x.generator)),
                      .uses = Uses::matmul,
                      .kink_distance = OF_X(abs(dense(x))),
                      .fused = {"matmul+bias+relu"}},
                     {.name = "relu+dropout+dense+bias",
                      .arguments = arguments,
                      .function = OF_X(matmul(dropout(relu(x[0]), 0.25, x.generator), x[1]) + x[2]),
                      .uses = Uses::matmul,
                      .fused = {"matmul+bias", "+relu_grad"}},
                 });
  }
  for (const auto& [batch, features, classes] :
       {std::array<std::int64_t, 3>{1, 1, 1}, {7, 67, 3}, {33, 1100, 16}, {5, 40, 17}}) {
    rows.push_back(
        {.name = "relu+dropout+dense+bias+cross-entropy",
         .arguments = {{{batch, features}}, {{features, classes}, -0.1, 0.1}, {{classes}}, indices({batch}, classes)},
         .function = OF_X(softmax_cross_entropy(matmul(dropout(relu(x[0]), 0.25, x.generator), x[1]) + x[2], x[3])),
         .uses = Uses::matmul});
    rows.push_back({.name = "relu+dense+bias+cross-entropy with weights",
                    .arguments = {{{batch, features}},
                                  {{features, classes}, -0.1, 0.1},
                                  {{classes}},
                                  constant({batch, classes}, 0, 0.5)},
                    .function = OF_X(softmax_cross_entropy(matmul(relu(x[0]), x[1]) + x[2], x[3])),
                    .uses = Uses::matmul});
  }
  const auto against_itself = [](const Tensor& logits) { return softmax_cross_entropy(logits, logits); };
  rows.push_back({"dense+cross-entropy with its own logits",
                  {{{7, 20}}, {{20, 5}, -0.2, 0.2}},
                  OF_X(against_itself(matmul(x[0], x[1]))),
                  Uses::matmul});
  rows.push_back({.name = "deep dense+dense+cross-entropy",
                  .arguments = {{{9, 1501}}, {{1501, 37}, -0.05, 0.05}, {{37}}, {{37, 5}, -0.3, 0.3}, indices({9}, 5)},
                  .function = OF_X(
                      softmax_cross_entropy(matmul(dropout(matmul(x[0], x[1]) + x[2], 0.5, x.generator), x[3]), x[4])),
                  .uses = Uses::matmul});
  check_rows(rows);
}

TEST_CASE("rows: softmax") {
  std::vector<Row> rows;
  for (const Shape& shape : {Shape{1, 1}, Shape{7, 10}, Shape{2, 3, 33}, Shape{3, 5003}, Shape{2001, 10}}) {
    const Argument logits{shape, -4, 4};
    const std::int64_t classes = shape[-1];
    append(rows, {
                     {.name = "softmax",
                      .arguments = {logits},
                      .function = OF_X(softmax(x[0])),
                      .definition = OF_X(exp(defined_log_softmax(x[0])))},
                     {.name = "log_softmax",
                      .arguments = {logits},
                      .function = OF_X(log_softmax(x[0])),
                      .definition = OF_X(defined_log_softmax(x[0]))},
                     {.name = "softmax_cross_entropy",
                      .arguments = {logits, indices(shape.erase(-1), classes)},
                      .function = OF_X(softmax_cross_entropy(x[0], x[1])),
                      .definition = OF_X(-sum(defined_log_softmax(x[0]) * one_hot(x[1], classes), -1))},
                     {.name = "softmax_cross_entropy with weights",
                      .arguments = {logits, {shape, 0, 1}},
                      .function = OF_X(softmax_cross_entropy(x[0], x[1])),
                      .definition = OF_X(-sum(defined_log_softmax(x[0]) * x[1], -1))},
                 });
  }
  rows.push_back({"log_softmax, far out", {{{9, 40}, -3000, 1000}}, OF_X(log_softmax(x[0]))});
  check_rows(rows);
}

TEST_CASE("rows: batch norm") {
  std::vector<Row> rows;
  for (const Shape& shape :
       {Shape{6, 1}, Shape{9, 5}, Shape{2, 5, 7, 33}, Shape{7, 1030}, Shape{9, 16, 16, 64}, Shape{30011, 3}}) {
    const Shape channels{shape[-1]};
    const std::vector<Argument> arguments{{shape, -1, 3}, positive(channels), {channels}};
    const RowFunction training = OF_X(batch_norm_training(x[0], x[1], x[2]).output);
    append(rows,
           {
               {.name = "batch_norm_training",
                .arguments = arguments,
                .function = training,
                .definition = OF_X(defined_batch_norm(x[0], x[1], x[2]))},
               {.name = "batch_norm_training+relu",
                .arguments = arguments,
                .function = OF_X(relu(training(x))),
                .kink_distance = OF_X(abs(training(x))),
                .fused = {"batch_norm+relu"}},
               {.name = "relu+batch_norm_training",
                .arguments = arguments,
                .function = OF_X(batch_norm_training(relu(x[0]), x[1], x[2]).output),
                .fused = {"batch_norm_grad_input+relu_grad"}},
               {.name = "batch_norm",
                .arguments = {{shape}, constant(channels), constant(channels, 0.1, 2), positive(channels), {channels}},
                .function = OF_X(batch_norm(x[0], x[1], x[2], x[3], x[4], 0.01)),
                .definition = OF_X((x[0] - x[1]) / sqrt(x[2] + 0.01) * x[3] + x[4])},
           });
  }
  for (const Shape& shape : {Shape{3, 8, 12, 8}, Shape{2, 9, 7, 5}}) {
    const std::vector<Argument> arguments{{shape}, positive({shape[-1]}), {{shape[-1]}}};
    append(rows, {{"relu+pool+batch_norm_training", arguments,
                   OF_X(batch_norm_training(max_pool(relu(x[0]), 2), x[1], x[2]).output)},
                  {"relu+batch_norm_training+pool", arguments,
                   OF_X(max_pool(batch_norm_training(relu(x[0] + 1.5), x[1], x[2]).output, 2))}});
  }
  const std::vector<Argument> far_out{constant({20011, 5}, 1000, 1001), constant({5}), constant({5})};
  append(rows, {{"mean, far from zero", far_out, OF_X(batch_norm_training(x[0], x[1], x[2]).mean)},
                {"variance, far from zero", far_out, OF_X(batch_norm_training(x[0], x[1], x[2]).variance * 12)}});
  check_rows(rows);
}

}  // namespace oribi::testing
