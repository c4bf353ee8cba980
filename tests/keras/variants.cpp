// Files as other systems, older versions and people leave them, derived from those that real Keras wrote.
#include <hdf5.h>

#include <algorithm>
#include <thread>

#include "containers/hdf5.hpp"
#include "keras/files.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/keras.hpp"
#include "oribi/layers.hpp"
#include "oribi/ops.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

std::map<std::string, Tensor> arrays_in(const std::string& bytes) {
  return keras::detail::read_hdf5(bytes, keras::detail::UnpackBudget(bytes)).arrays;
}

TEST_CASE("the content decides the format, and not the extension") {
  const TemporaryFolder folder;
  for (const auto& [real, given] : {std::pair{".h5", "a.keras"}, {".keras", "b.h5"}, {".keras", "größe.safetensors"}}) {
    detail::write_file(folder / given, file_of(keras_3, std::string("residual") + real));
    check_predicts(load_model(folder / given), keras_3, "residual");
  }
}

TEST_CASE("Keras 2 on Windows puts backslashes in the paths of the weights") {
  for (const char* version : {keras_2, "2.15.0"}) {
    Files files = unzipped(file_of(version, "nested.keras"));
    std::map<std::string, Tensor> renamed;
    for (const auto& [path, array] : arrays_in(files["model.weights.h5"])) {
      std::string name = path;
      std::replace(name.begin(), name.begin() + static_cast<std::ptrdiff_t>(name.rfind("/vars/")), '/', '\\');
      renamed[name] = array;
    }
    files["model.weights.h5"] = keras::detail::hdf5_bytes(renamed);
    check_predicts(load(zipped(files)), version, "nested");
  }
}

TEST_CASE("an archive may be deflated, lack its metadata, or be that of the unpacked folder") {
  for (const char* version : {keras_3, keras_2}) {
    Files files = unzipped(file_of(version, "hard_sigmoid.keras"));
    files.erase("metadata.json");
    check_predicts(load(zipped(files)), version, "hard_sigmoid");
    check_predicts(load(zipped({{"model/config.json", "\xEF\xBB\xBF" + files["config.json"] + "\r\n"},
                                {"model/model.weights.h5", files["model.weights.h5"]},
                                {"model/assets/config.json", "{}"},
                                {"__MACOSX/model/._config.json", "junk"}})),
                   version, "hard_sigmoid");
  }
}

TEST_CASE("the input's shape may be under either key, on the first layer, or only in the build config") {
  const std::string file = file_of(keras_3, "adagrad.keras");
  check_predicts(load(with_config(file, "batch_shape", "batch_input_shape")), keras_3, "adagrad");

  Files files = unzipped(file);
  const Config model = Config::parse(files["config.json"]);
  std::vector<Config> layers = model["config"]["layers"].items();
  layers.erase(layers.begin());
  files["config.json"] = model.with("config", {{"layers", Config::array(layers)}}).to_json();
  check_predicts(load(zipped(files)), keras_3, "adagrad");

  // As up to Keras 2.2.2: a bare list.
  layers[0] = layers[0].with("config", layers[0]["config"].with("batch_input_shape", Shape{any_size, 3}));
  files["config.json"] = Config{{"class_name", "Sequential"}, {"config", Config::array(layers)}}.to_json();
  check_predicts(load(zipped(files)), keras_3, "adagrad");
}

TEST_CASE("older spellings of Keras 2 read like the later ones") {
  struct Spelling {
    std::string model, later, older;
  };
  for (const auto& [model, later, older] :
       std::vector<Spelling>{{"residual", R"("Functional")", R"("Model")"},
                             {"rectifiers", R"("max_value": 6.0)", R"("max_value": {"type": "ndarray", "value": 6.0})"},
                             {"embedding", R"("embedding", "trainable": true, "dtype": "float32")",
                              R"("embedding", "dtype": "int32")"}}) {
    check_predicts(load(with_attribute(file_of(keras_2, model + ".h5"), "model_config", later, older)), keras_2, model);
  }
  // Until 2.3 the rate was `lr`, and `clipnorm` was of all gradients together.
  const std::string file = with_attribute(file_of(keras_2, "legacy_sgd.h5"), "training_config", R"("learning_rate")",
                                          R"("clipnorm": 2, "lr")");
  const Optimizer optimizer = load(with_attribute(file, "keras_version", keras_2, "2.2.4")).optimizer();
  CHECK(optimizer.learning_rate() == doctest::Approx(0.05));
  CHECK(optimizer.config()["config"]["global_clipnorm"].as_number() == 2);
}

TEST_CASE("ConvNeXt's own classes scale channels and drop whole samples") {
  Model model = keras::model_from_json(R"({"class_name": "Sequential", "config": {"name": "m", "layers": [
    {"module": "keras.layers", "class_name": "InputLayer", "config": {"name": "x", "batch_shape": [null, 2, 2, 3]}},
    {"module": "keras.src.applications.convnext", "class_name": "LayerScale", "registered_name": "LayerScale",
     "config": {"name": "scale", "init_values": 0.25, "projection_dim": 3}},
    {"module": "keras.src.applications.convnext", "class_name": "StochasticDepth", "registered_name": "StochasticDepth",
     "config": {"name": "depth", "drop_path_rate": 0.5}}]}})");
  check_values(model.weights().at(0), {0.25, 0.25, 0.25});
  model.set_weights({Tensor({3}, {1.0, 2.0, 3.0})});
  const Tensor x = ones({64, 2, 2, 3});
  check_values(mean(model.predict(x), {0, 1, 2}), {1, 2, 3});
  const Tensor totals = sum(model(x, true), {1, 2, 3});
  check_values(max(totals), {48});
  check_values(max(minimum(totals, 48 - totals)), {0});
  check_values(min(totals), {0});
}

TEST_CASE("a long list of names is split over several attributes") {
  check_predicts(load(with_hdf5(file_of(keras_2, "adagrad.h5"),
                                [](hid_t file) {
                                  set_attribute(file, "model_weights", "layer_names", {});
                                  set_attribute(file, "model_weights", "layer_names0", {"dense", "flatten"});
                                  set_attribute(file, "model_weights", "layer_names1", {"dense_1"});
                                })),
                 keras_2, "adagrad");
}

TEST_CASE("Keras 2's file of weights alone has its layers at the root") {
  const std::string whole = file_of(keras_2, "nested.h5");
  const std::vector<std::string> names =
      keras::detail::read_hdf5(whole, keras::detail::UnpackBudget(whole)).groups.at("model_weights").at("layer_names");
  const std::string weights = with_hdf5(whole, [&](hid_t file) {
    for (const char* name : {"model_config", "training_config"}) set_attribute(file, "/", name, {});
    for (const std::string& name : names) {
      REQUIRE(H5Lmove(file, ("model_weights/" + name).c_str(), file, name.c_str(), H5P_DEFAULT, H5P_DEFAULT) >= 0);
    }
    set_attribute(file, "/", "layer_names", names);
    for (const char* name : {"model_weights", "optimizer_weights"}) H5Ldelete(file, name, H5P_DEFAULT);
  });
  check_error([&] { load(weights); }, {"no model_config", "load_weights"});
  Model model = keras::model_from_json(root_attribute(whole, "model_config"));
  load_weights(model, weights);
  check_predicts(model, keras_2, "nested");
}

TEST_CASE("weights may be compressed, big-endian doubles") {
  const std::string whole = file_of(keras_3, "adagrad.weights.h5");
  const char* path = "layers/dense/vars/0";
  const Tensor kernel = arrays_in(whole).at(path);
  Model model = keras::model_from_json(unzipped(file_of(keras_3, "adagrad.keras"))["config.json"]);
  load_weights(model, with_hdf5(whole, [&](hid_t file) {
                 H5Ldelete(file, path, H5P_DEFAULT);
                 const std::vector<hsize_t> lengths{3, 3};
                 const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
                 const std::vector<hsize_t> chunk{2, 2};
                 H5Pset_chunk(creation, 2, chunk.data());
                 H5Pset_shuffle(creation);
                 H5Pset_deflate(creation, 6);
                 H5Pset_fletcher32(creation);
                 const hid_t array =
                     H5Dcreate2(file, path, H5T_IEEE_F64BE, H5Screate_simple(2, lengths.data(), nullptr), H5P_DEFAULT,
                                creation, H5P_DEFAULT);
                 H5Dwrite(array, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, kernel.raw_data());
               }));
  check_predicts(model, keras_3, "adagrad");
}

TEST_CASE("Python's Infinity is a number, and a mixed-precision model says that it is computed in full") {
  const std::string file = file_of(keras_3, "batch_norm.keras");
  check_predicts(load(with_config(file, R"("max_value": null)", R"("max_value": Infinity)")), keras_3, "batch_norm");
  const Notices notices;
  check_predicts(load(with_config(file, R"({"name": "float32"})", R"({"name": "mixed_float16"})")), keras_3,
                 "batch_norm");
  CHECK(notices.text().find("16-bit") != std::string::npos);
}

TEST_CASE("losses and metrics keep Keras's names") {
  for (const char* version : {keras_3, keras_2}) {
    for (const std::string extension : {".keras", ".h5"}) {
      const Recording heads = recording_of(version, "heads_by_name");
      const Logs logs = load(file_of(version, "heads_by_name" + extension)).evaluate(heads.x, heads.y);
      CHECK(logs.contains("kind_accuracy"));
      CHECK(logs["loss"] == doctest::Approx(0.5 * logs["kind_loss"] + 1.5 * logs["size_loss"]));
      const Recording smoothed = recording_of(version, "smoothed");
      CHECK(load(file_of(version, "smoothed" + extension))
                .evaluate(smoothed.x, smoothed.y)
                .contains("categorical_accuracy"));
    }
  }
}

TEST_CASE("the random layers of a loaded model draw apart from each other") {
  const TemporaryFolder folder;
  Sequential({Input({64}), Dropout(0.5), Dropout(0.5)}).save(folder / "model.keras");
  const Model model = load_model(folder / "model.keras");
  CHECK(!same_bits(model.layers()[0](ones({1, 64}), true), model.layers()[1](ones({1, 64}), true)));
}

TEST_CASE("weights that do not fit change nothing") {
  Sequential model{Input({3}), Dense(3), Dense(5)};
  const std::vector<Tensor> before = model.get_weights();
  for (const std::string extension : {".weights.h5", ".keras", ".h5"}) {
    check_error([&] { load_weights(model, file_of(keras_3, "adagrad" + extension)); }, {"dense_1", "(3, 5)", "(3, 2)"});
  }
  Sequential shorter{Input({3}), Dense(3)};
  check_error([&] { load_weights(shorter, file_of(keras_3, "adagrad.weights.h5")); }, {"dense_1", "does not have"});
  check_error([&] { load_weights(shorter, file_of(keras_3, "adagrad.h5")); }, {"1 layers with weights", "has 2"});
  Sequential unbuilt{Dense(3), Dense(2)};
  check_error([&] { load_weights(unbuilt, file_of(keras_3, "adagrad.h5")); }, {"no weights yet"});
  CHECK(same_bits(model.get_weights(), before));
}

TEST_CASE("several threads load at once") {
  const std::string& file = file_of(keras_3, "residual.h5");
  std::vector<std::vector<Tensor>> weights(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(weights.size());
    for (std::vector<Tensor>& own : weights) threads.emplace_back([&] { own = load(file).get_weights(); });
  }
  for (const std::vector<Tensor>& own : weights) CHECK(same_bits(own, load(file).get_weights()));
}

}  // namespace
}  // namespace oribi::testing
