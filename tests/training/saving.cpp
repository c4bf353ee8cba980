#ifndef _WIN32
#include <sys/resource.h>
#endif

#include <clocale>
#include <locale>
#include <sstream>

#include "training/models.hpp"

namespace oribi::testing {
namespace {

Model reloaded(const Model& model) {
  const TemporaryFolder folder;
  model.save(folder / "model.safetensors");
  return load_model(folder / "model.safetensors");
}

TEST_CASE("the optimizer's state is saved") {
  Sequential model = line_model(1, Adam({.learning_rate = 0.5}));
  model.train_on_batch(column({1}), column({0}));
  Model loaded = reloaded(model);
  loaded.train_on_batch(column({1}), column({0}));
  check_values(loaded.weights()[0], {0.033919});

  loaded.optimizer().set_learning_rate(0.125);
  CHECK(reloaded(loaded).optimizer().learning_rate() == 0.125);
}

TEST_CASE("a reloaded model is right on raw input") {
  const Dataset raw = small_images(120).with_class_names({"a", "größe", "\"c\""});
  const Dataset prepared = raw.augment({augment::flip(), augment::resize(6), augment::standardize()});
  set_random_seed(1);
  Sequential model{Input({6, 6, 2}), Flatten(), Dense(8, {.activation = "relu"}), Dense(3, {.activation = "softmax"})};
  model.compile(
      {.optimizer = Adam({.learning_rate = 0.02}), .loss = "sparse_categorical_crossentropy", .metrics = {"accuracy"}});
  const History history = model.fit(prepared, {.batch_size = 8, .epochs = 5, .verbose = 0, .validation_data = raw});
  CHECK(history["val_accuracy"].back() > 0.9);

  const Model loaded = reloaded(model);
  CHECK(loaded.class_names() == raw.class_names());
  CHECK(loaded.preprocessing().size() == 2);
  const Tensor expected = model(prepared.tensors().x);
  check_close(loaded.predict(raw.tensors().x), expected);
  check_close(loaded.predict(prepared), expected);
  check_close(loaded.predict(raw.get(3).x), expected.rows(3, 4));
  CHECK(loaded.evaluate(raw)["loss"] == doctest::Approx(history["val_loss"].back()));
}

TEST_CASE("nested, shared and frozen layers load as they were") {
  const ScopedSettings repeatable({.deterministic = true});
  const Dense shared(3, {.activation = "tanh"});
  const Sequential base({Input({3}), Dense(3), BatchNormalization()}, {.trainable = false, .name = "base"});
  const Sequential inner{Input({3}), shared, Dropout(0.5)};
  Sequential model{base, shared, inner, Sequential{inner, Dense(3, {.name = "\xFF/odd"})}};
  model.compile({.optimizer = "adam", .loss = "mse"});
  const Tensor x = Random(1).normal_tensor({6, 3});
  model.fit(x, x, {.verbose = 0});

  Model loaded = reloaded(model);
  CHECK(loaded.count_params() == 4 * 12);
  CHECK(loaded.trainable_weights().size() == 4);
  CHECK(!loaded.get_layer("base")->trainable());
  CHECK(loaded.get_layer("sequential")->count_params() == 12);
  CHECK(same_bits(loaded.predict(x), model.predict(x)));
  CHECK(same_logs(loaded.fit(x, x, {.epochs = 2, .verbose = 0}), model.fit(x, x, {.epochs = 2, .verbose = 0})));
  CHECK(same_bits(loaded.weights(), model.weights()));
}

TEST_CASE("a model without an input shape is saved only while it has no weights") {
  CHECK(reloaded(Sequential{Dense(2)}).predict(ones({1, 5})).shape() == Shape{1, 2});
  Dense built(2);
  built(ones({1, 5}));
  check_error([&] { reloaded(Sequential{built}); }, {"cannot save", "no input shape"});
}

TEST_CASE("float64 weights are rounded with a notice") {
  const TemporaryFolder folder;
  {
    const ScopedSettings wide({.device = "cpu", .floatx = DType::float64});
    line_model(0.1).save(folder / "wide.safetensors");
    check_values(load_model(folder / "wide.safetensors").weights()[0], {0.1}, 0);
  }
  const Notices notices;
  check_values(load_model(folder / "wide.safetensors").weights()[0], {0.1F}, 0);
  CHECK(notices.text().find("rounded to float32") != std::string::npos);
}

#ifndef _WIN32
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit lowered{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lowered);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &before_); }

 private:
  rlimit before_{};
};
#endif

TEST_CASE("a failed save leaves the old file whole, and nothing beside it") {
  const TemporaryFolder folder;
  const std::string path = folder / "model.safetensors";
  line_model(4).save(path);
  const Sequential model = small_convnet();
#ifndef _WIN32
  check_error(
      [&] {
        const FileSizeLimit limit(1024);
        model.save(path);
      },
      {path, "File too large"});
#endif
  check_error([&] { model.save(folder / "absent/model.safetensors"); }, {"absent", "No such file"});
  check_error([&] { model.save(folder.text()); }, {"not a regular file"});
  check_error([&] { model.save(folder / "model.keras"); }, {".safetensors"});
  check_values(load_model(path).weights()[0], {4}, 0);
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

void check_numbers_under(const std::locale& locale) {
  const std::locale before = std::locale::global(locale);
  Model loaded = reloaded(Sequential{Input({1}), BatchNormalization({.epsilon = 0.5})});
  const Tensor prediction = loaded.predict(column({3}));
  loaded.compile({.loss = "mse"});
  std::ostringstream log;
  loaded.fit(column({0}), column({1234.5}), {.epochs = 1000, .initial_epoch = 999, .log = &log});
  std::locale::global(before);
  check_values(prediction, {2.44949});
  CHECK(log.str().find("Epoch 1000/1000") != std::string::npos);
  CHECK(log.str().find("loss: 1.524e+06") != std::string::npos);
}

struct CommaNumbers : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\3"; }
};

TEST_CASE("a C++ locale with a decimal comma changes no file and no log") {
  check_numbers_under(std::locale(std::locale::classic(), new CommaNumbers));
}

TEST_CASE("nor does the system's German locale") {
  if (std::setlocale(LC_NUMERIC, "de_DE.UTF-8") == nullptr) {
    MESSAGE("SKIPPED: the locale de_DE.UTF-8 is not installed");
    return;
  }
  check_numbers_under(std::locale("de_DE.UTF-8"));
}

// Never write the files in fixtures/models again: releases saved them, and users have files like them. This model is
// `small_convnet`, fitted to centred and randomly flipped images and interrupted in its second epoch.
TEST_CASE("a file of format version 2 loads, predicts and resumes") {
  const auto then = load_safetensors(fixture("models/version_2_results.safetensors")).tensors;
  Model model = load_model(fixture("models/version_2_interrupted.safetensors"));
  CHECK(model.class_names() == std::vector<std::string>{"dark", "grey", "light"});
  CHECK(model.optimizer().iterations() == 5);
  check_close(model.predict(then.at("x")), then.at("predictions"));

  Sequential fresh = small_convnet();
  fresh.load_weights(fixture("models/version_2_weights.safetensors"));
  CHECK(same_bits(fresh.weights(), model.weights()));
  fresh.load_weights(fixture("models/version_2_interrupted.safetensors"));
  check_close(fresh.predict(then.at("x")), then.at("predictions"));

  const Dataset data = Dataset(then.at("x"), then.at("y")).augment({augment::flip()});
  const History history = model.fit(data, {.batch_size = 8, .epochs = 3, .verbose = 0, .resume = true});
  check_values(then.at("resumed_losses"), history["loss"]);
  check_close(flattened(model.weights()), then.at("resumed_weights"));
}

// It weighs the counts of "cat" and "dog" by 1 and 10.
TEST_CASE("a text model of format version 2 loads, and hands its vocabulary on") {
  Sequential other{TextVectorization({.output_mode = "count", .vocabulary = {"x", "y"}}),
                   Dense(1, {.use_bias = false})};
  other.load_weights(fixture("models/version_2_text.safetensors"));
  for (const Model& model : {Model(other), load_model(fixture("models/version_2_text.safetensors"))}) {
    check_values(model.predict(strings({"Dog, cat and dog"})), {21});
  }
}

}  // namespace
}  // namespace oribi::testing
