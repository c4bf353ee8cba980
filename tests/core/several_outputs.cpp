// The tape, for an op whose outputs all have gradients.
#include <cmath>

#include "apply.hpp"
#include "oribi/autograd.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

/// An integer, sin(x) and cos(x). Each one's derivative is worked out from the other.
std::vector<Tensor> sine_and_cosine(const Tensor& x, int& calls) {
  const Tensor values = stop_gradient(x);
  std::vector outputs{cast(values, DType::int32), sin(values), cos(values)};
  detail::record_gradient({x}, outputs, [&calls](const detail::Backward& b) {
    ++calls;
    Tensor dx = b.inputs[0] * 0;
    if (b.dys[1].defined()) dx = dx + b.dys[1] * b.outputs[2];
    if (b.dys[2].defined()) dx = dx - b.dys[2] * b.outputs[1];
    return std::vector{dx};
  });
  return outputs;
}

TEST_CASE("one call of an op's rule serves all of its outputs") {
  const Tensor x = full({}, 0.5, DType::float32, default_device()).set_requires_grad();
  int calls = 0;
  const std::vector<Tensor> y = sine_and_cosine(x, calls);
  CHECK(!y[0].requires_grad());
  const std::vector<Tensor> slopes = gradients(y[1] * exp(y[2]) + y[1], {x, y[1], y[2]});
  CHECK(calls == 1);
  const double sine = std::sin(0.5);
  const double cosine = std::cos(0.5);
  check_values(slopes[0], {(cosine - sine * sine) * std::exp(cosine) + cosine});
  check_values(slopes[1], {std::exp(cosine) + 1});
  check_values(slopes[2], {sine * std::exp(cosine)});
  check_values(gradients(y[1], {y[2]})[0], {0});
  check_values(gradients(gradients(y[1], {x})[0], {y[2]})[0], {1});
}

TEST_CASE("higher derivatives pass through outputs that the caller has let go of") {
  const Tensor x = full({}, 0.5, DType::float32, default_device()).set_requires_grad();
  int calls = 0;
  Tensor y = sine_and_cosine(x, calls)[2];
  for (const double expected : {-std::sin(0.5), -std::cos(0.5), std::sin(0.5)}) {
    y = gradients(y, {x})[0];
    check_values(y, {expected});
  }
}

TEST_CASE("a long chain of ops with several outputs is differentiated and freed") {
  const Tensor x = full({}, 0.5).set_requires_grad();
  int calls = 0;
  Tensor y = x;
  for (int i = 0; i < 20000; ++i) {
    const std::vector<Tensor> outputs = sine_and_cosine(y, calls);
    y = outputs[1] * outputs[2];
  }
  gradients(y, {x});
  CHECK(calls == 20000);
}

}  // namespace
}  // namespace oribi::testing
