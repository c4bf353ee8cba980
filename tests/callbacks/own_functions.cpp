// How targets reach the user's own losses and metrics.
#include "callbacks/line_model.hpp"

using namespace oribi;
using namespace oribi::testing;

namespace {

Tensor squared_gap(const Tensor& y, const Tensor& p) { return mean(square(y - p), -1); }

}  // namespace

TEST_CASE("a user's loss and metric meet each target with its own prediction, with or without a last axis of 1") {
  const Notices notices;
  for (const bool traceable : {false, true}) {
    for (const Shape& output : {Shape{1}, Shape{}}) {
      for (const Shape& targets : {Shape{3}, Shape{3, 1}}) {
        INFO(output.to_string(), " ", targets.to_string());
        Sequential model{Input({1}), Dense(1, {.use_bias = false}), Reshape(output)};
        set_slope(model, 1);
        model.compile({.optimizer = SGD({.learning_rate = 0.1}),
                       .loss = Loss("mine", squared_gap, {.traceable = traceable}),
                       .metrics = {Metric("gap", squared_gap, {.traceable = traceable})}});
        const Tensor x = column({-1, 1, 2});
        const Tensor y(targets, {-3, 3, 6}, DType::int32);
        const Logs logs = model.evaluate(x, y, {.sample_weight = Tensor({3}, {0.5, 0, 1})});
        CHECK(logs["loss"] == doctest::Approx((0.5 * 4 + 16) / 3));
        CHECK(logs["gap"] == doctest::Approx((4.0 + 4 + 16) / 3));
        model.fit(x, y, {.epochs = 30, .verbose = 0});
        CHECK(slope(model) == doctest::Approx(3));
      }
    }
  }
}

TEST_CASE("they get integer targets as the predictions' type, but class numbers as they were given") {
  const Loss below("below", [](const Tensor& y, const Tensor& p) { return mean((y - 1) / 2 * p, -1); });
  check_values(below.per_sample(Tensor({2}, {0, 2}, DType::uint8), column({1, 1})), {-0.5, 0.5});
  check_values(Loss("steps", squared_gap).per_sample(Tensor({1, 2}, {1, 2}), Tensor({1, 2, 1}, {1, 4})), {0, 4});

  const Loss sparse("sparse", [](const Tensor& y, const Tensor& p) {
    CHECK(y.dtype() == DType::int32);
    return sum(one_hot(y, 2) * p, -1);
  });
  const Tensor labels({2}, {1, 0}, DType::int32);
  check_values(sparse.per_sample(labels, Tensor({2, 2}, {1, 2, 3, 4})), {2, 3});
  const Loss whole("whole", [](const Tensor& y, const Tensor& /*p*/) { return y + y; });
  check_values(whole.per_sample(labels, Tensor({2, 2}, {1, 2, 3, 4}), Tensor({2}, {0.25, 1})), {0.5, 0});
}

TEST_CASE("one that still pairs every sample with every other is refused") {
  const Loss loss("mine", [](const Tensor& y, const Tensor& p) { return square(y - squeeze(p, -1)); });
  check_error([&] { loss(Tensor({2}, {1, 2}), column({1, 2})); }, {"'mine'", "(2, 2)", "(2, 1)"});
}
