#include <cmath>
#include <map>

#include "oribi/oribi.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

Tensor tracked(const Tensor& values) { return values.to(default_device()).clone().set_requires_grad(); }
Tensor slope_of(const Tensor& y, const Tensor& x) { return gradients(sum(y), {x})[0]; }

TEST_CASE("the derivatives of a cube are 12, 12, 6 and 0 at 2") {
  const Tensor w = tracked(full({}, 2));
  for (Tensor y : {w * w * w, power(w, 3)}) {
    for (const double expected : {12, 12, 6, 0}) {
      y = slope_of(y, w);
      check_values(y, {expected});
    }
  }
  const Graph traced =
      trace([](const auto& x) { return std::vector{slope_of(slope_of(power(x[0], 3), x[0]), x[0])}; }, {w});
  check_values(traced({full({}, 5)})[0], {30});
}

TEST_CASE("second derivatives agree with finite differences of the first") {
  if (!has_float64()) return;
  Random random(4);
  const auto draw = [&](const Shape& shape) { return random.uniform_tensor(shape, -2, 2, DType::float64); };
  const Tensor mix = draw({4, 4}).to(default_device());
  std::map<std::string, std::function<Tensor(const Tensor&)>> functions{
      {"products", [&](const Tensor& x) { return matmul(matmul(x, mix), matmul(transpose(x), x)); }},
      {"quotients", [](const Tensor& x) { return log(x * x + 1) / sqrt(exp(x) + cos(x) + 2); }},
      {"powers", [](const Tensor& x) { return power(x * x + 1, x) + power(2, x); }},
      {"reductions", [](const Tensor& x) { return max(x, 1, true) * mean(x, 0) * minimum(x, sin(x)); }},
      {"moves", [](const Tensor& x) { return concatenate({x[0] * x[1], flip(x[2], 0) * slice(x, 0, 0, 1)[0]}, 0); }}};
  for (const char* name : {"elu", "gelu", "hard_silu", "hard_tanh", "leaky_relu", "log_softmax", "mish", "relu",
                           "relu6", "selu", "sigmoid", "softmax", "softsign", "tanh"}) {
    functions[name] = [name](const Tensor& x) { return activate(x, name); };
  }
  for (const auto& entry : functions) {
    INFO(entry.first);
    const auto first = [&](const Tensor& x) { return slope_of(sin(entry.second(x)), x); };
    const Tensor x = tracked(draw({3, 4}));
    const Tensor direction = draw({3, 4});
    constexpr double step = 1e-6;
    const Tensor expected = (first(tracked(x + direction * step)) - first(tracked(x - direction * step))) / (2 * step);
    check_close(slope_of(first(x) * direction, x), expected, 1e-5);
  }
}

TEST_CASE("a gradient penalty reaches the weights of a dense net") {
  Sequential critic{Input({2}), Dense(2, {.activation = "relu", .use_bias = false}), Dense(1, {.use_bias = false})};
  critic.set_weights({Tensor({2, 2}, {1, -1, 2, -1}), Tensor({2, 1}, {3, 5})});
  const Tensor x = tracked(ones({1, 2}));
  // Only the first unit is active, so the slope is 3 * (1, 2) and the penalty 3^2 * (1^2 + 2^2).
  const Tensor penalty = sum(square(slope_of(critic(x), x)));
  check_values(penalty, {45});
  const std::vector<Tensor> by_weights = gradients(penalty, critic.trainable_weights());
  check_values(by_weights[0], {18, 0, 36, 0});
  check_values(by_weights[1], {30, 0});
}

TEST_CASE("a penalty keeps a large graph, a gradient by weights does not, and a trace keeps all") {
  Sequential critic{Input({1}), Dense(1, {.use_bias = false})};
  critic.set_weights({Tensor({1, 1}, {3})});
  const Tensor w = critic.trainable_weights()[0];
  const Tensor x = tracked(ones({1 << 20, 1}));
  check_values(slope_of(mean(square(slope_of(critic(x), x))), w), {6});

  const std::int64_t before = w.device().memory().bytes_in_use;
  const Tensor by_weight = slope_of(square(critic(x)), w);
  CHECK(w.device().memory().bytes_in_use - before < x.byte_size());

  const TensorFunction penalties = [&](const std::vector<Tensor>& batch) {
    Tensor total = slope_of(mean(square(critic(batch[0]))), w);
    const Tensor few = batch[0].rows(0, 2);
    for (int i = 0; i < 20; ++i) total = total + mean(slope_of(critic(few), few));
    return std::vector{slope_of(total, w)};
  };
  check_values(trace(penalties, {x})({x})[0], {22}, 1e-4);
}

TEST_CASE("each row of a large Hessian comes from one gradient") {
  const Tensor w = tracked(arange(40, DType::float32));
  const Tensor slope = slope_of(power(w, 3), w);
  for (int i = 0; i < 40; ++i) CHECK(slope_of(slope[i], w).at({i}) == doctest::Approx(6 * i));
}

TEST_CASE("a second derivative that cannot be had is an error") {
  const Tensor x = tracked(ones({2, 4, 4, 1}));
  const Tensor custom = custom_gradient(x, x, [](const Tensor& dy) { return std::vector{dy}; });
  check_error([&] { slope_of(slope_of(square(custom), x), x); },
              {"second derivative", "custom_gradient", "stop_gradient"});

  const Tensor large = tracked(ones({1 << 20}));
  const Tensor held = sum(square(large));
  const std::vector<Tensor> slopes{gradients(held, {large})[0], slope_of(square(large), large),
                                   slope_of(square(large), large)};
  CHECK(mean(slope_of(slopes[2], large)).item() == 2);
  check_error([&] { slope_of(slopes[1], large); }, {"is gone", "in a variable"});
  CHECK(mean(slope_of(slopes[0], large)).item() == 2);

  const Tensor slope = slope_of(square(x), x);
  x.assign(x * 2);
  check_error([&] { slope_of(slope, x); }, {"changed in place", "stop_gradient"});
  check_values(sum(slope_of(stop_gradient(slope) * x, x)), {64});
}

TEST_CASE("gradients that a loop sums or stores keep no graphs") {
  const Tensor w = tracked(ones({64}));
  const Tensor batch = ones({64, 64}, DType::float32, w.device());
  Tensor total = zeros({64});
  std::vector<Tensor> stored;
  const auto bytes_after = [&](int steps) {
    for (int step = 0; step < steps; ++step) {
      stored.push_back(slope_of(tanh(batch * w), w));
      total = stored.back() + total * 0.9;
    }
    return w.device().memory().bytes_in_use;
  };
  const std::int64_t early = bytes_after(40);
  constexpr std::int64_t smallest_block = 512;
  CHECK(bytes_after(100) - early <= 100 * smallest_block);
  check_error([&] { slope_of(total, w); }, {"is gone"});
}

TEST_CASE("a loop may make its next weights of gradients") {
  Tensor plain = tracked(ones({}));
  Tensor cut = tracked(ones({}));
  const Tensor updated = tracked(ones({}));
  for (int step = 0; step < 40; ++step) {
    plain = plain - 0.01 * slope_of(square(plain), plain);
    const std::vector<Tensor> slopes = gradients(square(cut) + square(updated), {cut, updated});
    cut = (stop_gradient(cut) - 0.01 * slopes[0]).set_requires_grad();
    updated.assign(updated - 0.01 * slopes[1]);
  }
  for (const Tensor& w : {plain, cut, updated}) check_values(w, {std::pow(0.98, 40)});
}

}  // namespace
}  // namespace oribi::testing
