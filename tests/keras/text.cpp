// Keras's files that hold a TextVectorization. tests/fixtures/text/generate.py has real Keras read those written here.
#include <filesystem>

#include "keras/files.hpp"
#include "oribi/detail/system.hpp"
#include "support/text_cases.hpp"

namespace oribi::testing {
namespace {

std::string text_model_file(const std::string& name) { return detail::read_file(fixture("text/" + name + ".keras")); }

void check_text_predictions(const Model& model, const Config& expected) {
  check_values(model.predict(std::vector(model.input().size(), recorded_texts())), numbers_in(expected));
}

void check_text_model_is_written(const Model& model, const std::string& name, const Config& expected) {
  const TemporaryFolder temporary;
  const std::string folder = detail::environment("ORIBI_TEST_KEEP_WRITTEN").value_or(temporary / "") + "/text/";
  std::filesystem::create_directories(folder);
  model.save(folder + name + ".keras");
  model.save_weights(folder + name + ".weights.h5");
  Model loaded = load_model(folder + name + ".keras");
  loaded.load_weights(folder + name + ".weights.h5");
  check_text_predictions(loaded, expected);
}

TEST_CASE("text models from Keras predict as there, and are written again") {
  for (const auto& [name, expected] : recorded_text()["predicted"].members()) {
    const Model model = load(text_model_file(name));
    check_text_predictions(model, expected);
    check_text_model_is_written(model, name, expected);
  }
  int number = 0;
  for (const Config& one : recorded_text()["cases"].items()) {
    INFO(one["options"].to_json());
    const Sequential model{Input({1}, {.dtype = DType::string}), vectorizer_of(one)};
    check_text_model_is_written(model, "case_" + std::to_string(number++), one["output"]);
  }
}

TEST_CASE("text models: a vocabulary from Windows is read, and what is missing or Python is named") {
  const std::string file = text_model_file("convnet");
  const std::string vocabulary = "assets/layers/text_vectorization/vocabulary.txt";
  Files entries = unzipped(file);
  entries[vocabulary] = replaced(entries.at(vocabulary), "\n", "\r\n");
  check_text_predictions(load(zipped(entries)), recorded_text()["predicted"]["convnet"]);
  entries[vocabulary] += "\nmore";
  check_error([&] { load(zipped(entries)); }, {"text_vectorization", "13 lines for 12 tokens"});
  entries.erase(vocabulary);
  check_error([&] { load(zipped(entries)); }, {"text_vectorization", "does not hold its vocabulary"});

  const std::string function = R"({"module": "builtins", "class_name": "function", "config": "clean"})";
  check_error([&] { load(with_config(file, "\"lower_and_strip_punctuation\"", function)); },
              {"text_vectorization", "standardize is a function"});
  check_error([&] { load(with_config(file, "utf-8", "latin-1")); }, {"text_vectorization", "encoding=\"latin-1\""});
  const TemporaryFolder folder;
  check_error([&] { Sequential{TextVectorization()}.save(folder / "a.keras"); }, {"no vocabulary yet"});
}

}  // namespace
}  // namespace oribi::testing
