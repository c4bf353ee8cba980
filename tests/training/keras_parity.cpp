// Against what real Keras computed. tests/fixtures/keras/generate.py has the same cases under the same names.
#include <cmath>
#include <map>

#include "training/models.hpp"

namespace oribi::testing {
namespace {

class KerasResults {
 public:
  explicit KerasResults(const std::string& name)
      : tensors_(load_safetensors(fixture("keras/" + name + ".safetensors")).tensors) {}

  const std::map<std::string, Tensor>& all() const { return tensors_; }
  const Tensor& operator[](const std::string& key) const { return tensors_.at(key); }
  Tensor on_device(const std::string& key) const { return tensors_.at(key).clone().to(default_device()); }

  void check(const std::string& key, const Tensor& actual) const {
    INFO(key);
    check_close(actual, tensors_.at(key));
  }
  void check(const std::string& key, const std::vector<double>& actual) const {
    check(key, Tensor({std::ssize(actual)}, actual));
  }

  void load_weights(const std::string& key, Layer& layer) const {
    std::vector<Tensor> values;
    std::int64_t used = 0;
    for (const Tensor& weight : layer.weights()) {
      values.push_back(reshape(tensors_.at(key).rows(used, used + weight.size()), weight.shape()));
      used += weight.size();
    }
    REQUIRE(used == tensors_.at(key).size());
    layer.set_weights(values);
  }

 private:
  std::map<std::string, Tensor> tensors_;
};

std::map<std::string, LearningRate> keras_schedules() {
  return {{"exponential", ExponentialDecay(0.1, 2, 0.5)},
          {"staircase", ExponentialDecay(0.1, 2, 0.5, {.staircase = true})},
          {"piecewise", PiecewiseConstantDecay({1, 3}, {0.1, 0.05, 0.01})},
          {"cosine", CosineDecay(0.1, 4, {.alpha = 0.1})},
          {"cosine_warmup", CosineDecay(0.01, 3, {.warmup_target = 0.1, .warmup_steps = 2})}};
}

std::map<std::string, Optimizer> keras_optimizers() {
  std::map<std::string, Optimizer> optimizers{
      {"sgd", "sgd"},
      {"sgd_momentum", SGD({.learning_rate = 0.1, .momentum = 0.9})},
      {"sgd_nesterov", SGD({.learning_rate = 0.1, .momentum = 0.9, .nesterov = true})},
      {"sgd_weight_decay", SGD({.learning_rate = 0.1, .momentum = 0.5, .weight_decay = 0.2})},
      {"sgd_decay", SGD({.learning_rate = 0.1, .momentum = 0.9, .nesterov = true, .decay = 0.5})},
      {"adam", "adam"},
      {"adam_tuned", Adam({.learning_rate = 0.02, .beta_1 = 0.7, .beta_2 = 0.9, .epsilon = 1e-3, .weight_decay = 0.1})},
      {"adadelta", "Adadelta"},
      {"adadelta_tuned", Adadelta({.learning_rate = 1.0, .rho = 0.8, .epsilon = 1e-4})},
      {"rmsprop", "rmsprop"},
      {"rmsprop_momentum", RMSprop({.learning_rate = 0.01, .rho = 0.8, .momentum = 0.6, .epsilon = 1e-4})},
      {"clipnorm", SGD({.learning_rate = 0.1, .clipnorm = 0.5})},
      {"clipvalue", SGD({.learning_rate = 0.1, .clipvalue = 0.05})},
      {"global_clipnorm", Adam({.learning_rate = 0.01, .epsilon = 1e-2, .weight_decay = 0.1, .global_clipnorm = 0.5})}};
  for (const auto& [name, rate] : keras_schedules()) {
    optimizers.emplace(name, SGD({.learning_rate = rate, .momentum = 0.5, .weight_decay = 0.1}));
  }
  return optimizers;
}

TEST_CASE("six steps of each optimizer match Keras") {
  const KerasResults keras("optimizer");
  Sequential model{Input({7, 9, 2}), Conv2D(3, {3, 2}, {.padding = "same", .activation = "relu"}),
                   MaxPooling2D(2),  Conv2D(5, 2, {.strides = {1, 2}, .activation = "tanh"}),
                   Flatten(),        Dense(3, {.activation = "softmax"})};
  for (const auto& [name, optimizer] : keras_optimizers()) {
    keras.load_weights("start", model);
    // Through its config, which is how a model file keeps it.
    model.compile({.optimizer = Optimizer::from_config(Config::parse(optimizer.config().to_json())),
                   .loss = "sparse_categorical_crossentropy"});
    std::vector<double> losses(6);
    for (int step = 0; step < 6; ++step)
      losses[step] = model.train_on_batch(keras["x"][step], keras["y"][step])["loss"];
    keras.check(name + "/losses", losses);
    keras.check(name + "/weights", flattened(model.weights()));
    CHECK(model.optimizer().iterations() == 6);
  }
}

TEST_CASE("schedules match Keras") {
  const KerasResults keras("optimizer");
  for (const auto& [name, schedule] : keras_schedules()) {
    std::vector<double> rates(8);
    for (int step = 0; step < 8; ++step) rates[step] = schedule(step);
    keras.check(name + "/rates", rates);
  }
}

void check_keras_loss(const KerasResults& keras, const std::string& name, const Loss& loss, const std::string& targets,
                      const std::string& inputs, const std::string& activation = "linear") {
  for (const bool weighted : {false, true}) {
    const std::string key = weighted ? name + "/weighted" : name;
    const Tensor x = keras.on_device(inputs).set_requires_grad();
    const Tensor value = loss(keras[targets], activate(x, activation), weighted ? keras["sample_weight"] : Tensor());
    keras.check(key + "/value", value);
    keras.check(key + "/gradient", gradients(value, {x})[0]);
  }
}

template <class Crossentropy>
void check_keras_crossentropy(const KerasResults& keras, const std::string& name, double smoothing,
                              const std::string& targets, const std::string& squash) {
  const Crossentropy plain({.label_smoothing = smoothing});
  check_keras_loss(keras, name + "/probabilities", plain, targets, "probabilities");
  check_keras_loss(keras, name + "/logits", Crossentropy({true, smoothing}), targets, "logits");
  check_keras_loss(keras, name + "/squashed", plain, targets, "logits", squash);
}

TEST_CASE("losses and their gradients match Keras") {
  const KerasResults keras("loss");
  check_keras_crossentropy<CategoricalCrossentropy>(keras, "categorical", 0, "one_hot", "softmax");
  check_keras_crossentropy<CategoricalCrossentropy>(keras, "categorical_smoothed", 0.2, "one_hot", "softmax");
  check_keras_crossentropy<SparseCategoricalCrossentropy>(keras, "sparse", 0, "labels", "softmax");
  // Keras smooths only one-hot targets.
  check_keras_crossentropy<SparseCategoricalCrossentropy>(keras, "categorical_smoothed", 0.2, "labels", "softmax");
  check_keras_crossentropy<BinaryCrossentropy>(keras, "binary", 0, "bits", "sigmoid");
  check_keras_crossentropy<BinaryCrossentropy>(keras, "binary_smoothed", 0.2, "bits", "sigmoid");
  check_keras_loss(keras, "mse", MeanSquaredError(), "bits", "logits");
  check_keras_loss(keras, "mae", MeanAbsoluteError(), "bits", "logits");
}

TEST_CASE("metrics match Keras") {
  const KerasResults keras("loss");
  const std::map<std::string, std::string> targets{{"binary_accuracy", "bits"},
                                                   {"categorical_accuracy", "one_hot"},
                                                   {"sparse_categorical_accuracy", "labels"},
                                                   {"binary_crossentropy", "bits"},
                                                   {"categorical_crossentropy", "one_hot"},
                                                   {"sparse_categorical_crossentropy", "labels"},
                                                   {"mean_squared_error", "bits"},
                                                   {"mean_absolute_error", "bits"}};
  for (const auto& [name, y] : targets) {
    keras.check("metric/" + name, mean(Metric(name).per_sample(keras[y], keras.on_device("probabilities"))));
  }
}

TEST_CASE("activations and their gradients match Keras") {
  const KerasResults keras("activation");
  int checked = 0;
  for (const auto& [key, expected] : keras.all()) {
    if (!key.ends_with("/value")) continue;
    const std::string name = key.substr(0, key.find('/'));
    const Tensor x = keras.on_device("x").set_requires_grad();
    const Tensor y = Activation(name)(x);
    keras.check(key, y);
    keras.check(name + "/gradient", gradients(y, {x}, keras["upstream"])[0]);
    ++checked;
  }
  CHECK(checked == 20);
}

std::map<std::string, AnyLayer> keras_layers() {
  return {{"conv", Conv2D(4, 3)},
          {"conv_1x1", Conv2D(2, 1, {.strides = 2, .use_bias = false})},
          {"conv_same_even", Conv2D(2, {2, 4}, {.padding = "same", .activation = "relu"})},
          {"conv_same_strided", Conv2D(3, 3, {.strides = {3, 2}, .padding = "same"})},
          {"conv_valid_strided", Conv2D(3, {3, 2}, {.strides = {2, 3}})},
          {"conv_dilated", Conv2D(2, {2, 3}, {.dilation_rate = {3, 2}})},
          {"conv_same_dilated", Conv2D(2, {2, 3}, {.padding = "same", .dilation_rate = {3, 2}})},
          {"conv_larger_than_image", Conv2D(1, {9, 7}, {.padding = "same"})},
          {"max_pool", MaxPooling2D()},
          {"max_pool_overlapping", MaxPooling2D({3, 2}, {.strides = Size2D(2, 1), .padding = "same"})},
          {"average_pool", AveragePooling2D(2)},
          {"average_pool_same", AveragePooling2D(3, {.strides = 2, .padding = "same"})},
          {"global_max", GlobalMaxPooling2D()},
          {"global_average", GlobalAveragePooling2D({.keepdims = true})},
          {"batch_norm", BatchNormalization()},
          {"batch_norm_inference", BatchNormalization({.epsilon = 0.1})},
          {"batch_norm_frozen", BatchNormalization({.trainable = false})},
          {"batch_norm_axis", BatchNormalization({.axis = 1, .momentum = 0.6})},
          {"batch_norm_bare", BatchNormalization({.momentum = 0.6, .center = false, .scale = false})},
          {"batch_norm_rank3", BatchNormalization({.momentum = 0.6, .scale = false})},
          {"dense_rank3", Dense(5, {.activation = "sigmoid"})},
          {"flatten", Flatten()},
          {"rescaling", Rescaling(0.25, {.offset = -1})}};
}

TEST_CASE("each layer, saved and loaded, matches Keras in values, gradients and moving statistics") {
  const KerasResults keras("layer");
  const TemporaryFolder folder;
  for (const auto& [name, layer] : keras_layers()) {
    const Tensor images = keras.on_device("x");
    const Tensor x = (name.ends_with("rank3") ? reshape(images, {2, 14, 9}) : images).set_requires_grad();
    Sequential original{Input(x.shape().erase(0)), layer};
    const bool has_weights = keras.all().contains(name + "/start");
    if (has_weights) keras.load_weights(name + "/start", original);
    original.save(folder / "layer.safetensors");
    Model model = load_model(folder / "layer.safetensors");

    const Tensor y = model(x, !name.ends_with("inference"));
    std::vector<Tensor> sources = model.trainable_weights();
    sources.insert(sources.begin(), x);
    keras.check(name + "/value", y);
    keras.check(name + "/gradients", flattened(gradients(sum(sin(y)), sources)));
    if (has_weights) keras.check(name + "/weights", flattened(model.weights()));
    CHECK(model.output_shape() == y.shape().erase(0).insert(0, any_size));
  }
}

void check_keras_fit(const KerasResults& keras, const std::string& name, const Tensor& y, const Loss& loss,
                     const std::string& activation, FitOptions options) {
  const std::int64_t units = activation == "sigmoid" ? 1 : 3;
  Sequential model{Input({7, 9, 2}),
                   Rescaling(1 / 255.0),
                   Conv2D(3, 3, {.use_bias = false, .kernel_regularizer = regularizers::L2(0.02)}),
                   BatchNormalization({.momentum = 0.7, .gamma_regularizer = regularizers::L1L2(0.01, 0.03)}),
                   Activation("relu"),
                   AveragePooling2D(2, {.padding = "same"}),
                   Flatten(),
                   Dense(units, {.activation = activation, .bias_regularizer = regularizers::L1(0.05)})};
  keras.load_weights(name + "/start", model);
  model.compile({.optimizer = SGD({.learning_rate = 0.05, .momentum = 0.5}), .loss = loss, .metrics = {"accuracy"}});
  options.batch_size = 5;
  options.epochs = 3;
  options.verbose = 0;
  options.validation_split = 0.2;
  options.shuffle = false;
  const History history = model.fit(keras["x"], y, options);
  for (const char* key : {"loss", "accuracy", "val_loss", "val_accuracy"}) keras.check(name + "/" + key, history[key]);
  keras.check(name + "/weights", flattened(model.weights()));
  const Logs logs = model.evaluate(keras["x"], y, {.batch_size = 8});
  keras.check(name + "/evaluate", std::vector{logs["loss"], logs["accuracy"]});
  keras.check(name + "/predict", model.predict(keras["x"], {.batch_size = 8}));
}

TEST_CASE("fit, with a short last batch, a validation split, weights and regularizers, matches Keras") {
  const KerasResults keras("fit");
  const Tensor& labels = keras["labels"];
  const FitOptions by_class{.class_weight = {{0, 3.0}, {2, 0.25}}};
  const Loss sparse = SparseCategoricalCrossentropy();
  check_keras_fit(keras, "sparse", labels, sparse, "softmax", {});
  check_keras_fit(keras, "sparse_class_weight", expand_dims(labels, 1), sparse, "softmax", by_class);
  check_keras_fit(keras, "one_hot_class_weight", one_hot(labels, 3), CategoricalCrossentropy(), "softmax", by_class);
  check_keras_fit(keras, "binary_class_weight", equal(labels, 1), BinaryCrossentropy(), "sigmoid",
                  {.class_weight = {{0, 0.5}, {1, 2.0}}});
  check_keras_fit(keras, "sample_weight", one_hot(labels, 3), "mse", "linear",
                  {.sample_weight = keras["sample_weight"]});
}

TEST_CASE("initializers draw from Keras's distributions") {
  const KerasResults keras("initializer");
  const std::map<char, Shape> shapes{{'1', {40000}}, {'2', {100, 400}}, {'4', {5, 2, 160, 25}}};
  set_random_seed(1);
  CHECK(keras.all().size() == 36);
  for (const auto& entry : keras.all()) {
    const std::string& key = entry.first;
    INFO(key);
    const std::vector<double> expected = entry.second.values();
    const Tensor values = Initializer(key.substr(0, key.find('/')))(shapes.at(key.back()), DType::float64);
    const double center = mean(values).item();
    // Five standard errors of the difference between two samples of 40000.
    CHECK(std::abs(center - expected[0]) <= 0.035 * expected[1]);
    CHECK(std::abs(sqrt(mean(square(values - center))).item() - expected[1]) <= 0.025 * expected[1]);
    const bool is_bounded = !key.starts_with("random_normal");
    CHECK(std::abs(max(abs(values)).item() - expected[2]) <= (is_bounded ? 0.005 : 0.3) * expected[2]);
  }
}

TEST_CASE("orthogonal and identity initializers give what they are named for") {
  const Tensor unit = initializers::Identity()({4, 4});
  check_values(initializers::Identity(2)({2, 3}), {2, 0, 0, 0, 2, 0});
  const Tensor tall = reshape(initializers::Orthogonal({.gain = 2})({3, 3, 4}), {9, 4});
  check_close(matmul(transpose(tall), tall), unit * 4);
  const Tensor wide = initializers::Orthogonal()({4, 7});
  check_close(matmul(wide, transpose(wide)), unit);

  const Initializer seeded = initializers::HeNormal({.seed = 3});
  CHECK(same_bits(seeded({5, 5}), seeded({5, 5})));
  CHECK(!same_bits(Initializer("he_normal")({5, 5}), Initializer("he_normal")({5, 5})));
}

}  // namespace
}  // namespace oribi::testing
