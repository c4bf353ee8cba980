// Fusion moves work, and must not move a read past a write.
#include "interpreter.hpp"
#include "oribi/graph.hpp"
#include "oribi/nn.hpp"
#include "oribi/ops.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

using Tensors = std::vector<Tensor>;

/// `function` may assign to its arguments, which it captures.
void check_against_eager(const std::vector<Shape>& shapes, const TensorFunction& function) {
  for (const bool runs_backwards : {false, true}) {
    const Device device =
        interpreter({.claims = InterpreterOptions::Claims::products, .runs_backwards = runs_backwards});
    Random random(1);
    Tensors wide;
    Tensors captured;
    for (const Shape& shape : shapes) {
      const Tensor x = random.uniform_tensor(shape, -1, 1);
      wide.push_back(cast(x, DType::float64));
      captured.push_back(x.to(device));
    }
    const Tensors expected = function(wide);
    const Tensors results = trace([&](const Tensors& /*none*/) { return function(captured); }, {}, device)();
    for (std::size_t i = 0; i < results.size(); ++i) check_close(results[i], expected[i]);
    for (std::size_t i = 0; i < captured.size(); ++i) check_close(captured[i], wide[i]);
  }
}

}  // namespace

TEST_CASE("a value is not inlined past a write to what it follows from") {
  check_against_eager({{5, 7}, {5, 7}}, [](const Tensors& x) {
    const Tensor before = sin(x[0]) * 2;
    x[0].assign(x[1] + 1);
    return Tensors{before + flip(x[0], 0)};
  });
}

TEST_CASE("a stored value is not computed again after a write to what it follows from") {
  for (const bool assigns : {false, true}) {
    check_against_eager({{16384, 4}, {4}, {4, 4}}, [&](const Tensors& x) {
      const Tensor stored = tanh(x[0] * x[1]);
      const Tensor product = matmul(stored, x[2]);
      if (assigns) x[1].assign(x[1] + 1);
      return Tensors{flip(product, 0) * stored * x[0]};
    });
    CHECK(interpreted_kernels().back().has(backend::Code::unary) == !assigns);
  }
}

TEST_CASE("a kernel does not wait for a later value if a write is waiting for it") {
  check_against_eager({{6, 8}, {6, 8}, {8, 8}}, [](const Tensors& x) {
    const Tensor early = exp(x[0]);
    x[0].assign(x[1] * 3);
    return Tensors{early, early + flip(matmul(x[1], x[2]), 1), early * flip(x[0], 0)};
  });
}

TEST_CASE("an epilogue does not write what its product reads") {
  check_against_eager({{8, 8}, {8, 8}}, [](const Tensors& x) {
    x[0].assign(tanh(matmul(x[1], x[0])));
    x[1].assign(x[1] - matmul(x[1], x[0]) * 0.5);
    return Tensors{x[0] + x[1]};
  });
}

TEST_CASE("a write does not join an earlier kernel past a read") {
  check_against_eager({{6, 8}, {6, 8}}, [](const Tensors& x) {
    const Tensor fresh = exp(x[1]);
    const Tensor old = sum(x[0] * flip(fresh, 0), 0);
    x[0].assign(fresh);
    return Tensors{fresh, old};
  });
}

TEST_CASE("writes to parts of a tensor, and swaps, keep their order") {
  check_against_eager({{8, 8}, {8, 8}}, [](const Tensors& x) {
    const Tensor copy = x[0].clone();
    x[0].assign(transpose(x[1]));
    x[1].assign(copy);
    for (int row = 1; row < 8; ++row) x[0][row].assign(x[0][row - 1] * 0.5 + x[1][row]);
    x[1].rows(2, 8).assign(x[1].rows(0, 6));
    update_moving_average(x[1], transpose(x[1]), 0.25);
    return Tensors{x[0] * x[1]};
  });
}

TEST_CASE("all that read a stored bfloat16 see it rounded") {
  const ScopedSettings scope({.precision = "bf16"});
  check_against_eager({{2, 6, 6, 4}, {3, 3, 4, 4}}, [](const Tensors& x) {
    const Tensor y = conv2d(x[0], x[1]);
    const Tensor in_epilogue = y * 3;
    return Tensors{in_epilogue, equal(flip(in_epilogue, 1), flip(y, 1) * 3)};
  });
}

}  // namespace oribi::testing
