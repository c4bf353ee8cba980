// Prediction folds and packs its weights once, which must never show.
#include "graph/prediction_plan.hpp"
#include "training/models.hpp"

namespace oribi::testing {
namespace {

/// Only its last two normalizations cannot be folded: one shares its input, and one follows a ReLU.
Model normalized_net() {
  const Symbolic image = Input({14, 13, 3});
  Symbolic x = BatchNormalization()(Conv2D(20, 3, {.padding = "same"})(image));
  x = BatchNormalization({.center = false})(Conv2D(24, 3, {.use_bias = false})(Activation("relu")(x)));
  x = BatchNormalization({.scale = false})(DepthwiseConv2D(3, {.strides = 2, .depth_multiplier = 2})(x));
  const Symbolic shared = Conv2D(5, 1)(x);
  x = Add()({BatchNormalization()(shared), shared});
  x = BatchNormalization()(Dense(70)(Flatten()(x)));
  x = BatchNormalization()(Dense(3, {.activation = "relu"})(x));
  Model model(image, x);
  model.compile({.optimizer = "sgd", .loss = "mean_squared_error"});
  return model;
}

void scramble(Model& model, Random& random) {
  std::vector<Tensor> weights = model.get_weights();
  for (Tensor& weight : weights)
    weight = weight * random.uniform_tensor(weight.shape(), 0.5, 1.5) + (weight.rank() == 1 ? 0.1 : 0);
  model.set_weights(weights);
}

}  // namespace

TEST_CASE("prediction folds each batch normalization that follows a product alone") {
  Model model = normalized_net();
  const auto forward = [&](const std::vector<Tensor>& x) { return std::vector{model(x[0])}; };
  const detail::PredictionPlan prediction(forward, {{{2, 14, 13, 3}}}, model.device());
  int left = 0;
  for (const detail::RecordedNode& node : prediction.plan()->recording().nodes) left += node.op == "batch_norm" ? 1 : 0;
  CHECK(left == 2);
}

TEST_CASE("prediction follows the weights, however they change") {
  Model model = normalized_net();
  Random random(3);
  const Tensor x = random.uniform_tensor({5, 14, 13, 3}, -1, 1);
  Tensor last = model.predict(x);
  const auto check_changed_and_right = [&] {
    const Tensor now = model.predict(x);
    CHECK(max(abs(now - last)).item() > 1e-3);
    check_close(now, model(x.to(model.device())), 2e-5);
    check_close(model.predict(x.rows(0, 1)), now.rows(0, 1), 2e-5);
    last = now;
  };
  scramble(model, random);
  check_changed_and_right();
  model.train_on_batch(x, ones({5, 3}));
  check_changed_and_right();
  model.fit(x, zeros({5, 3}), {.epochs = 2, .verbose = 0});
  check_changed_and_right();
  model.weights().front().assign(model.weights().front() * 2);
  check_changed_and_right();
  if (!model.device().is_cpu()) return;
  model.weights().front().data<float>()[0] += 5;
  check_changed_and_right();
}

}  // namespace oribi::testing
