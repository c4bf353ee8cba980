#include <limits>
#include <map>

#include "oribi/autograd.hpp"
#include "oribi/graph.hpp"
#include "oribi/nn.hpp"
#include "oribi/ops.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

using Tensors = std::vector<Tensor>;
using RandomFunction = std::function<Tensors(const Tensor& x, const SeedGenerator& seeds)>;

Tensors with_gradient(const Tensor& y, const Tensor& x) { return {y, gradients(sum(sin(y)), {x})[0]}; }

Tensor overlapping_pool(const Tensor& x) { return max_pool(x, 3, {.strides = 2, .padding = "same"}); }

/// Graphs that the rewrites apply to, and graphs that only look as if they did.
std::map<std::string, RandomFunction> awkward_graphs() {
  using Seeds = const SeedGenerator&;
  return {
      {"pool", [](const Tensor& x, Seeds) { return with_gradient(overlapping_pool(relu(x)), x); }},
      {"two pools", [](const Tensor& x, Seeds) { return with_gradient(max_pool(max_pool(relu(x), 2), 2), x); }},
      {"two relus", [](const Tensor& x, Seeds) { return with_gradient(max_pool(relu(relu(x)), 2), x); }},
      {"pool of a view",
       [](const Tensor& x, Seeds) { return with_gradient(max_pool(reshape(relu(x[1]), {1, 9, 5, 2}), 2), x); }},
      {"pool of a part", [](const Tensor& x, Seeds) { return with_gradient(max_pool(relu(x).rows(1, 2), 2), x); }},
      {"relu is a result",
       [](const Tensor& x, Seeds) {
         const Tensor y = relu(x);
         return Tensors{y, with_gradient(max_pool(y, 2), x)[1]};
       }},
      {"gradient between relu and pool",
       [](const Tensor& x, Seeds seeds) {
         const Tensor y = relu(x);
         const Tensor z = relu(x * 2);
         return gradients(sum(sin(max_pool(y, 2))) + sum(sin(dropout(z, 0.5, seeds))), {x, y, z});
       }},
      {"relu feeds two pools",
       [](const Tensor& x, Seeds) {
         const Tensor y = relu(x);
         return with_gradient(sum(max_pool(y, 2)) + overlapping_pool(y), x);
       }},
      {"two backward passes",
       [](const Tensor& x, Seeds seeds) {
         const Tensor y = dropout(max_pool(relu(x), 2), 0.3, seeds);
         return Tensors{with_gradient(y, x)[1], with_gradient(y * 2, x)[1]};
       }},
      {"dropout", [](const Tensor& x, Seeds seeds) { return with_gradient(dropout(relu(x), 0.3, seeds), x); }},
      {"pool, then dropout",
       [](const Tensor& x, Seeds seeds) {
         return with_gradient(dropout(reshape(overlapping_pool(relu(x)), {2, -1}), 0.3, seeds), x);
       }},
      {"dropout, then pool",
       [](const Tensor& x, Seeds seeds) { return with_gradient(overlapping_pool(dropout(relu(x), 0.3, seeds)), x); }},
      {"dropout twice",
       [](const Tensor& x, Seeds seeds) {
         return with_gradient(dropout(dropout(relu(x), 0.3, seeds), 0.6, seeds), x);
       }},
      {"two dropouts side by side",
       [](const Tensor& x, Seeds seeds) {
         const Tensor y = relu(x);
         const Tensor unused = dropout(y, 0.6, seeds);
         return Tensors{unused, with_gradient(dropout(y, 0.3, seeds), x)[1]};
       }},
      {"dropout with a bypass",
       [](const Tensor& x, Seeds seeds) {
         const Tensor y = relu(x);
         return with_gradient(y + dropout(y, 0.3, seeds), x);
       }},
      {"a bias's gradient is used at once", [](const Tensor& x, Seeds) {
         const Tensor kernel = reshape(x.rows(0, 1), {5, 2, 3, 3}) * 0.1;
         const Tensor bias = x[1][0][0];
         const Tensor y = relu(conv2d(x, kernel, {.padding = "same"}) + bias);
         return Tensors{gradients(sum(y), {bias})[0] * 2, gradients(sum(square(y)) * 0.1, {x})[0]};
       }}};
}

TEST_CASE("rewritten graphs compute what their ops do one by one") {
  // Rounded, so that windows have ties and exact zeros.
  const Tensor rounded = floor(Random(4).normal_tensor({2, 5, 6, 3}, 0, 2)) / 2;
  const Tensor with_nan = rounded.clone();
  with_nan[1][2][3][0].assign(full({}, std::numeric_limits<double>::quiet_NaN()));
  for (const auto& entry : awkward_graphs()) {
    const std::string& name = entry.first;
    INFO(name);
    const SeedGenerator traced(5);
    const SeedGenerator eager(5);
    const Graph graph =
        trace([&](const Tensors& in) { return entry.second(in[0], traced); }, {rounded.clone().set_requires_grad()});
    for (const Tensor& values : {rounded, -rounded, with_nan}) {
      const Tensor x = values.clone().to(default_device()).set_requires_grad();
      const Tensors actual = graph({x});
      const Tensors expected = entry.second(x, eager);
      for (std::size_t i = 0; i < expected.size(); ++i) check_close(actual[i], expected[i]);
    }
  }
}

TEST_CASE("a graph prints its ops, after dead code is gone and the relu has moved behind the pool") {
  const Tensor scale = ones({3}, DType::float32, default_device());
  const Graph graph = trace(
      [&](const Tensors& in) {
        exp(in[0]);
        return Tensors{max_pool(relu(in[0]), 2) * scale};
      },
      {empty({1, 4, 4, 3})});
  CHECK(graph.to_string() ==
        "graph(%0: float32(1, 4, 4, 3)) on " + default_device().name() + "\n" +
            "  %1: float32(1, 2, 2, 3), %2: uint8(1, 2, 2, 3) = max_pool[2x2, strides 2x2](%0: float32(1, 4, 4, 3))\n"
            "  %3: float32(1, 2, 2, 3) = relu(%1: float32(1, 2, 2, 3))\n"
            "  %4: float32(1, 2, 2, 3) = multiply(%3: float32(1, 2, 2, 3), $0: float32(3))\n"
            "  return %4: float32(1, 2, 2, 3)\n");
  CHECK(!graph.kernels().empty());
}

TEST_CASE("the gradient of dropout after a relu draws no second mask") {
  const SeedGenerator seeds(1);
  const std::string text =
      trace([&](const Tensors& in) { return with_gradient(dropout(relu(in[0]), 0.5, seeds), in[0]); },
            {empty({8}).set_requires_grad()})
          .to_string();
  CHECK(text.find("dropout") == text.rfind("dropout"));
  CHECK(text.find("relu_grad[2]") != std::string::npos);
}

TEST_CASE("a graph reads and writes captured tensors in program order") {
  const Tensor state = Tensor({1, 2, 2, 1}, {1, -2, 3, 0}).to(default_device());
  const Graph graph = trace(
      [&](const Tensors& in) {
        const Tensor before = relu(state);
        state.assign(state + in[0]);
        return Tensors{max_pool(before, 2), state, in[0]};
      },
      {empty({})});
  const Tensors first = graph({full({}, 10)});
  const Tensors second = graph({full({}, 100)});
  check_values(first[0], {3}, 0);
  check_values(first[1], {11, 8, 13, 10}, 0);
  check_values(first[2], {10}, 0);
  check_values(second[0], {13}, 0);
  check_values(state, {111, 108, 113, 110}, 0);
}

TEST_CASE("what a trace cannot replay is refused") {
  const auto tracing = [](const std::function<Tensor(const Tensor&)>& function) {
    return trace([&](const Tensors& in) { return Tensors{function(in[0])}; }, {ones({2})});
  };
  check_error([&] { tracing([](const Tensor& x) { return x * sum(x).item(); }); }, {"cannot read a traced tensor"});
  check_error([&] { tracing([](const Tensor& x) { return x * Random().uniform(); }); }, {"SeedGenerator"});
  Tensor escaped;
  const Graph graph = tracing([&](const Tensor& x) { return escaped = x + 1; });
  check_error([&] { exp(escaped); }, {"outside the trace"});
  check_error([&] { graph({ones({3})}); }, {"float32(2)", "float32(3)"});
  check_error([&] { graph(); }, {"1 inputs, not 0"});
  check_values(graph({ones({2})})[0], {2, 2}, 0);
}

TEST_CASE("gradients sum over paths, stop where asked, and notice a changed weight") {
  const Tensor w = Tensor({2}, {2, 3}).to(default_device()).set_requires_grad();
  const Tensor unused = ones({1}).set_requires_grad();
  const Tensor loss = sum(w * w * stop_gradient(w) + w);
  const Tensors found = gradients(loss, {w, unused});
  check_values(found[0], {9, 19}, 0);
  check_values(found[1], {0}, 0);
  w.assign(zeros({2}));
  check_error([&] { gradients(loss, {w}); }, {"changed in place"});
  check_error([&] { gradients(w * 2, {w}); }, {"one value", "(2)"});
  check_error([&] { gradients(sum(w), {ones({2})}); }, {"set_requires_grad"});
}

}  // namespace
}  // namespace oribi::testing
