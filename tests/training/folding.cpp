// Prediction folds and packs its weights once, which must never show.
#include <numeric>

#include "oribi/eigen.hpp"
#include "prediction_plan.hpp"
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
  detail::DerivedCache derived;
  const detail::PredictionPlan prediction(forward, {{{2, 14, 13, 3}}}, model.device(), derived);
  int left = 0;
  for (const detail::TracedNode& node : prediction.plan()->graph().nodes)
    left += node.op == backend::Op::batch_norm ? 1 : 0;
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

TEST_CASE("all ways to run a model see a write through an old pointer, map, view or wrapped buffer") {
  const ScopedSettings on_cpu({.device = "cpu"});
  using Writer = std::function<void(float)>;
  const std::vector<std::function<Writer(const Tensor&)>> ways{
      [](const Tensor& w) -> Writer { return [first = w.data<float>()](float value) { *first = value; }; },
      [](const Tensor& w) -> Writer {
        return [raw = w.raw_data()](float value) { *static_cast<float*>(raw) = value; };
      },
      [](const Tensor& w) -> Writer { return [map = as_matrix(w)](float value) mutable { map(0, 0) = value; }; },
      [](const Tensor& w) -> Writer { return [first = w[0].data<float>()](float value) { *first = value; }; },
      [](const Tensor& w) -> Writer { return [view = w[0][0]](float value) { view.assign(full({}, value)); }; },
      [](const Tensor& w) -> Writer {
        return [wrapped = Tensor::wrap(w.data<float>(), {})](float value) { wrapped.assign(full({}, value)); };
      },
      [](const Tensor& w) -> Writer {
        return [view = w[0]](float value) { line_model(value).predict_into(ones({1}), view.rows(0, 1)); };
      }};
  const Tensor x = ones({30, 2});
  const Tensor y = empty({30, 1});
  for (const bool normalizes : {false, true}) {
    for (const auto& way : ways) {
      Sequential model{Input({2}), Dense(1, {.kernel_initializer = "ones"})};
      if (normalizes) model.add(BatchNormalization({.epsilon = 1e-9}));
      model.compile({.loss = "mae"});
      const Graph graph = trace([&](const std::vector<Tensor>& in) { return std::vector{model(in[0])}; }, {x});
      model.predict(x[0]);
      const Writer write = way(model.weights().front());
      for (const float value : {1.0F, 100.0F, 7.0F}) {
        write(value);
        model.predict_into(x, y);
        for (const Tensor& result : {model.predict(x[0]), model.predict(x.rows(0, 2)), y, graph({x})[0], model(x)}) {
          check_close(result, full(result.shape(), value + 1));
        }
        CHECK(model.evaluate(x, zeros({30}))["loss"] == doctest::Approx(value + 1));
      }
    }
  }
}

TEST_CASE("reading the weights leaves them folded and packed") {
  Model model = normalized_net();
  const auto forward = [&](const std::vector<Tensor>& x) { return std::vector{model(x[0])}; };
  detail::DerivedCache derived;
  const detail::PredictionPlan prediction(forward, {{{2, 14, 13, 3}}}, model.device(), derived);
  const TemporaryFolder folder;
  model.save(folder / "model.safetensors");
  model.save_weights(folder / "weights.safetensors");
  model.load_weights(folder / "weights.safetensors");
  for (const Tensor& copy : model.get_weights()) copy.raw_data();
  for (const Tensor& weight : model.weights()) {
    save_npy(folder / "weight.npy", weight);
    CHECK(weight.to_string().starts_with("float32"));
    CHECK(weight.values().front() == as_matrix<const float>(weight.to(Device()))(0, 0));
  }
  CHECK(prediction.can_follow_weights());
  if (!model.device().is_cpu()) return;
  model.weights().front().data<float>();
  CHECK_FALSE(prediction.can_follow_weights());
}

TEST_CASE("the plans for many batch sizes share the packed weights and a workspace") {
  Random random(5);
  const Tensor x = random.uniform_tensor({40, 14, 13, 3}, -1, 1);
  const auto bytes_for = [&](Model& model, const std::vector<std::int64_t>& sizes) {
    const Tensor expected = stop_gradient(model(x.to(model.device())));
    const std::int64_t before = model.device().memory().bytes_in_use;
    for (const std::int64_t rows : sizes) {
      check_close(model.predict(x.rows(0, rows), {.batch_size = rows}), expected.rows(0, rows), 1e-4);
    }
    return model.device().memory().bytes_in_use - before;
  };
  std::vector<std::int64_t> all(40);
  std::iota(all.begin(), all.end(), 1);
  Model once = normalized_net();
  Model model = normalized_net();
  CHECK(bytes_for(model, all) < 2 * bytes_for(once, {40}));
  scramble(model, random);
  CHECK(bytes_for(model, all) == 0);
}

}  // namespace oribi::testing
