// The layer against real Keras, and models that take strings.
#include "oribi/detail/text.hpp"
#include "oribi/oribi.hpp"
#include "support/text_cases.hpp"

namespace oribi::testing {
namespace {

using Tokens = std::vector<std::string>;

Symbolic text_input(const Shape& shape = {}) { return Input(shape, {.dtype = DType::string}); }

/// The class is the one of "good" and "bad" that the text holds.
Dataset verdicts(int count) {
  Random random(3);
  const Tokens fillers{"The", "film", "was,", "quite", "I", "think"};
  Tokens texts(count);
  std::vector<std::int32_t> labels(count);
  for (int i = 0; i < count; ++i) {
    labels[i] = i % 2;
    for (std::int64_t word = random.integer(0, 4); word > 0; --word) texts[i] += fillers[random.integer(0, 6)] + " ";
    texts[i] += (labels[i] == 1 ? "GOOD! " : "bad. ") + fillers[random.integer(0, 6)];
  }
  return Dataset(strings(texts), Tensor({count}, labels)).with_class_names({"bad", "good"});
}

Sequential compiled_text_model(const std::vector<AnyLayer>& layers) {
  Sequential model(layers);
  model.compile(
      {.optimizer = Adam({.learning_rate = 0.05}), .loss = "sparse_categorical_crossentropy", .metrics = {"accuracy"}});
  return model;
}

/// From the same seed each time.
Sequential text_convnet(const AnyLayer& first) {
  set_random_seed(1);
  return compiled_text_model({first, Embedding(12, 4), Conv1D(4, 2, {.padding = "same", .activation = "relu"}),
                              GlobalMaxPooling1D(), Dense(2, {.activation = "softmax"})});
}

TEST_CASE("text: Unicode's rules find the same words however they are written") {
  const TextVectorizationOptions options{.standardize = "unicode", .split = "unicode"};
  const auto words_of = [&](const std::string& text) {
    TextVectorization layer(options);
    layer.adapt(strings({text}));
    Tokens words;
    const Tensor numbers = TextVectorization::from_config(layer.config())(strings({text}));
    for (const double number : numbers.values())
      words.push_back(layer.get_vocabulary().at(static_cast<std::size_t>(number)));
    return detail::join(words, "|");
  };
  CHECK(words_of("It's a FINE\tfilm, no-one left.") == "its|a|fine|film|noone|left");
  CHECK(words_of("\uFEFFIt\u2019s\u00A0a\u3000\uFF26INE\u200Bfi\u00ADlm\u2026") == "its|a|fine|film");
  CHECK(words_of("CAF\u00C9 cafe\u0301 «Фильм» STRASSE Straße İyi") == "caf\u00E9|caf\u00E9|фильм|strasse|strasse|iyi");
  CHECK(words_of("这部iPhone 15很好，ok。") == "这|部|iphone|15|很|好|ok");
  CHECK(words_of("ｶﾞｽとか\u3099 좋은 영화") == "ガ|ス|と|が|좋은|영화");
  CHECK(words_of("มาก good\U0001F600\u2764\uFE0F") == "ม|า|ก|good|\U0001F600|\u2764");
}

TEST_CASE("text: the vocabulary and the outputs are Keras's, alone and in a saved model") {
  const TemporaryFolder folder;
  for (const Config& one : recorded_text()["cases"].items()) {
    INFO(one["options"].to_json());
    TextVectorization layer = vectorizer_of(one);
    const Tensor expected(one["shape"].as_shape(), numbers_in(one["output"]));
    CHECK(layer.get_vocabulary() == strings_in(one["tokens"]));
    check_close(layer(recorded_texts()), expected);
    check_close(layer(expand_dims(recorded_texts(), 1)), expected);
    CHECK(TextVectorization::from_config(layer.config()).config() == layer.config());

    Sequential{layer}.save(folder / "text.safetensors");
    check_close(load_model(folder / "text.safetensors").predict(recorded_texts()), expected);
  }
}

TEST_CASE("text: without splitting, a row of strings is a sample's words") {
  TextVectorization layer({.split = std::nullopt, .ngrams = 2, .vocabulary = {"a b", "b", "a"}});
  check_close(layer(Tensor({2, 2}, Tokens{"A", "b!", "b", ""})), Tensor({2, 3}, {4, 3, 2, 3, 0, 1}));
}

TEST_CASE("text: bad options and input are named") {
  const auto refused = [](const TextVectorizationOptions& options, const char* cause) {
    check_error([&] { TextVectorization{options}; }, {cause});
  };
  refused({.max_tokens = 1}, "max_tokens");
  refused({.standardize = "upper"}, "upper");
  refused({.split = "comma"}, "comma");
  refused({.ngrams = {0, 1}}, "ngrams");
  refused({.output_mode = "one_hot"}, "one_hot");
  refused({.output_mode = "count", .output_sequence_length = 3}, "output_sequence_length");
  refused({.pad_to_max_tokens = true}, "needs max_tokens");
  refused({.vocabulary = {"a", "b", "a"}}, "\"a\" twice");
  refused({.vocabulary = {"a", ""}}, "empty token");
  refused({.vocabulary = {"caf\xE9"}}, "not UTF-8");
  refused({.max_tokens = 3, .vocabulary = {"a", "b"}}, "max_tokens is 3");
  refused({.output_mode = "tf_idf", .vocabulary = {"a"}}, "0 idf_weights");
  refused({.vocabulary = {"a"}, .idf_weights = {1}}, "tf_idf");

  TextVectorization layer;
  check_error([&] { layer(strings({"a"})); }, {"no vocabulary", "adapt"});
  check_error([&] { layer.adapt(strings({"", "?"})); }, {"no token"});
  check_error([&] { layer.adapt(strings({"a", "caf\xE9"})); }, {"sample 1", "\"caf...\"", "UTF-8"});
  check_error([&] { layer.adapt(ones({2})); }, {"takes strings"});
  layer.adapt(strings({"a"}));
  check_error([&] { layer(Tensor({1, 2}, Tokens{"a", "b"})); }, {"(N, 1)", "(1, 2)"});

  check_error([&] { layer(Input({1})); }, {"takes strings", "dtype string"});
  check_error([] { Dense(1)(text_input({1})); }, {"takes numbers", "TextVectorization"});
  check_error([] { Sequential{Input({1}), Dense(1)}.predict(strings({"a", "b"})); }, {"takes numbers", "strings"});
  check_error([&] { Sequential{layer}.predict(ones({2, 1})); }, {"takes strings", "float32"});
  check_error([] { Sequential{TextVectorization({.output_mode = "count"})}; }, {"adapt first"});
  const Symbolic shared = text_input();
  check_error([&] { Model(shared, {layer(shared), TextVectorization()(shared)}); }, {"an Input of its own"});

  TextVectorization counts({.output_mode = "count", .vocabulary = {"a"}});
  const Sequential in_use{counts, Dense(1)};
  check_error([&] { counts.adapt(strings({"a b"})); }, {"cannot change"});
  CHECK(counts.get_vocabulary(false) == Tokens{"a"});

  const Sequential too_few{TextVectorization({.vocabulary = {"a", "b"}}), Embedding(3, 2)};
  check_error([&] { too_few.predict(strings({"a b"})); }, {"index 3", "[0, 3)"});
}

TEST_CASE("text: tensors of strings are viewed and copied, and refused by ops") {
  const Tensor texts = strings({"one", "two", std::string(100, 'x')});
  const Tensor copy = texts.clone();
  texts.rows(0, 2).assign(texts.rows(1, 3));
  CHECK(*texts[0].data<std::string>() == "two");
  CHECK(copy.rows(0, 2).to_string() == R"(string(2) ["one", "two"])");
  CHECK(*Dataset(copy).select({2, 0}).tensors().x.data<std::string>() == std::string(100, 'x'));
  const TemporaryFolder folder;
  const std::vector<std::function<void()>> misuses{[&] { texts + 1; },
                                                   [&] { cast(texts, DType::uint8); },
                                                   [&] { cast(ones({1}), DType::string); },
                                                   [&] { texts.values(); },
                                                   [&] { texts.raw_data(); },
                                                   [&] { texts.assign(ones({3})); },
                                                   [&] { ones({3}).to(default_device()).assign(texts); },
                                                   [&] { zeros({1}, DType::string); },
                                                   [&] { save_npy(folder / "a.npy", texts); },
                                                   [&] { save_safetensors(folder / "a", {{{"a", texts}}, {}}); }};
  for (const auto& misuse : misuses) check_error(misuse, {"string"});
}

TEST_CASE("text: fit on strings is fit on their numbers, and the reloaded model classifies raw strings") {
  const Dataset data = verdicts(64);
  TextVectorization words({.output_sequence_length = 6});
  Sequential model = text_convnet(words);
  words.adapt(data);  // The model's copy shares it.
  const FitOptions options{.batch_size = 16, .epochs = 8, .verbose = 0, .validation_split = 0.25, .shuffle = false};
  const Notices notices;
  CHECK(model.fit(data, options)["val_accuracy"].back() == 1);
  CHECK(notices.text().empty());

  const Sample all = data.tensors();
  Sequential on_numbers = text_convnet(Input({6}, {.dtype = DType::int64}));
  on_numbers.fit(words(all.x), all.y, options);
  Sequential streamed = text_convnet(words);
  streamed.fit(data.map([](const Sample& sample) { return sample; }), options);
  for (std::size_t i = 0; i < model.weights().size(); ++i) {
    check_close(model.weights()[i], on_numbers.weights()[i]);
    check_close(model.weights()[i], streamed.weights()[i]);
  }

  const TemporaryFolder folder;
  model.save(folder / "model.safetensors");
  Model loaded = load_model(folder / "model.safetensors");
  const Tensor raw = strings({"So GOOD, honestly", "it was... Bad"});
  const Tensor scores = loaded.predict(raw);
  check_values(argmax(scores), {1, 0});
  check_close(loaded.predict(raw[1]), scores.rows(1, 2));
  check_close(loaded.predict(words(raw)), scores);
  check_close(loaded.predict(Dataset(raw), {.batch_size = 1}), scores);
  check_close(loaded(raw), scores);
  const Tensor into = empty({2, 2});
  loaded.predict_into(raw, into);
  check_close(into, scores);
  CHECK(loaded.predict(strings({})).shape() == Shape{0, 2});
  CHECK(loaded.train_on_batch(all.x, all.y)["accuracy"] == 1);
  CHECK(loaded.class_names() == data.class_names());
}

TEST_CASE("text: without a length, predict pads each batch and fit the whole data set") {
  TextVectorization words({.vocabulary = {"a"}});
  Sequential model{words, Embedding(3, 1), GlobalAveragePooling1D()};
  model.set_weights({Tensor({3, 1}, {0, 0, 1})});
  const Tensor texts = strings({"a", "a a a b"});
  check_values(model.predict(texts), {0.25, 0.75});
  check_values(model.predict(texts, {.batch_size = 1}), {1, 0.75});
  const Notices notices;
  model.compile({.loss = "mae"});
  CHECK(model.evaluate(texts, zeros({2}), {.batch_size = 1})["loss"] == doctest::Approx(0.5));
  CHECK(notices.text().find("here 4 tokens") != std::string::npos);
}

TEST_CASE("text: beside other inputs, and inside a nested model") {
  const Sample all = verdicts(32).tensors();
  TextVectorization counts({.output_mode = "tf_idf"});
  const Dataset data({zeros({32, 1}), all.x}, all.y);
  counts.adapt(data);
  const Symbolic number = Input({1});
  const Symbolic text = text_input({1});
  const Sequential inner{counts, Dense(3)};
  Model model({number, text}, Dense(2, {.activation = "softmax"})(Concatenate()({number, inner(text)})));
  model.compile(
      {.optimizer = Adam({.learning_rate = 0.05}), .loss = "sparse_categorical_crossentropy", .metrics = {"accuracy"}});
  model.fit(data, {.batch_size = 8, .epochs = 10, .verbose = 0});
  const TemporaryFolder folder;
  model.save(folder / "model.safetensors");
  CHECK(load_model(folder / "model.safetensors").evaluate(data)["accuracy"] == 1);
}

}  // namespace
}  // namespace oribi::testing
