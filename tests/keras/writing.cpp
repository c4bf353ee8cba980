// Saving models that were made in oribi. parity.cpp saves those that came from Keras.
#include <sys/resource.h>

#include <clocale>
#include <filesystem>

#include "keras/files.hpp"
#include "oribi/augmentation.hpp"
#include "oribi/callbacks.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/model_access.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/error.hpp"
#include "oribi/layers.hpp"
#include "oribi/ops.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

Sequential line_through(double slope) {
  Sequential model{Input({1}), Dense(1, {.use_bias = false})};
  model.set_weights({Tensor({1, 1}, {slope})});
  return model;
}

Model through_keras_file(const Model& model) {
  const TemporaryFolder folder;
  model.save(folder / "model.keras");
  return load_model(folder / "model.keras");
}

TEST_CASE("the optimizer's state survives a .keras file") {
  Sequential model = line_through(1);
  model.compile({.optimizer = Adam({.learning_rate = 0.5}), .loss = "mse"});
  model.train_on_batch(ones({1, 1}), zeros({1, 1}));
  Model loaded = through_keras_file(model);
  loaded.train_on_batch(ones({1, 1}), zeros({1, 1}));
  check_values(loaded.weights()[0], {0.033919});
}

TEST_CASE("a failed save leaves the old .keras file whole, and nothing beside it") {
  const TemporaryFolder folder;
  const std::string path = folder / "model.keras";
  line_through(4).save(path);
  const Sequential other = line_through(5);
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit lowered{1024, before.rlim_max};
  std::string error;
  setrlimit(RLIMIT_FSIZE, &lowered);
  try {
    other.save(path);
  } catch (const Error& caught) {
    error = caught.what();
  }
  setrlimit(RLIMIT_FSIZE, &before);
  CHECK(error.find("File too large") != std::string::npos);
  check_error([&] { other.save(folder / "model.h5"); }, {".h5"});
  check_values(load_model(path).weights()[0], {4}, 0);
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("a German locale changes no number in a .keras file") {
  const std::string before = std::setlocale(LC_ALL, nullptr);
  if (std::setlocale(LC_ALL, "de_DE.UTF-8") == nullptr) {
    MESSAGE("SKIPPED: the locale de_DE.UTF-8 is not installed");
    return;
  }
  const Model loaded = through_keras_file(Sequential{Input({1}), BatchNormalization({.epsilon = 0.5})});
  std::setlocale(LC_ALL, before.c_str());
  check_values(loaded.predict(full({1, 1}, 3)), {2.44949});
}

TEST_CASE("the signature goes into Keras's files, and comes back") {
  const TemporaryFolder folder;
  const auto line = [] {
    Sequential model{Input({2}), Dense(1, {.use_bias = false, .kernel_initializer = "ones"})};
    model.compile({.optimizer = SGD({.learning_rate = 0.0}), .loss = "mse"});
    return model;
  };
  const Dataset raw = Dataset(Tensor({2, 2}, {10, 0, 30, 0}), zeros({2})).with_column_names({"größe", "b"});
  const Dataset swapped = Dataset(Tensor({1, 2}, {0, 30})).with_column_names({"b", "größe"});
  Sequential model = line();
  model.fit(raw.augment({augment::standardize("element")}), {.verbose = 0});
  model.save_weights(folder / "m.weights.h5");
  Sequential heir = line();
  heir.load_weights(folder / "m.weights.h5");
  check_values(heir.predict(swapped), {1});

  std::vector<std::string> many(20000);
  for (std::size_t i = 0; i < many.size(); ++i) many[i] = "class " + std::to_string(i);
  model.set_signature(
      {.inputs = {{.columns = {"größe", "b"}, .preprocessing = {augment::rescale(0.5)}}}, .class_names = many});
  model.save(folder / "m.keras");
  heir.load_weights(folder / "m.keras");
  for (const Model& loaded : {Model(heir), load_model(folder / "m.keras")}) {
    check_values(loaded.predict(swapped), {15});
    CHECK(loaded.signature().inputs[0].columns.size() == 2);
    CHECK(loaded.class_names() == many);
  }
}

TEST_CASE("one model gives the same bytes each time, and keeps its class names") {
  const TemporaryFolder folder;
  Sequential model = line_through(2);
  detail::set_class_names(model, {"größer", "a \"b\""});
  model.save(folder / "first.keras");
  const Model loaded = load_model(folder / "first.keras");
  loaded.save(folder / "second.keras");
  CHECK(detail::read_file(folder / "first.keras") == detail::read_file(folder / "second.keras"));
  CHECK(loaded.class_names() == model.class_names());
}

TEST_CASE("ModelCheckpoint writes .keras files") {
  const TemporaryFolder folder;
  Sequential model = line_through(1);
  model.compile({.optimizer = "sgd", .loss = "mse"});
  model.fit(ones({2, 1}), zeros({2, 1}), {.verbose = 0, .callbacks = {ModelCheckpoint(folder / "{epoch}.keras")}});
  check_values(load_model(folder / "1.keras").weights()[0], {0.98});
}

class Doubled : public Layer {
  Tensor call(const Tensor& x, bool /*training*/) override { return x * 2; }
};

TEST_CASE("what Keras cannot hold is refused by name, or told of") {
  const TemporaryFolder folder;
  const std::string path = folder / "model.keras";
  const Sequential odd{Input({9, 9, 1}), Doubled(), Conv2D(1, 2, {.strides = 2, .dilation_rate = 2})};
  check_error([&] { odd.save(path); }, {path, "doubled (Doubled)", "conv2d (Conv2D)", ".safetensors"});
  check_error([&] { load(file_of(keras_3, "shared_across_models.keras")).save(path); },
              {"twin", "more than one model"});
  check_error([&] { Sequential{Dense(1)}.save(path); }, {"no input shape"});

  Sequential fitted{Input({2, 2, 1}), Flatten(), Dense(1)};
  fitted.compile({.loss = "mse"});
  fitted.fit(Dataset(ones({2, 2, 2, 1}), ones({2, 1})).augment({augment::center()}), {.verbose = 0});
  check_error([&] { fitted.save(path); }, {"preprocessing center"});
  CHECK(!std::filesystem::exists(path));

  const Notices notices;
  const auto gap = [](const Tensor& y_true, const Tensor& y_pred) { return mean(abs(y_true - y_pred), -1); };
  Sequential own = line_through(1);
  own.compile({.loss = Loss("my_loss", gap), .metrics = {Metric("my_metric", gap)}});
  Model loaded = through_keras_file(own);
  CHECK(notices.text().find("my_loss") != std::string::npos);
  CHECK(notices.text().find("my_metric") != std::string::npos);
  check_error([&] { loaded.train_on_batch(ones({1, 1}), ones({1, 1})); }, {"compile"});
}

// With ORIBI_TEST_KEEP_WRITTEN, check_written.py gives this one to real Keras too.
TEST_CASE("a model made in oribi, with names and settings that Keras spells otherwise") {
  const Symbolic x = Input({4});
  const Dense twice(4, {.activation = "tanh", .name = "block/twice"});
  const Symbolic a = Dense(4, {.name = "block_twice"})(x);
  const Symbolic b = Dropout(0.5)(twice(twice(x)), {.training = false});
  Model model(x, {Dense(3, {.activation = "softmax", .name = "kind"})(Add()({a, b})), Dense(1, {.name = "size"})(a)});
  model.compile({.optimizer = SGD({.learning_rate = 0.1, .momentum = 0.5, .decay = 0.3}),
                 .outputs = {{.name = "size", .loss = "logcosh", .loss_weight = 3, .metrics = {"mae"}},
                             {.name = "kind",
                              .loss = "sparse_categorical_crossentropy",
                              .metrics = {SparseTopKCategoricalAccuracy(2, "top_2")}}}});
  Random random(1);
  Recording recording{.x = {random.normal_tensor({5, 4})},
                      .y = {Tensor({5}, {0, 2, 1, 1, 0}), random.normal_tensor({5, 1})},
                      .predicted = {},
                      .trained = {}};
  train(model, recording);

  const TemporaryFolder folder;
  const std::string stem =
      detail::environment("ORIBI_TEST_KEEP_WRITTEN").value_or(folder.path().string()) + "/from_oribi";
  std::filesystem::create_directories(std::filesystem::path(stem).parent_path());
  model.save(stem + ".keras");
  model.save_weights(stem + ".weights.h5");
  recording.predicted = model.predict_all(recording.x);
  const History history = train(model, recording);
  recording.trained = model.predict_all(recording.x);
  save_recording(stem + ".safetensors", recording);

  Model loaded = load_model(stem + ".keras");
  CHECK(train(loaded, recording)["kind_top_2"] == history["kind_top_2"]);
  CHECK(difference(loaded.predict_all(recording.x), recording.trained) <= 1e-5);
}

}  // namespace
}  // namespace oribi::testing
