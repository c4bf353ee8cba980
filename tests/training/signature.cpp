// A model knows its data: classes, columns and preprocessing, at every entry point.
#include <algorithm>
#include <cmath>
#include <filesystem>

#include "oribi/detail/files.hpp"
#include "oribi/detail/text.hpp"
#include "training/models.hpp"

namespace oribi::testing {
namespace {

using Names = std::vector<std::string>;

Model saved_and_loaded(const Model& model) {
  const TemporaryFolder folder;
  model.save(folder / "m.safetensors");
  return load_model(folder / "m.safetensors");
}

Dataset table(const std::string& text, const datasets::CsvOptions& options = {}) {
  const TemporaryFolder folder;
  detail::write_file(folder / "t.csv", text);
  return datasets::csv(folder / "t.csv", options);
}

/// Learns nothing, so its weights stay known.
Sequential fixed_model(const Tensor& kernel, const std::string& loss) {
  Sequential model{Input({kernel.shape()[0]}), Dense(kernel.shape()[1], {.use_bias = false})};
  model.set_weights({kernel});
  const bool is_sparse = loss.starts_with("sparse");
  model.compile({.optimizer = SGD({.learning_rate = 0.0}),
                 .loss = is_sparse ? Loss(SparseCategoricalCrossentropy({.from_logits = true})) : Loss(loss),
                 .metrics = {is_sparse ? "accuracy" : "mae"}});
  return model;
}

const char* const letters = "p,q,r,kind\n1,0,0,a\n0,1,0,b\n0,0,1,c\n";

/// Is always right about `letters`.
Sequential letter_model(const std::string& loss = "sparse_categorical_crossentropy") {
  return fixed_model(Tensor({3, 3}, {1, 0, 0, 0, 1, 0, 0, 0, 1}), loss);
}

/// price = rooms + 10 area.
Sequential price_model() {
  Sequential model = fixed_model(Tensor({2, 1}, {1, 10}), "mse");
  model.fit(table("rooms,area,price\n1,1,11\n3,2,23\n", {.targets = {"price"}}), {.verbose = 0});
  return model;
}

TEST_CASE("one-hot columns go by the names of the model's classes") {
  Sequential model = letter_model("mse");
  model.set_signature({.class_names = {"a", "b", "c"}});
  CHECK(model.evaluate(table("p,q,r,c,b\n0,1,0,0,1\n0,0,1,1,0\n", {.targets = {"c", "b"}}))["loss"] == 0);
  check_error([&] { model.evaluate(table("p,q,r,c,d\n0,1,0,0,1\n", {.targets = {"c", "d"}})); }, {"class d"});
}

TEST_CASE("columns keep their names behind layers without weights, and from adapt") {
  const Dataset swapped = table("area,rooms\n2,1\n");
  check_values(Sequential{Input({2}), Rescaling(2), Flatten(), price_model()}.predict(swapped), {42});

  Normalization normal;
  normal.adapt(table("area,rooms\n10,1\n30,3\n"));
  Sequential model{Input({2}), normal};
  check_values(model.predict(table("rooms,area\n1,30\n")), {1, -1});
  normal.adapt(table("rooms,area\n0,20\n2,40\n"));
  check_values(saved_and_loaded(model).predict(table("rooms,area\n1,40\n")), {1, 0});
}

TEST_CASE("a column's name may differ in case, in any script") {
  Sequential model = fixed_model(Tensor({2, 1}, {1, 10}), "mse");
  model.fit(table("число,área,price\n1,1,11\n", {.targets = {"price"}}), {.verbose = 0});
  check_values(model.predict(table("ÁREA,ЧИСЛО\n2,1\n")), {21});
  check_values(model.predict(Dataset(Tensor({1, 2}, {2, 1})).with_column_names({"Área", "Число"})), {21});
}

TEST_CASE("weights without a signature leave the model's, and say so") {
  const TemporaryFolder folder;
  fixed_model(Tensor({2, 1}, {1, 100}), "mse").save_weights(folder / "w");
  Sequential model = price_model();
  const Notices notices;
  model.load_weights(folder / "w");
  CHECK(notices.text().find("keeps its columns") != std::string::npos);
  check_values(model.predict(table("area,rooms\n2,1\n")), {201});
}

TEST_CASE("labels go by their names") {
  Sequential model = letter_model();
  const Dataset fewer = table("p,q,r,kind\n0,1,0,b\n0,0,1,c\n", {.label = "kind"});
  CHECK(model.fit(table(letters, {.label = "kind"}), {.verbose = 0, .validation_data = fewer})["val_accuracy"][0] == 1);
  CHECK(saved_and_loaded(model).evaluate(fewer)["accuracy"] == 1);
  CHECK(model.evaluate(streamed(fewer.cache().take(1), 0))["accuracy"] == 1);
  const Sample batch = *fewer.batch(2).begin();
  CHECK(model.evaluate(batch.x, batch.y)["accuracy"] == 1);
  CHECK(model.train_on_batch(batch.x, batch.y)["accuracy"] == 1);
  CHECK(model.fit(fewer, {.verbose = 0})["accuracy"][0] == 1);
  CHECK(model.class_names() == Names{"a", "b", "c"});

  const Dataset other = table("p,q,r,kind\n0,1,0,b\n0,0,1,d\n", {.label = "kind"});
  check_error([&] { model.evaluate(other); }, {"class d", "a, b, c"});
  check_error([&] { model.fit(other); }, {"class d"});
  check_error([&] { model.fit(fewer, {.validation_data = other}); }, {"validation data", "class d"});
  CHECK(model.predict(other).shape() == Shape{2, 3});
  model.set_signature({});
  check_error([&] { model.evaluate(fewer); }, {"3 classes without names", "b, c"});
  model.fit(other, {.verbose = 0});
  model.fit(fewer, {.verbose = 0});
  CHECK(model.class_names() == Names{"b", "d", "c"});
}

TEST_CASE("labels go by their names in any form and spelling") {
  const Tensor x({2, 3}, {0, 0, 1, 1, 0, 0});
  Sequential model = letter_model("mse");
  model.set_signature({.class_names = {"caf\u00e9", "b", "1"}});
  const Names respelled{"1.0", "cafe\u0301"};
  CHECK(model.evaluate(Dataset(x, Tensor({2, 2}, {1, 0, 0, 1})).with_class_names(respelled))["loss"] == 0);
  const Dataset one_hot_later =
      Dataset(x, Tensor({2}, {0, 1}, DType::int32)).with_class_names(respelled).map([](const Sample& sample) {
        return Sample{.x = sample.x, .y = one_hot(sample.y, 3)};
      });
  CHECK(model.evaluate(one_hot_later)["loss"] == 0);

  Sequential binary = line_model(1);
  binary.set_signature({.class_names = {"no", "yes"}});
  CHECK(binary.evaluate(Dataset(column({1, 0, 0.25}), column({0, 1, 0.75})).with_class_names({"yes", "no"}))["loss"] ==
        0);

  const Dataset copies = Dataset(x, x).with_class_names({"u", "v"}).map([](const Sample& sample) {
    return Sample{.x = concatenate({sample.x, sample.x}), .y = concatenate({sample.x, sample.x})};
  });
  Sequential autoencoder{Input({6}), Activation("linear")};
  autoencoder.compile({.loss = "mse"});
  autoencoder.set_signature({.class_names = {"s", "t"}});
  CHECK(autoencoder.evaluate(copies)["loss"] == 0);
}

TEST_CASE("columns go by their names") {
  Model model = saved_and_loaded(price_model());
  for (const char* text : {"area,rooms\n2,1\n", "AREA,id,price, Rooms\n2,x7,5,1\n", "price,area,rooms\n,2,1\n",
                           "area,rooms,price\n2,1,?\n"}) {
    INFO(text);
    check_values(model.predict(table(text)), {21});
  }
  const Dataset swapped = table("area,price,note,rooms\n2,21,a,1\n1,13,b,3\n", {.targets = {"price"}});
  CHECK(model.evaluate(swapped)["loss"] == 0);
  CHECK(model.fit(swapped.shuffle(1).cache(), {.verbose = 0, .validation_data = streamed(swapped, 0)})["val_loss"][0] ==
        0);
  CHECK(model.signature().inputs[0].columns == Names{"rooms", "area"});

  const Dataset plain = table("area,rooms,price\n2,1,21\n", {.targets = {"price"}});
  check_values(model.predict(plain.get(0).x), {21});
  CHECK(model.train_on_batch(plain.tensors().x, plain.tensors().y)["loss"] == 0);
  const Tensor output = zeros({1, 1});
  model.predict_into(plain.tensors().x, output);
  check_values(output, {21});
  check_values(model.predict(Dataset(Tensor({1, 3}, {2, 7, 1})).with_column_names({"area", "age", "rooms"})), {21});
  check_values(model.predict(Tensor({1, 2}, {1, 2})), {21});
  check_values(model.predict(table("1,2\n", {.header = false})), {21});
  check_values(model.predict(table("m2,n\n2,1\n", {.numbers = {"n", "m2"}})), {21});

  check_error([&] { model.predict(table("area,floors\n2,1\n")); }, {"rooms"});
  check_error([&] { model.predict(table("area,n\n2,1\n", {.numbers = {"area", "n"}})); }, {"lacks", "rooms"});
  check_error([&] { model.predict(table("area,rooms\n2,\n")); }, {"line 2", "rooms", "missing_value"});
  check_error([&] { model.predict(table("area,rooms\n2,one\n")); }, {"rooms", "not a number"});
  check_error([&] { plain.with_column_names({"a"}); }, {"2 columns", "1 names"});
}

TEST_CASE("targets and texts go by their names too") {
  Sequential both = fixed_model(Tensor({1, 2}, {1, 2}), "mse");
  both.fit(table("x,once,twice\n1,1,2\n", {.targets = {"once", "twice"}}), {.verbose = 0});
  CHECK(both.evaluate(table("x,once,twice\n3,3,6\n", {.targets = {"twice", "once"}}))["loss"] == 0);

  const Symbolic age = Input({1});
  const Symbolic title = Input({}, {.dtype = DType::string});
  const Symbolic body = Input({}, {.dtype = DType::string});
  const auto sevens = [] { return TextVectorization({.output_mode = "count", .vocabulary = {"7"}}); };
  Model model({age, title, body}, Concatenate()({age, sevens()(title), sevens()(body)}));
  model.compile({.loss = "mse"});
  model.set_signature({.inputs = {{.columns = {"age"}}, {.columns = {"title"}}, {.columns = {"body"}}}});
  check_values(model.predict(table("body,age,title\n7,30,7 7\n")), {30, 0, 2, 0, 1});
  model.set_signature({});
  check_values(model.predict(table("title,age,body\n7 7 x,30,x\n")), {30, 1, 2, 1, 0});
}

TEST_CASE("statistics follow their columns") {
  Sequential model = fixed_model(Tensor({2, 1}, {1, 10}), "mse");
  const auto standardized = [](const char* text) {
    return table(text, {.targets = {"y"}}).augment({augment::standardize("element")});
  };
  model.fit(standardized("a,b,y\n0,100,0\n2,300,0\n"), {.verbose = 0});
  check_values(model.predict(table("b,a\n300,0\n")), {9});
  const Dataset swapped = standardized("b,a,y\n300,0,9\n500,3,32\n");
  CHECK(model.evaluate(swapped)["loss"] == 0);
  CHECK(model.fit(swapped, {.verbose = 0})["loss"][0] == 0);
  check_error([&] { model.predict(swapped.tensors().x); }, {"standardize", "raw data"});
}

/// Its output is what reaches its layers.
Sequential mirror_model() { return fixed_model(Tensor({1, 1}, {1}), "mse"); }

/// 10 and 30, which standardize to -1 and 1.
Dataset raw_pair() { return Dataset(column({10, 30}), column({-1, 1})); }

TEST_CASE("preprocessing runs exactly once") {
  const Dataset train = raw_pair().augment({augment::standardize()});
  Sequential model = mirror_model();
  model.fit(train, {.verbose = 0});
  const Sample batch = *train.batch(2).begin();
  for (Model each : {Model(model), saved_and_loaded(model)}) {
    check_values(each.predict(column({10, 30})), {-1, 1});
    check_values(each.predict(train), {-1, 1});
    check_values(each.predict(train.get(1).x), {1});
    check_values(each.predict(batch.x.rows(0, 1).clone()), {-1});
    check_values(each.predict(concatenate({batch.x, batch.x}) + 1), {0, 2, 0, 2});
    CHECK(each.evaluate(batch.x, batch.y)["loss"] == 0);
    CHECK(each.train_on_batch(batch.x, batch.y)["loss"] == 0);
    CHECK(each.train_on_batch(column({10}), column({-1}))["loss"] == 0);
    CHECK(each.fit(Dataset(batch.x, batch.y), {.verbose = 0, .validation_data = raw_pair()})["val_loss"][0] == 0);
    CHECK(each.evaluate(raw_pair().map([&](const Sample&) { return train.get(0); }))["loss"] == 0);
    check_values(each.predict(each(batch.x) * 10 + 20), {-1, 1});
  }

  const Dataset other(column({30, 50}), column({1, 3}));
  CHECK(model.evaluate(other.augment({augment::standardize()}))["loss"] == 0);
  check_error([&] { model.predict(other.augment({augment::standardize()}).tensors().x); }, {"other statistics"});
  check_error([&] { model.evaluate(other.augment({augment::center()})); }, {"center", "standardize"});
  model.fit(other.augment({augment::center()}), {.verbose = 0});
  check_values(model.predict(column({50})), {10});
}

TEST_CASE("data that has had the first steps gets the rest") {
  const Tensor x({2, 2, 2, 1}, {10, 10, 10, 10, 30, 30, 30, 30});
  Sequential model{Input({1, 1, 1}), Flatten()};
  model.compile({.loss = "mse"});
  const Dataset raw(x, column({-1, 1}));
  model.fit(raw.augment({augment::resize(1), augment::rescale(0.5), augment::standardize()}), {.verbose = 0});
  CHECK(model.evaluate(raw.augment({augment::resize(1)}))["loss"] == 0);
  CHECK(model.evaluate(raw.augment({augment::center_crop(1), augment::rescale(0.5)}))["loss"] == 0);
  CHECK(model.fit(raw.augment({augment::crop(1)}), {.verbose = 0})["loss"][0] == 0);
  check_values(saved_and_loaded(model).predict(x), {-1, 1});
}

TEST_CASE("the signature goes where the weights go") {
  Sequential model = mirror_model();
  const Sequential early{Input({1}), model};
  model.fit(raw_pair().augment({augment::standardize()}), {.verbose = 0});
  const Symbolic input = Input({1});
  const TemporaryFolder folder;
  std::vector<Model> heirs{early, Sequential{Input({1}), Dropout(0.5), Sequential{model}},
                           Sequential{model.layers().front()}, Model(input, Average()({model(input), model(input)})),
                           Model(model.input(), model.output())};
  model.save(folder / "model");
  model.save_weights(folder / "weights");
  for (const char* file : {"model", "weights"}) heirs.emplace_back(mirror_model()).load_weights(folder / file);
  for (std::size_t i = 0; i < heirs.size(); ++i) {
    INFO(i);
    check_values(heirs[i].predict(column({10, 30})), {-1, 1});
    check_values(saved_and_loaded(heirs[i]).predict(column({10, 30})), {-1, 1});
  }
  const Model outer = saved_and_loaded(early);
  check_values(dynamic_cast<const Model&>(*outer.layers().front()).predict(column({30})), {1});

  Sequential scaled{Input({1}), Rescaling(0.1), model};
  check_error([&] { scaled.predict(column({10})); }, {"standardize", "set_signature"});
  scaled.set_signature({});
  check_values(scaled.predict(column({10})), {1});
  check_values(model.predict(column({10})), {-1});
  Sequential second = mirror_model();
  second.fit(raw_pair().augment({augment::center()}), {.verbose = 0});
  const Symbolic shared = Input({1});
  check_error([&] { Model(shared, Add()({model(shared), second(shared)})).predict(column({1})); }, {"read one input"});
}

TEST_CASE("parts learn it from the whole, unless they were frozen") {
  const Symbolic input = Input({1});
  const auto identity = [] { return Dense(1, {.use_bias = false, .kernel_initializer = "ones"}); };
  const Symbolic code = identity()(input);
  const Model encoder(input, code);
  Model whole(input, identity()(code));
  whole.compile({.optimizer = SGD({.learning_rate = 0.0}), .loss = "mse"});
  whole.fit(raw_pair().augment({augment::standardize()}), {.verbose = 0});
  check_values(encoder.predict(column({30})), {1});

  const Sequential base({Input({1}), identity()}, {.trainable = false});
  Sequential tuned{base, identity()};
  tuned.compile({.optimizer = SGD({.learning_rate = 0.0}), .loss = "mse"});
  tuned.fit(raw_pair().augment({augment::standardize()}), {.verbose = 0});
  check_values(base.predict(column({30})), {30});
  check_values(Model(tuned.input(), tuned.layers().front()->output()).predict(column({30})), {1});

  Sequential classifier = letter_model();
  classifier.fit(table(letters, {.label = "kind"}), {.verbose = 0});
  CHECK(Sequential{classifier, Activation("softmax")}.class_names() == Names{"a", "b", "c"});
  CHECK(Sequential{classifier, Dense(3)}.class_names().empty());
  classifier.add(Dense(2));
  CHECK(classifier.class_names().empty());
}

TEST_CASE("pictures are resized as in training") {
  const TemporaryFolder folder;
  std::filesystem::create_directories(folder.path() / "a");
  const Tensor edge = cast(broadcast_to(Tensor({1, 4, 1}, {0, 80, 80, 0}), {4, 4, 3}), DType::uint8);
  save_png(folder / "a/0.png", edge);
  Sequential model{Input({1, 1, 3}), Flatten()};
  model.compile({.loss = "sparse_categorical_crossentropy"});
  model.fit(datasets::image_folder(folder.text(), {.image_size = 1, .antialias = true}), {.verbose = 0});
  // Antialiasing weighs the columns 5, 7, 7 and 5; without it, the outer two would not count.
  const std::vector<double> expected(3, std::round(80.0 * 14 / 24));
  const Model loaded = saved_and_loaded(model);
  check_values(loaded.predict(datasets::image_folder(folder.text(), {.image_size = 1})), expected);
  check_values(loaded.predict(datasets::image_folder(folder.text()).cache()), expected);
  check_values(loaded.predict(load_image(folder / "a/0.png")), expected);
  check_values(loaded.predict(full({1, 1, 3}, 5)), {5, 5, 5});
}

TEST_CASE("load_weights takes the vocabulary along, and goes by names") {
  const TemporaryFolder folder;
  const auto counter = [](const Names& words, const std::string& mode = "count") {
    return Sequential{TextVectorization({.output_mode = mode, .vocabulary = words}), Dense(1, {.use_bias = false})};
  };
  Sequential cats = counter({"cat", "dog"});
  cats.set_weights({column({0, 1, 0})});
  const auto two_layers = [](const char* first, const char* second) {
    return Sequential{Input({1}), Dense(1, {.use_bias = false, .name = first}),
                      Dense(1, {.use_bias = false, .name = second})};
  };
  Sequential ordered = two_layers("größe", "grüße");
  ordered.set_weights({column({2}), column({3})});
  for (const auto save : {&Model::save, &Model::save_weights}) {
    (cats.*save)(folder / "cats");
    Sequential dogs = counter({"dog", "cat"});
    dogs.load_weights(folder / "cats");
    check_values(dogs.predict(strings({"cat cat", "dog"})), {2, 0});
    check_error([&] { counter({"a", "b"}, "multi_hot").load_weights(folder / "cats"); }, {"output_mode"});

    (ordered.*save)(folder / "ordered");
    Sequential swapped = two_layers("grüße", "größe");
    swapped.load_weights(folder / "ordered");
    check_values(flattened(swapped.weights()), {3, 2});
  }
}

std::string file_of(const std::vector<Names>& rows, const std::vector<std::int64_t>& order) {
  std::string text;
  for (const Names& row : rows) {
    for (const std::int64_t column : order) text += row[column] + (column == order.back() ? "\n" : ",");
  }
  return text;
}

Model handed_on(const Model& model, Random& random) {
  Model heir = model;
  for (int step = 0; step < 3; ++step) {
    const std::int64_t way = random.integer(0, 3);
    if (way == 0) heir = saved_and_loaded(heir);
    if (way == 1) heir = Sequential{heir};
    if (const Symbolic input = Input(heir.input_shape().erase(0)); way == 2) heir = Model(input, heir(input));
  }
  heir.compile({.loss = "sparse_categorical_crossentropy"});
  return heir;
}

/// The loss and the scores that the bare layers give, from labels that are looked up here.
void check_by_name(const Model& heir, const Dataset& data, const Tensor& scores, const Names& classes,
                   const Names& truths) {
  CHECK(heir.class_names() == classes);
  check_close(heir.predict(data), scores, 1e-4);
  double loss = 0;
  for (std::int64_t i = 0; i < std::ssize(truths); ++i) {
    loss -= std::log(scores.at({i, std::ranges::find(classes, truths[i]) - classes.begin()}));
  }
  CHECK(heir.evaluate(data)["loss"] == doctest::Approx(loss / static_cast<double>(truths.size())).epsilon(1e-4));
}

TEST_CASE("property: a table's predictions by name survive its columns' order, lost classes, saving and nesting") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    INFO("seed ", seed);
    Random random(seed);
    const std::int64_t width = random.integer(1, 6);
    const std::int64_t count = random.integer(3, 6);
    const Tensor x = floor(random.uniform_tensor({2 * count, width}, 0, 50) * (arange(width, DType::float32) + 1));
    std::vector<Names> rows{{"kind", "note", "id"}};
    for (std::int64_t c = 0; c < width; ++c) rows[0].push_back(detail::text("c", c));
    for (std::int64_t r = 0; r < 2 * count; ++r) {
      rows.push_back({detail::text("k", r % count), "some words", detail::text(r)});
      for (std::int64_t c = 0; c < width; ++c) rows.back().push_back(detail::text(x.at({r, c})));
    }
    std::vector<std::int64_t> used{0};
    for (const std::int64_t c : random.permutation(width)) used.push_back(3 + c);
    Dataset train = table(file_of(rows, used), {.label = "kind"});
    if (seed % 2 == 0) train = train.augment({augment::standardize("element")});
    Sequential model{Input({width}), Rescaling(0.01), Dense(count, {.activation = "softmax"})};
    model.compile({.loss = "sparse_categorical_crossentropy"});
    model.fit(train, {.verbose = 0});

    const std::int64_t dropped = random.integer(0, count);
    std::vector<std::int64_t> kept;
    std::vector<Names> fewer{rows[0]};
    Names truths;
    for (const std::int64_t r : random.permutation(2 * count)) {
      if (r % count == dropped) continue;
      kept.push_back(r);
      truths.push_back(fewer.emplace_back(rows[r + 1])[0]);
    }
    check_by_name(handed_on(model, random), table(file_of(fewer, random.permutation(width + 3)), {.label = "kind"}),
                  model(train.select(kept).tensors().x), train.class_names(), truths);
  }
}

TEST_CASE("property: a folder's predictions by name survive its classes' order, lost classes, saving and nesting") {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    INFO("seed ", seed);
    Random random(seed);
    const TemporaryFolder folder;
    const std::int64_t count = random.integer(3, 6);
    const auto shuffled_names = [&] {
      Names names;
      for (const std::int64_t c : random.permutation(count)) names.push_back(detail::text("k", c));
      return names;
    };
    const Names classes = shuffled_names();
    for (const std::string& name : classes) {
      std::filesystem::create_directories(folder.path() / name);
      save_png(folder / (name + "/0.png"),
               cast(random.uniform_tensor({random.integer(5, 12), 9, 3}, 0, 255), DType::uint8));
    }
    const Dataset train =
        datasets::image_folder(folder.text(), {.class_names = classes, .image_size = 3, .antialias = seed % 2 == 0})
            .augment({augment::flip(), augment::standardize()});
    Sequential model{Input({3, 3, 3}), Flatten(), Dense(count, {.activation = "softmax"})};
    model.compile({.loss = "sparse_categorical_crossentropy"});
    model.fit(train, {.verbose = 0});

    Names truths = shuffled_names();
    truths.resize(random.integer(1, count + 1));
    std::vector<std::int64_t> places;
    for (const std::string& name : truths) places.push_back(std::ranges::find(classes, name) - classes.begin());
    check_by_name(handed_on(model, random),
                  datasets::image_folder(folder.text(), {.class_names = truths, .image_size = 4}),
                  model(train.select(places).tensors().x), classes, truths);
  }
}

}  // namespace
}  // namespace oribi::testing
