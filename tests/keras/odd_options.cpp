// Options at the edges of what oribi takes, written as C, Python and R pass them, with whole numbers for real ones. A
// save refuses each or writes what loads. With ORIBI_TEST_KEEP_WRITTEN, check_written.py gives those files to real
// Keras.
#include <filesystem>

#include "keras/files.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/model_access.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/layers.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

Model model_with(const Config& odd) {
  Sequential model{Input(odd.get("shape", Shape{3}).as_shape())};
  if (odd.has("layer")) model.add(detail::make_layer(odd["layer"].as_string(), odd["config"]));
  model.add(Flatten());
  model.add(Dense(2, {.activation = odd.get("activation", "sigmoid").as_string()}));
  model.compile({.optimizer = odd.has("optimizer") ? Optimizer::from_config(odd["optimizer"]) : SGD(),
                 .loss = Loss::from_config(odd.get("loss", "mse")),
                 .metrics = {Metric::from_config(odd.get("metric", "mae"))}});
  return model;
}

void check_written(Model& model, const Config& odd, const std::string& stem) {
  Random random(1);
  Recording recording{.x = {random.normal_tensor(odd.get("shape", Shape{3}).as_shape().insert(0, 5))},
                      .y = {Tensor({5, 2}, {0.2, 0.8, 0.9, 0.1, 0.6, 0.4, 0.3, 0.7, 0.5, 0.5})},
                      .predicted = {},
                      .trained = {}};
  model.save(stem + ".keras");
  model.save_weights(stem + ".weights.h5");
  const std::string config = unzipped(detail::read_file(stem + ".keras")).at("config.json");
  CHECK(config.find(odd.get("written", "").as_string()) != std::string::npos);
  Model loaded = load_model(stem + ".keras");
  recording.predicted = model.predict_all(recording.x);
  CHECK(difference(loaded.predict_all(recording.x), recording.predicted) <= 1e-6);
  const std::string type = odd.get("layer", "").as_string();
  if (!type.starts_with("Random") && !type.starts_with("Gaussian") && type.find("Dropout") == std::string::npos) {
    train(model, recording);
    train(loaded, recording);
    recording.trained = model.predict_all(recording.x);
    CHECK(difference(loaded.predict_all(recording.x), recording.trained) <= 1e-5);
  }
  save_recording(stem + ".safetensors", recording);
}

TEST_CASE("odd options are saved as Keras takes them, or refused") {
  const TemporaryFolder temporary;
  const std::string folder = detail::environment("ORIBI_TEST_KEEP_WRITTEN").value_or(temporary.path().string());
  std::filesystem::create_directories(folder);
  const Config cases = Config::parse(detail::read_file(fixture("keras_files/odd_options.json")));
  int number = 0;
  for (const Config& odd : cases.items()) {
    INFO(odd.to_json());
    const std::string stem = folder + "/odd_" + std::to_string(number++);
    if (odd.has("refused")) {
      check_error([&] { model_with(odd).save(stem + ".keras"); }, {odd["refused"].as_string()});
      CHECK(!std::filesystem::exists(stem + ".keras"));
    } else {
      CHECK_NOTHROW([&] {
        Model model = model_with(odd);
        check_written(model, odd, stem);
      }());
    }
  }
}

TEST_CASE("a large vocabulary is saved beside the config, and what the reader would refuse is not saved") {
  const TemporaryFolder temporary;
  const std::string folder = detail::environment("ORIBI_TEST_KEEP_WRITTEN").value_or(temporary / "") + "/large/";
  std::filesystem::create_directories(folder);
  TextVectorizationOptions options{.output_mode = "tf_idf"};
  for (int i = 0; i < 510000; ++i) {
    options.vocabulary.push_back("w" + std::to_string(i));
    options.idf_weights.push_back(i % 7);
  }
  Sequential({TextVectorization(options), Dense(1, {.use_bias = false, .kernel_initializer = "ones"})})
      .save(folder + "words.keras");
  check_values(load_model(folder + "words.keras").predict(Tensor({1}, std::vector<std::string>{"w509999 w5 w4"})), {9});

  Sequential deep{Input({1}), Dense(1)};
  for (int i = 0; i < 25; ++i) deep = Sequential({AnyLayer(deep)}, {.name = "level"});
  check_error([&] { deep.save(temporary / "deep.keras"); }, {"could not be loaded", "64"});
}

TEST_CASE("a model that cannot take one of its losses to Keras takes none") {
  const TemporaryFolder folder;
  const Notices notices;
  const Symbolic x = Input({1});
  Model model(x, {Dense(1)(x), Dense(1)(x)});
  const Loss own("own", [](const Tensor& y_true, const Tensor& y_pred) { return mean(y_true - y_pred, -1); });
  model.compile({.outputs = {{.loss = "mse"}, {.loss = own}}});
  model.save(folder / "model.keras");
  CHECK(!saved_config(folder / "model.keras")["compile_config"].has("loss"));
}

}  // namespace
}  // namespace oribi::testing
