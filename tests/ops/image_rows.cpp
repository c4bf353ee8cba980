// The table of convolutions and pools: chosen shapes that reach each kind of tiling, then seeded random ones.
#include <array>
#include <cmath>
#include <span>

#include "harness.hpp"
#include "oribi/autograd.hpp"
#include "oribi/detail/mapped.hpp"
#include "oribi/graph.hpp"
#include "oribi/nn.hpp"
#include "oribi/ops.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

struct Sliding {
  Shape input;
  Size2D window;
  std::int64_t filters = 0;
  ConvOptions options{};

  std::string name(const std::string& op) const {
    const auto text = [](Size2D size) { return std::to_string(size.height) + "x" + std::to_string(size.width); };
    return op + " " + text(window) + " " + options.padding + " stride " + text(options.strides) +
           (options.dilation_rate == 1 ? "" : " dilation " + text(options.dilation_rate));
  }
  /// Scaled so that the results are about as large as the inputs.
  Argument kernel() const {
    const double bound = 2 / std::sqrt(static_cast<double>(window.height * window.width * input[3]));
    return {{window.height, window.width, input[3], filters}, -bound, bound};
  }
};

Sliding random_sliding(Random& random, bool may_dilate) {
  constexpr std::array<std::int64_t, 8> widths{1, 3, 5, 8, 32, 33, 64, 70};
  const auto width = [&] { return widths.at(random.integer(0, widths.size())); };
  const auto pair = [&](std::int64_t most) { return Size2D{random.integer(1, most + 1), random.integer(1, most + 1)}; };
  const Size2D window = pair(5);
  ConvOptions options{.padding = random.integer(0, 2) == 0 ? "valid" : "same"};
  const std::int64_t kind = random.integer(0, 3);
  if (kind == 1) options.strides = pair(3);
  if (kind == 2) (may_dilate ? options.dilation_rate : options.strides) = pair(3);
  const auto side = [&](std::int64_t taps, std::int64_t dilation) {
    return (options.padding == "valid" ? (taps - 1) * dilation : 0) + random.integer(1, 11);
  };
  const Shape input{random.integer(1, 4), side(window.height, options.dilation_rate.height),
                    side(window.width, options.dilation_rate.width), width()};
  return {input, window, width(), options};
}

/// For max_pool(relu(x), 2): how far each maximum lies from zero and from the runner-up.
Tensor pool_kink_distance(const Tensor& values, Size2D size = 2, const PoolOptions& options = {}) {
  const Tensor x = values.clone().set_requires_grad();
  const Tensor best = max_pool(x, size, options);
  const Tensor second = max_pool(x - 1000 * gradients(sum(best), {x})[0], size, options);
  return stop_gradient(minimum(abs(best), best - second));
}

}  // namespace

TEST_CASE("rows: conv2d") {
  const ConvOptions same{.padding = "same"};
  std::vector<Sliding> cases{
      {{1, 1, 1, 1}, 1, 1},
      {{1, 3, 3, 8}, 3, 8},
      {{2, 2, 1, 3}, 5, 8, same},
      {{3, 9, 11, 33}, 1, 70},
      {{2, 9, 8, 8}, 1, 5, {.strides = 2}},
      {{2, 11, 12, 5}, 2, 3, {.strides = 4}},
      {{2, 8, 7, 128}, {2, 1}, 8, same},
      {{37, 28, 28, 1}, 3, 32},
      {{9, 32, 32, 3}, 3, 32, same},
      {{9, 26, 26, 32}, 3, 32},
      {{5, 15, 15, 64}, 3, 64, same},
      {{2, 6, 6, 128}, 3, 136, same},
      {{7, 17, 19, 33}, {3, 2}, 70, {.strides = {2, 1}, .padding = "same"}},
      {{3, 37, 41, 3}, 7, 64, {.strides = 2, .padding = "same"}},
      {{1, 97, 61, 8}, {3, 4}, 5, {.strides = {2, 1}, .padding = "same"}},
      {{1, 90, 40, 8}, 3, 8, {.padding = "same", .dilation_rate = {2, 3}}},
      {{2, 70, 50, 8}, 1, 12},
      {{301, 5, 5, 8}, 3, 8},
      {{3, 14, 14, 6}, 5, 16},
      {{2, 9, 9, 48}, 5, 40, same},
      {{1, 3, 700, 4}, 3, 4, same},
      {{4, 1, 1, 20}, 1, 12, {.strides = 2}},
      {{3, 16, 16, 32}, 3, 32, {.strides = 2, .padding = "same"}},
      {{2, 15, 17, 44}, 5, 3, {.strides = 2, .padding = "same"}},
      {{2, 21, 26, 8}, {7, 2}, 20, {.strides = {2, 3}, .padding = "same"}},
      {{2, 1, 100, 16}, {1, 7}, 16, {.strides = {1, 3}}},
      {{3, 37, 35, 70}, {5, 4}, 1, same},
      {{2, 39, 35, 100}, 5, 3, {.dilation_rate = {2, 1}}},
  };
  Random random(11);
  for (int i = 0; i < 24; ++i) cases.push_back(random_sliding(random, true));
  std::vector<Row> rows;
  rows.reserve(cases.size());
  for (const Sliding& conv : cases) {
    rows.push_back(
        {conv.name("conv2d"), {{conv.input}, conv.kernel()}, OF_X(conv2d(x[0], x[1], conv.options)), Uses::conv});
  }
  check_rows(rows);
}

// Small enough to run on every instruction set, with widths around each size of vector and panel.
TEST_CASE("rows: vector kernels") {
  const ScopedSettings chaining({.threads = 2});  // With more threads than samples, stages form no chain.
  const ConvOptions same{.padding = "same"};
  const std::vector<std::pair<Sliding, std::string>> cases{
      {{{5, 10, 13, 33}, 3, 47, same}, "winograd conv2d+bias"},
      {{{2, 14, 14, 70}, 3, 83}, "winograd conv2d_grad_input"},
      {{{1, 45, 38, 32}, 3, 17, same}, "winograd conv2d_grad_filter"},
      {{{3, 7, 6, 5}, {2, 3}, 77, {.strides = {2, 3}, .padding = "same"}}, "conv2d+bias"},
      {{{1, 3, 3, 400}, 1, 200}, "conv2d+bias"},
      {{{1, 1, 1, 9}, 1, 264}, "conv2d+bias"},
      {{{2, 3, 2, 4}, 3, 8, {.padding = "same", .dilation_rate = {30000, 2}}}, "conv2d+bias"},
  };
  std::vector<Row> rows;
  for (const auto& [sliding, kernel] : cases) {
    const Sliding conv = sliding;
    const RowFunction biased = OF_X(conv2d(x[0], x[1], conv.options) + x[2]);
    rows.push_back({.name = conv.name("conv2d+bias+relu+dropout"),
                    .arguments = {{conv.input}, conv.kernel(), {{conv.filters}, -1, 1}},
                    .function = OF_X(dropout(relu(biased(x)), 0.25, x.generator)),
                    .uses = conv.options.dilation_rate == 1 ? Uses::conv : Uses::nothing,
                    .kink_distance = OF_X(abs(biased(x))),
                    .fused = {kernel}});
  }
  append(rows, {
                   {.name = "depthwise, pool and residual in a chain",
                    .arguments = {{{12, 9, 8, 27}}, {{3, 3, 1, 27}}, {{1, 1, 27, 27}, -0.3, 0.3}},
                    .function = OF_X(average_pool(conv2d(conv2d(x[0], x[1], same), x[2]) + x[0], 2)),
                    .uses = Uses::conv,
                    .fused = {"grouped_conv2d > conv2d+add > average_pool"}},
                   {.name = "batch norm and ReLU, computed again in the backward chain",
                    .arguments = {{{12, 5, 4, 3}}, positive({3}), {{3}}, {{3, 3, 3, 9}}},
                    .function = OF_X(conv2d(relu(batch_norm_training(x[0], x[1], x[2]).output), x[3], same)),
                    .uses = Uses::conv,
                    .fused = {"batch_norm+relu+relu_grad > conv2d_grad_filter"}},
                   {"max_pool", {{{2, 7, 9, 27}}}, OF_X(max_pool(x[0], 3, {.strides = 2, .padding = "same"}))},
                   {"matmul", {{{7, 300}}, {{300, 141}}}, OF_X(matmul(x[0], x[1])), Uses::matmul},
                   {"matmul of one row", {{{1, 700}}, {{700, 272}}}, OF_X(matmul(x[0], x[1])), Uses::matmul},
               });
  check_rows(rows);
}

TEST_CASE("rows: a product large enough for OpenBLAS") {
  check_rows(
      {{"matmul+bias", {constant({513, 520}), {{520, 512}}, {{512}}}, OF_X(matmul(x[0], x[1]) + x[2]), Uses::matmul}});
}

TEST_CASE("a window of zeros gives exactly the bias, so that ReLU passes no gradient there") {
  Random random(5);
  const Tensor kernel = random.uniform_tensor({3, 3, 32, 40}, -1, 1);
  const Tensor spots = cast(less(random.uniform_tensor({4, 21, 22, 1}), 0.08), DType::float32);
  const Tensor x = spots * random.uniform_tensor({4, 21, 22, 32}, 0.1, 1);
  const Tensor is_blank = equal(max_pool(spots, 3, {.strides = 1, .padding = "same"}), 0);
  REQUIRE(mean(is_blank).item() > 0.3);
  const Tensor y = conv2d(x.to(default_device()), kernel, {.padding = "same"});
  CHECK(max(abs(y) * is_blank).item() == 0);
  check_close(y, conv2d(cast(x, DType::float64), cast(kernel, DType::float64), {.padding = "same"}), 1e-4);
}

TEST_CASE("rows: grouped conv2d") {
  struct Grouped {
    Sliding conv;
    std::int64_t groups;
  };
  const ConvOptions same{.padding = "same"};
  std::vector<Grouped> cases{
      {{{1, 1, 1, 2}, 1, 2}, 2},
      {{{3, 9, 11, 32}, 3, 32, same}, 32},
      {{{2, 12, 12, 8}, 3, 8, {.strides = 2, .padding = "same"}}, 8},
      {{{2, 9, 23, 37}, {5, 2}, 37, {.strides = {1, 3}}}, 37},
      {{{2, 11, 8, 12}, 3, 12, {.padding = "same", .dilation_rate = {2, 3}}}, 12},
      {{{2, 9, 14, 16}, {5, 4}, 16, {.strides = {1, 3}, .padding = "same"}}, 16},
      {{{2, 7, 19, 27}, 5, 27, same}, 27},
      {{{1, 2, 1, 17}, 5, 17, same}, 17},
      {{{2, 10, 37, 21}, 5, 21, {.strides = 2, .padding = "same"}}, 21},
      {{{2, 13, 35, 19}, {4, 3}, 19, {.strides = {3, 2}}}, 19},
      {{{2, 7, 6, 3}, 4, 6, same}, 3},
      {{{2, 8, 8, 64}, 3, 128, same}, 4},
      {{{40, 30, 5, 4}, 3, 4}, 4},
  };
  Random random(13);
  for (int i = 0; i < 10; ++i) {
    Sliding conv = random_sliding(random, true);
    const std::int64_t groups = random.integer(2, 7);
    conv.input[3] = groups * random.integer(1, 5);
    conv.filters = groups * random.integer(1, 6);
    cases.push_back({conv, groups});
  }
  std::vector<Row> rows;
  for (const Grouped& row : cases) {
    const Sliding conv = row.conv;
    const std::int64_t groups = row.groups;
    Sliding group = conv;
    group.input[3] /= groups;
    const RowFunction by_groups = [=](const Arguments& x) {
      const auto part = [&](const Tensor& whole, std::int64_t i) {
        const std::int64_t width = whole.shape()[3] / groups;
        return slice(whole, 3, i * width, (i + 1) * width);
      };
      std::vector<Tensor> parts;
      parts.reserve(groups);
      for (std::int64_t i = 0; i < groups; ++i) parts.push_back(conv2d(part(x[0], i), part(x[1], i), conv.options));
      return concatenate(parts, 3) + x[2];
    };
    rows.push_back({.name = conv.name("conv2d in " + std::to_string(groups) + " groups"),
                    .arguments = {{conv.input}, group.kernel(), {{conv.filters}}},
                    .function = OF_X(conv2d(x[0], x[1], conv.options) + x[2]),
                    .definition = by_groups});
  }
  check_rows(rows);
}

TEST_CASE("rows: pools") {
  std::vector<Sliding> cases{
      {{1, 1, 1, 1}, 1},
      {{9, 24, 24, 32}, 2, 0, {.strides = 2}},
      {{3, 13, 13, 64}, 2, 0, {.strides = 2}},
      {{3, 13, 11, 5}, 2, 0, {.strides = 2, .padding = "same"}},
      {{5, 23, 19, 33}, 3, 0, {.strides = 2, .padding = "same"}},
      {{2, 5, 4, 261}, 2},
      {{2, 11, 12, 8}, 2, 0, {.strides = 4}},
      {{2, 16, 16, 3}, 16},
      {{2, 19, 18, 3}, 17},
  };
  Random random(12);
  for (int i = 0; i < 16; ++i) cases.push_back(random_sliding(random, false));
  std::vector<Row> rows;
  for (const Sliding& pool : cases) {
    const PoolOptions options{pool.options.strides, pool.options.padding};
    append(rows, {{pool.name("max_pool"), {{pool.input}}, OF_X(max_pool(x[0], pool.window, options))},
                  {pool.name("average_pool"), {{pool.input}}, OF_X(average_pool(x[0], pool.window, options))}});
  }
  check_rows(rows);
}

// In bf16, what lies between these ops is stored in that type.
TEST_CASE("rows: layers around a convolution") {
  const ConvOptions same{.padding = "same"};
  const std::vector<Sliding> cases{{{3, 8, 10, 3}, 3, 16, same},
                                   {{2, 9, 7, 8}, 3, 40, same},
                                   {{5, 6, 6, 5}, 5, 6, same},
                                   {{7, 3, 3, 9}, 1, 4, same}};
  std::vector<Row> rows;
  for (const Sliding& conv : cases) {
    const Sliding next{conv.input.erase(3).insert(3, conv.filters), 3, conv.filters};
    const std::vector<Argument> scaled{{conv.input}, conv.kernel(), positive({conv.filters}), {{conv.filters}, -1, 1}};
    const std::vector<Argument> two{{conv.input}, conv.kernel(), next.kernel(), {{conv.filters}, -1, 1}};
    const RowFunction first = OF_X(conv2d(x[0], x[1], same));
    const RowFunction normalized = OF_X(batch_norm_training(first(x), x[2], x[3]).output);
    const RowFunction residual = OF_X(conv2d(first(x), x[2], same) + (first(x) + x[3]));
    append(rows, {
                     {.name = conv.name("conv2d+batch_norm+relu"),
                      .arguments = scaled,
                      .function = OF_X(relu(normalized(x))),
                      .uses = Uses::conv,
                      .kink_distance = OF_X(abs(normalized(x)))},
                     {.name = conv.name("conv2d+batch_norm+relu+pool"),
                      .arguments = scaled,
                      .function = OF_X(max_pool(relu(normalized(x)), 2)),
                      .uses = Uses::conv,
                      .kink_distance = OF_X(pool_kink_distance(normalized(x)))},
                     {.name = conv.name("conv2d+batch_norm+pool+dropout"),
                      .arguments = scaled,
                      .function = OF_X(dropout(max_pool(normalized(x), 2), 0.25, x.generator)),
                      .uses = Uses::conv,
                      .kink_distance = OF_X(pool_kink_distance(normalized(x)))},
                     {.name = conv.name("conv2d+bias+dropout+strided conv2d"),
                      .arguments = two,
                      .function = OF_X(conv2d(dropout(first(x) + x[3], 0.25, x.generator), x[2], {.strides = 2})),
                      .uses = Uses::conv},
                     {.name = conv.name("conv2d+residual+relu"),
                      .arguments = two,
                      .function = OF_X(relu(residual(x))),
                      .uses = Uses::conv,
                      .kink_distance = OF_X(abs(residual(x)))},
                     {.name = conv.name("conv2d+residual+average_pool+mean"),
                      .arguments = two,
                      .function = OF_X(mean(average_pool(residual(x), 2), 1)),
                      .uses = Uses::conv},
                     {.name = conv.name("relu+pool+dropout+conv2d"),
                      .arguments = {{next.input}, next.kernel()},
                      .function = OF_X(conv2d(dropout(max_pool(relu(x[0]), 2), 0.25, x.generator), x[1], same)),
                      .uses = Uses::conv},
                 });
  }
  check_rows(rows);
}

TEST_CASE("rows: gradients behind a pool and a ReLU, in sparse vector kernels") {
  struct Pooled {
    Sliding conv;
    Size2D size = 2;
    PoolOptions options{};
  };
  std::vector<Pooled> cases{{{{32, 9, 11, 32}, 3, 16}},
                            {{{33, 7, 6, 32}, 3, 80, {.padding = "same"}}},
                            {{{32, 21, 30, 16}, {3, 2}, 16, {.padding = "same"}}},
                            {{{35, 6, 8, 32}, {1, 5}, 48}},
                            {{{32, 11, 7, 32}, 3, 32}},
                            {{{32, 6, 40, 64}, 3, 32}},
                            {{{32, 7, 10, 8}, {2, 4}, 16, {.padding = "same"}}, {3, 4}, {.padding = "same"}},
                            {{{10, 23, 22, 3}, 3, 32}},
                            {{{37, 9, 12, 3}, 5, 16, {.padding = "same"}}},
                            {{{17, 8, 9, 4}, {2, 4}, 32}}};
  // Where windows overlap, the distance misses some ties, which a GPU's bf16 would break otherwise.
  if (default_device().is_cpu()) cases.push_back({{{32, 9, 9, 32}, {4, 1}, 16}, 3, {.strides = 2}});
  std::vector<Row> rows;
  for (const Pooled& pooled : cases) {
    const auto& conv = pooled.conv;
    const RowFunction biased = OF_X(conv2d(x[0], x[1], conv.options) + x[2]);
    rows.push_back({.name = conv.name("conv2d+bias+relu+pool"),
                    .arguments = {{conv.input}, conv.kernel(), {{conv.filters}, -1, 1}},
                    .function = OF_X(max_pool(relu(biased(x)), pooled.size, pooled.options)),
                    .uses = Uses::conv,
                    .kink_distance = OF_X(pool_kink_distance(biased(x), pooled.size, pooled.options))});
    if (Device().description().find("(avx") == std::string::npos) continue;
    rows.back().fused = {"sparse conv2d_grad_filter"};
    if (conv.input[3] > 4) rows.back().fused.emplace_back("sparse conv2d_grad_input");
  }
  // Few large pictures are cut by rows, which is left to the dense method.
  const RowFunction plain = OF_X(conv2d(x[0], x[1]));
  rows.push_back({.name = "conv2d+relu+pool on two large pictures",
                  .arguments = {{{2, 36, 34, 3}}, {{3, 3, 3, 16}}},
                  .function = OF_X(max_pool(relu(plain(x)), 2)),
                  .uses = Uses::conv,
                  .kink_distance = OF_X(pool_kink_distance(plain(x), 2, {}))});
  check_rows(rows);
}

TEST_CASE("on the CPU, the backward pass computes a light first layer again, and no pool's gradient") {
  Random random(3);
  // Whole numbers, so that no ReLU or pool is decided by rounding.
  const auto whole = [&](const Shape& shape) { return floor(random.uniform_tensor(shape, -2, 3)).to(Device()); };
  const std::vector<Tensor> inputs{whole({33, 26, 27, 1}), whole({3, 2, 1, 32}), whole({32}), whole({2, 2, 32, 16})};
  const auto differentiate = [](const std::vector<Tensor>& x) {
    const auto weights = detail::mapped(std::span(x).subspan(1),
                                        [](const Tensor& values) { return stop_gradient(values).set_requires_grad(); });
    const Tensor first = relu(conv2d(x[0], weights[0]) + weights[1]);
    return gradients(sum(max_pool(relu(conv2d(first, weights[2])), 2)), weights);
  };
  const Graph graph = trace(differentiate, inputs, Device());
  const std::vector<Tensor> actual = graph(inputs);
  const auto expected = differentiate(detail::mapped(inputs, [](const Tensor& x) { return cast(x, DType::float64); }));
  for (std::size_t i = 0; i < expected.size(); ++i) check_close(actual[i], expected[i], 0);
  std::string kernels;
  for (const std::string& kernel : graph.kernels()) kernels += kernel + '\n';
  INFO(kernels);
  CHECK(kernels.find("conv2d+bias+relu") < kernels.rfind("conv2d+bias+relu"));
  if (Device().description().find("(avx") != std::string::npos)
    CHECK(kernels.find("max_pool_grad") == std::string::npos);
}

TEST_CASE("rows: image chains") {
  const std::vector<Sliding> cases{
      {{2, 7, 9, 3}, 3, 5, {.padding = "same"}},
      {{9, 28, 28, 1}, 3, 32},
      {{5, 18, 18, 32}, 3, 32},
      {{3, 15, 13, 12}, 5, 44},
      {{3, 14, 15, 16}, 3, 24, {.strides = 2, .padding = "same"}},
      {{3, 13, 11, 33}, {2, 3}, 70, {.strides = {1, 2}, .padding = "same"}},
  };
  std::vector<Row> rows;
  for (const Sliding& conv : cases) {
    const std::vector<Argument> arguments{{conv.input}, conv.kernel(), {{conv.filters}, -1, 1}};
    const RowFunction biased = OF_X(conv2d(x[0], x[1], conv.options) + x[2]);
    append(rows, {
                     {.name = conv.name("conv2d+bias+relu"),
                      .arguments = arguments,
                      .function = OF_X(relu(biased(x))),
                      .uses = Uses::conv,
                      .kink_distance = OF_X(abs(biased(x))),
                      .fused = {"conv2d+bias+relu", "conv2d_grad_filter+bias_grad"}},
                     {.name = conv.name("conv2d+bias+relu+pool+dropout"),
                      .arguments = arguments,
                      .function = OF_X(dropout(max_pool(relu(biased(x)), 2), 0.25, x.generator)),
                      .uses = Uses::conv,
                      .kink_distance = OF_X(pool_kink_distance(biased(x))),
                      .fused = {"conv2d+bias", "+dropout"}},
                     {.name = conv.name("relu+dropout+conv2d+bias+dropout"),
                      .arguments = arguments,
                      .function = OF_X(dropout(
                          conv2d(dropout(relu(x[0]), 0.25, x.generator), x[1], conv.options) + x[2], 0.5, x.generator)),
                      .uses = Uses::conv,
                      .fused = {"conv2d+bias+dropout", "conv2d_grad_input+"}},
                     {.name = conv.name("relu+pool+dropout+conv2d"),
                      .arguments = {{conv.input}, conv.kernel()},
                      .function = OF_X(
                          conv2d(dropout(max_pool(relu(x[0]), {2, 3}), 0.25, x.generator), x[1], {.padding = "same"})),
                      .uses = Uses::conv},
                     {.name = "relu+overlapping max_pool",
                      .arguments = {{conv.input}},
                      .function = OF_X(max_pool(relu(x[0]), 3, {.strides = 2, .padding = "same"}))},
                     {.name = "dropout+max_pool",
                      .arguments = {positive(conv.input)},
                      .function = OF_X(max_pool(dropout(x[0], 0.25, x.generator), 2)),
                      .fused = {"max_pool_grad+dropout"}},
                     {.name = "relu+average_pool+bias+dropout",
                      .arguments = {{conv.input}, {{conv.input[3]}}},
                      .function = OF_X(dropout(average_pool(relu(x[0]), 2) + x[1], 0.25, x.generator)),
                      .fused = {"average_pool+add+dropout", "average_pool_grad+relu_grad"}},
                 });
  }
  check_rows(rows);
}

}  // namespace oribi::testing
