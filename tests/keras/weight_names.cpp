// load_weights where a file's names or vocabulary show that it is not in the model's order. See generate_edges.py.
#include "keras/files.hpp"
#include "oribi/layers.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

Dense scaling(const std::string& name = "", bool trainable = true) {
  return Dense(1, {.use_bias = false, .trainable = trainable, .name = name});
}

Model two_heads(const std::string& first, const std::string& second) {
  const Symbolic x = Input({1});
  const Symbolic trunk = scaling()(x);
  return {x, {scaling(first)(trunk), scaling(second)(trunk)}};
}

std::vector<double> outputs_at_one(const Model& model) {
  std::vector<double> values;
  for (const Tensor& output : model.predict_all(ones({1, 1}))) values.push_back(output.item());
  return values;
}

std::vector<double> kernels_of(const Model& model) {
  std::vector<double> values;
  for (const Tensor& weight : model.weights()) values.push_back(weight.item());
  return values;
}

/// Keras 2's .weights.h5 has no names.
void for_each_named_file(const std::string& name, const std::function<void(const std::string&)>& check) {
  for (const std::string version : edge_versions) {
    for (const std::string extension : {".keras", ".h5", ".weights.h5"}) {
      INFO(version, extension);
      if (version != edges_2 || extension != ".weights.h5") check(file_of(version, name + extension));
    }
  }
}

TEST_CASE("named layers and nested models get their own weights in any order") {
  for_each_named_file("heads", [](const std::string& file) {
    Model swapped = two_heads("right", "left");
    load_weights(swapped, file);
    CHECK(outputs_at_one(swapped) == std::vector<double>{10, 6});
    Model unnamed = two_heads("", "");
    load_weights(unnamed, file);
    CHECK(outputs_at_one(unnamed) == std::vector<double>{6, 10});
    Model unsure = two_heads("right", "other");
    const std::vector<Tensor> before = unsure.get_weights();
    check_error([&] { load_weights(unsure, file); }, {"left", "other"});
    CHECK(same_bits(unsure.get_weights(), before));
  });
  for_each_named_file("towers", [](const std::string& file) {
    const Symbolic x = Input({1});
    Model model(
        x, {Sequential({scaling()}, {.name = "flat"})(x), Sequential({scaling(), scaling()}, {.name = "deep"})(x)});
    load_weights(model, file);
    CHECK(outputs_at_one(model) == std::vector<double>{5, 6});
  });
}

TEST_CASE("oribi's own files for Keras hold the names") {
  const TemporaryFolder folder;
  const Model saved = load(file_of(edges_3, "heads.keras"));
  saved.save(folder / "model.keras");
  saved.save_weights(folder / "model.weights.h5");
  for (const char* name : {"model.keras", "model.weights.h5"}) {
    Model swapped = two_heads("right", "left");
    swapped.load_weights(folder / name);
    CHECK(outputs_at_one(swapped) == std::vector<double>{10, 6});
  }
}

TEST_CASE("a nested model that was frozen otherwise gets its weights in the right places, or none") {
  const auto around = [](const Dense& first, const Dense& second) {
    return Sequential{Input({1}), Sequential({first, second}, {.name = "base"})};
  };
  for_each_named_file("frozen_named", [&](const std::string& file) {
    for (int frozen = 0; frozen < 4; ++frozen) {
      Model model = around(scaling("first", frozen % 2 == 0), scaling("second", frozen / 2 == 0));
      load_weights(model, file);
      CHECK(kernels_of(model) == std::vector<double>{2, 3});
    }
  });
  for_each_named_file("frozen_numbered", [&](const std::string& file) {
    Model model = around(scaling("", false), scaling());
    load_weights(model, file);
    CHECK(kernels_of(model) == std::vector<double>{2, 3});
  });
  for (const char* version : edge_versions) {
    Model thawed = around(scaling(), scaling());
    check_error([&] { load_weights(thawed, file_of(version, "frozen_numbered.h5")); }, {"dense_1", "freeze"});
    const Symbolic x = Input({1});
    Model frozen(x, {Sequential({scaling("", false), scaling()}, {.name = "deep"})(x),
                     Sequential({scaling()}, {.name = "flat"})(x)});
    load_weights(frozen, file_of(version, "towers.h5"));
    CHECK(kernels_of(frozen) == std::vector<double>{2, 3, 5});
  }
}

TEST_CASE("a shared layer gets its weights wherever it first occurs") {
  const TemporaryFolder folder;
  const auto with_shared = [](bool is_first) {
    const Dense twin = scaling("twin");
    const Symbolic x = Input({1});
    const Symbolic inner = Sequential({twin, scaling("a")}, {.name = "one"})(x);
    const Symbolic other = Sequential({scaling("b")}, {.name = "two"})(twin(x));
    return is_first ? Model(x, {inner, other}) : Model(x, {other, inner});
  };
  const Model saved = with_shared(true);
  saved.save_weights(folder / "model.weights.h5");
  Model swapped = with_shared(false);
  swapped.load_weights(folder / "model.weights.h5");
  const std::vector<double> wanted = outputs_at_one(saved);
  CHECK(outputs_at_one(swapped) == std::vector{wanted[1], wanted[0]});
}

Sequential word_scores(const std::vector<std::string>& words, const std::vector<double>& idf_weights = {}) {
  return {
      TextVectorization(
          {.output_mode = idf_weights.empty() ? "count" : "tf_idf", .vocabulary = words, .idf_weights = idf_weights}),
      scaling()};
}

TEST_CASE("weights bring their vocabulary from a .keras file, and a .weights.h5 refuses another") {
  const TemporaryFolder folder;
  Sequential saved = word_scores({"good", "bad"});
  saved.set_weights({Tensor({3, 1}, {0.0, 1.0, -1.0})});
  saved.save(folder / "model.keras");
  saved.save_weights(folder / "model.weights.h5");
  Sequential other = word_scores({"bad", "good"});
  const std::vector<Tensor> before = other.get_weights();
  check_error([&] { other.load_weights(folder / "model.weights.h5"); }, {"text_vectorization", "another vocabulary"});
  CHECK(same_bits(other.get_weights(), before));
  other.load_weights(folder / "model.keras");
  check_values(other.predict(Tensor({2}, std::vector<std::string>{"good", "bad"})), {1, -1});
  other.load_weights(folder / "model.weights.h5");

  // Keras keeps an adapted vocabulary beside the config.
  const Model from_keras = load_model(fixture("text/convnet.keras"));
  Model reordered = load_model(fixture("text/convnet.keras"));
  auto& vectorizer = dynamic_cast<TextVectorization&>(*reordered.layers().front());
  std::vector<std::string> words = vectorizer.get_vocabulary(false);
  const Tensor texts({2}, std::vector{words.front(), words.back()});
  std::swap(words.front(), words.back());
  vectorizer.set_vocabulary(words);
  reordered.load_weights(fixture("text/convnet.keras"));
  CHECK(same_bits(reordered.predict(texts), from_keras.predict(texts)));
}

}  // namespace
}  // namespace oribi::testing
