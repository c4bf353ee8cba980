// Users' own layers, losses, metrics and loops.
#include "training/models.hpp"

namespace oribi::testing {
namespace {

class Gain : public Layer {
 public:
  explicit Gain(double start, bool is_traceable = false) : start_(start), is_traceable_(is_traceable) {}
  bool traceable() const override { return is_traceable_; }
  Config config() const override { return {{"start", start_}}; }

  std::shared_ptr<int> calls = std::make_shared<int>(0);

 protected:
  void build(const Shape& input_shape) override {
    gain_ = add_weight("gain", {input_shape[-1]}, {.initializer = initializers::Constant(start_)});
  }
  Tensor call(const Tensor& x, bool /*training*/) override {
    ++*calls;
    return x * gain_;
  }

 private:
  double start_;
  bool is_traceable_;
  Tensor gain_;
};

class ResidualBlock : public Layer {
 public:
  bool traceable() const override { return true; }

 protected:
  Tensor call(const Tensor& x, bool training) override {
    return x + second_(drop_(norm_(first_(x), training), training));
  }

 private:
  Dense first_{4, {.activation = "tanh"}};
  BatchNormalization norm_;
  Dropout drop_{0.2};
  Dense second_{3};
};

class Lambda : public Layer {
 public:
  using Function = std::function<Tensor(const Tensor&, bool)>;
  explicit Lambda(Function function, bool is_traceable = true)
      : function_(std::move(function)), is_traceable_(is_traceable) {}
  bool traceable() const override { return is_traceable_; }

 protected:
  Tensor call(const Tensor& x, bool training) override { return function_(x, training); }

 private:
  Function function_;
  bool is_traceable_;
};

TEST_CASE("a layer runs eagerly with one notice, unless it declares itself traceable") {
  for (const bool traceable : {false, true}) {
    const Notices notices;
    const Gain gain(1, traceable);
    Sequential model{Input({1}), gain};
    model.compile({.optimizer = SGD({.learning_rate = 0.25}), .loss = "mse"});
    model.fit(ones({10, 1}), zeros({10}), {.batch_size = 1, .verbose = 0});
    CHECK((*gain.calls > 10) == !traceable);
    check_values(gain.weights().at(0), {1 / 1024.0}, 0);
    check_values(model.predict(column({1024})), {1}, 0);
    CHECK(notices.text() == (traceable ? ""
                                       : "sequential runs eagerly, which is slower, because the layer gain does not "
                                         "declare itself traceable\n"));
  }
}

TEST_CASE("a layer that reads values works eagerly, and is refused if it claims to be traceable") {
  const auto by_largest = [](const Tensor& x, bool) { return x / (max(x).item() + 1); };
  const Notices quiet;
  check_values(Sequential{Input({1}), Lambda(by_largest, false)}.predict(column({1, 3})), {0.25, 0.75});
  check_error([&] { Sequential{Input({1}), Lambda(by_largest)}; }, {"lambda", "traceable"});
}

TEST_CASE("layers that a layer holds are trained, frozen, named and saved with it") {
  const ScopedSettings repeatable({.deterministic = true});
  const TemporaryFolder folder;
  const Tensor x = Random(1).normal_tensor({12, 3});
  Sequential model{Input({3}), ResidualBlock(), ResidualBlock()};
  model.compile({.optimizer = "adam", .loss = "mse"});
  CHECK(model.count_params() == 2 * (16 + 16 + 15));
  CHECK(model.trainable_weights().size() == 12);

  model.get_layer("residual_block_1")->set_trainable(false);
  const std::vector<Tensor> before = model.get_weights();
  model.fit(x, -x, {.batch_size = 4, .verbose = 0});
  for (std::size_t i = 0; i < before.size(); ++i) CHECK(same_bits(model.weights()[i], before[i]) == (i >= 8));

  model.save(folder / "blocks.safetensors");
  CHECK(load_safetensors(folder / "blocks.safetensors").tensors.contains("residual_block_1/dense_1/kernel"));
  register_layer("ResidualBlock", [](const Config&) { return ResidualBlock(); });
  Model loaded = load_model(folder / "blocks.safetensors");
  for (Model* each : {&loaded, static_cast<Model*>(&model)}) each->fit(x, -x, {.batch_size = 4, .verbose = 0});
  CHECK(same_bits(loaded.weights(), model.weights()));
}

TEST_CASE("a file with the user's layer loads once that is registered") {
  const TemporaryFolder folder;
  const Notices quiet;
  Sequential model{Input({2}), Gain(5), Lambda([](const Tensor& x, bool) { return -x; })};
  model.set_weights({Tensor({2}, {2, 3})});
  model.save(folder / "own.safetensors");
  check_error([&] { load_model(folder / "own.safetensors"); }, {"Gain, Lambda", "register_layer"});
  register_layer("Gain", [](const Config& config) { return Gain(config["start"].as_number()); });
  register_layer("Lambda", [](const Config&) { return Lambda([](const Tensor& x, bool) { return -x; }); });
  check_values(load_model(folder / "own.safetensors").predict(ones({1, 2})), {-2, -3}, 0);
}

TEST_CASE("weights that would escape training are refused") {
  Sequential model{Input({1}), Lambda([](const Tensor& x, bool) { return Dense(1)(x); })};
  check_error([&] { model.predict(column({1})); }, {"lambda", "dense", "make it a member"});
  check_error([] { Sequential{Input({3}), Lambda([](const Tensor& x, bool) { return sum(x, 0); })}; }, {"batch axis"});
}

TEST_CASE("the user's loss and metric train like the built-in ones") {
  const TemporaryFolder folder;
  const Dataset data(column({1, 2, 3}), column({2, 4, 7}));
  const FitOptions options{.batch_size = 2, .epochs = 2, .verbose = 0, .shuffle = false};
  Sequential builtin = line_model(1, Adam());
  const History expected = builtin.fit(data, options);
  const SampleFunction each = [](const Tensor& y, const Tensor& p) { return sum(square(y - p), -1); };
  const SampleFunction whole = [](const Tensor& y, const Tensor& p) { return mean(square(y - p)); };
  const Notices notices;
  for (const Loss& loss : {Loss("own", each), Loss("own", each, {.traceable = true}), Loss("own", whole)}) {
    Sequential model = line_model(1);
    model.compile({.optimizer = Adam(), .loss = loss, .metrics = {Metric("error", whole, {.traceable = true})}});
    const History history = model.fit(data, options);
    check_values(Tensor({2}, history["loss"]), expected["loss"]);
    check_values(Tensor({2}, history["error"]), expected["loss"]);
    check_close(model.weights()[0], builtin.weights()[0], 1e-6);
    model.save(folder / "own.safetensors");
  }

  Model loaded = load_model(folder / "own.safetensors");
  CHECK(notices.text().find("metric 'error' is not in the file") != std::string::npos);
  check_error([&] { loaded.fit(data, options); }, {"compile", "own loss", "model.optimizer()"});
  loaded.compile({.optimizer = loaded.optimizer(), .loss = Loss("own", each)});
  check_values(Tensor({2}, loaded.fit(data, options)["loss"]), builtin.fit(data, options)["loss"]);
}

TEST_CASE("the user's own loop, eager or traced, takes the steps of fit") {
  const Dataset data = small_images(12).batch(4);
  Sequential fitted = small_convnet();
  fitted.fit(data, {.verbose = 0, .shuffle = false});
  for (const bool traced : {false, true}) {
    Sequential model = small_convnet();
    TensorFunction step = [&](const std::vector<Tensor>& batch) {
      const Tensor loss = SparseCategoricalCrossentropy()(batch[1], model(batch[0], true));
      model.optimizer().apply_gradients(gradients(loss, model.trainable_weights()), model.trainable_weights());
      return std::vector{loss};
    };
    if (traced) step = trace(step, {data.begin()->x, data.begin()->y});
    for (const Sample& batch : data) step({batch.x, batch.y});
    check_close(flattened(model.weights()), flattened(fitted.weights()));
  }
}

TEST_CASE("an optimizer minimizes over plain tensors") {
  const Tensor w = zeros({2}, DType::float32, default_device()).set_requires_grad();
  const SGD optimizer({.learning_rate = 0.25});
  for (int step = 0; step < 3; ++step) optimizer.apply_gradients(gradients(sum(square(w - 8)), {w}), {w});
  check_values(w, {7, 7}, 0);
  check_error([&] { optimizer.apply_gradients({ones({3})}, {w}); }, {"(3)", "(2)"});
}

}  // namespace
}  // namespace oribi::testing
