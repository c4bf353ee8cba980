// Putting functional models together, and training them.
#include <sstream>

#include "oribi/detail/model_access.hpp"
#include "training/graph_models.hpp"

namespace oribi::testing {
namespace {

std::string layer_names(const Model& model) {
  std::string names;
  for (const AnyLayer& layer : model.layers()) names += (names.empty() ? "" : " ") + layer->name();
  return names;
}

Dense times(double factor) {
  return Dense(1, {.use_bias = false, .kernel_initializer = initializers::Constant(factor)});
}

/// Gives w * (a + b) and a - b, and adds w to the loss.
class SumAndGap : public Layer {
 public:
  bool traceable() const override { return true; }

 protected:
  void build_many(const std::vector<Shape>& shapes) override {
    scale_ = add_weight("scale", {shapes[1][-1]}, {.initializer = initializers::Constant(2)});
  }
  std::vector<Tensor> call_many(const std::vector<Tensor>& x, bool /*training*/) override {
    add_loss(scale_);
    return {scale_ * (x[0] + x[1]), x[0] - x[1]};
  }

 private:
  Tensor scale_;
};

TEST_CASE("a model with shared, nested and frozen parts predicts and trains as in Keras") {
  const Dataset data = tangle_data();
  const Sample all = data.tensors();
  for (const std::string mode : {"traced", "eager", "streamed"}) {
    INFO(mode);
    Model model = tangle(mode == "eager");
    CHECK(layer_names(model) == keras_graph_results().metadata.at("layers"));
    check_close(flattened(model.predict_all(all.inputs(), {.batch_size = 5})),
                keras_graph_result("tangle/predictions"));
    check_close(flattened(model.predict_all(data)), keras_graph_result("tangle/predictions"));
    check_close(
        Model(model.input(), model.get_layer("hidden")->output()).predict({all.x, all.more_x[0], all.more_x[1]}),
        keras_graph_result("tangle/features"));

    const History history =
        model.fit(mode == "streamed" ? streamed(data, 2) : data, {.batch_size = 4,
                                                                  .epochs = 3,
                                                                  .verbose = 0,
                                                                  .validation_data = {all.inputs(), all.targets()},
                                                                  .shuffle = false});
    check_close(flattened(model.weights()), keras_graph_result("tangle/end"));
    std::int64_t results = 0;
    for (const auto& [key, expected] : keras_graph_results().tensors) {
      if (!key.starts_with("tangle/history/")) continue;
      INFO(key);
      check_values(expected, history[key.substr(key.rfind('/') + 1)]);
      ++results;
    }
    CHECK(std::ranges::distance(history.epochs[0].logs) == results);
  }
}

TEST_CASE("train_on_batch takes Keras's steps with several inputs and outputs") {
  Model model = tangle();
  for (int epoch = 0; epoch < 3; ++epoch) {
    for (const Sample& batch : tangle_data().batch(4)) {
      model.train_on_batch(batch.inputs(), batch.targets(), {batch.weight, batch.more_weights[0]});
    }
  }
  check_close(flattened(model.weights()), keras_graph_result("tangle/end"));
  const Sample all = tangle_data().tensors();
  check_values(keras_graph_result("tangle/history/val_size_loss")[2],
               {model.evaluate(all.inputs(), {all.y, all.more_y[0]})["size_loss"]});
}

TEST_CASE("a model with open lengths runs on each size as in Keras") {
  Model model = hourglass();
  CHECK(model.output_shape() == Shape{any_size, any_size, any_size, 1});
  for (const std::string i : {"0", "1"}) {
    const Tensor x = keras_graph_result("hourglass/x" + i);
    const Tensor expected = keras_graph_result("hourglass/predictions" + i);
    check_close(model.predict(x), expected);
    check_close(model.predict(x[1]), expected.rows(1, 2));
    model.fit(x, keras_graph_result("hourglass/y" + i), {.batch_size = 2, .verbose = 0, .shuffle = false});
  }
  check_close(flattened(model.weights()), keras_graph_result("hourglass/end"));
  check_error([&] { model.predict(ones({1, 3, 4, 2})); }, {"concatenate"});
  check_error([&] { model.predict(ones({1, 4, 4, 3})); }, {"(None, None, None, 2)", "(None, 4, 4, 3)"});
  check_error([&] { model.fit(ones({1, 4, 4, 2}), ones({1, 2, 2, 1})); }, {"(1, 2, 2, 1)", "(1, 4, 4, 1)"});
}

TEST_CASE("open lengths are followed through layers that need large or equal ones") {
  const auto open = Input({any_size, 4});
  CHECK(Conv1D(2, 300)(open).shape() == Shape{any_size, any_size, 2});
  CHECK(Reshape({-1, 7})(open).shape() == Shape{any_size, any_size, 7});
  CHECK(Add()({open, Input({5, 4})}).shape() == Shape{any_size, 5, 4});
  CHECK(Sequential{Input({5, 4}), Flatten(), Dense(3)}(open).shape() == Shape{any_size, 3});
  check_error([&] { Dense(1)(Flatten()(open)); }, {"dense", "kernel", "open"});
}

TEST_CASE("merge layers broadcast and differentiate as Keras's do") {
  for (const std::string type : {"Add", "Subtract", "Multiply", "Average", "Maximum", "Minimum"}) {
    INFO(type);
    std::vector<Tensor> inputs;
    for (const char* key : {"merge/a", "merge/b", "merge/c"}) {
      inputs.push_back(keras_graph_result(key).clone().to(default_device()).set_requires_grad());
    }
    if (type == "Subtract") inputs.pop_back();
    const Tensor value = detail::make_layer(type, Config::object())(inputs);
    check_close(value, keras_graph_result("merge/" + type + "/value"));
    check_close(flattened(gradients(sum(sin(value)), inputs)), keras_graph_result("merge/" + type + "/gradients"));
  }
  const Tensor a = keras_graph_result("merge/a");
  check_close(Concatenate::from_config(Concatenate({.axis = 1}).config())({a, slice(a, 1, 0, 1) * 2}),
              keras_graph_result("merge/Concatenate/value"));
  check_error([&] { Subtract()({a, a, a}); }, {"subtract", "two inputs", "3"});
  check_error([&] { Add()({a, a.rows(0, 1)}); }, {"one batch size"});
  check_error([] { Add()({Input({3}), Input({4})}); }, {"add", "3", "4"});
  check_error([&] { Concatenate({.axis = 0})({a, a}); }, {"batch axis"});
}

TEST_CASE("data is converted to an input's type, and indices are checked") {
  const auto bytes = Input({1});
  const Tensor large({1, 1}, {200}, DType::uint8);
  check_values(Model(bytes, Add()({bytes, bytes})).predict(large), {400}, 0);
  const Sequential whole{Input({2}, {.dtype = DType::int32}), Rescaling(2)};
  check_values(whole.predict(Tensor({2}, {1.75, -2.5})), {2, -4}, 0);

  const auto words = Input({any_size}, {.dtype = DType::int32, .name = "words"});
  Model model(words, Sequential{Embedding(4, 1), GlobalAveragePooling1D()}(words));
  model.compile({.loss = "mse"});
  const Tensor x({3, 2}, {0, 3, 4, 1, 2, 2}, DType::int64);
  check_error([&] { model.predict(x); }, {"words", "index 4", "[0, 4)"});
  check_error([&] { model.fit(x, ones({3}), {.verbose = 0}); }, {"words", "index 4"});
  CHECK(model.evaluate(Dataset(x, ones({3})).select({0, 2}))["loss"] < 2);
}

TEST_CASE("the user's layer may have several inputs and outputs, and add to the loss") {
  const auto a = Input({1});
  const auto b = Input({1});
  check_error([&] { SumAndGap()({a, b}); }, {"SumAndGap", "AnyLayer(", "register_layer"});
  const auto both = AnyLayer(SumAndGap())({a, b});
  Model model({a, b}, both);
  CHECK(model.output_names() == std::vector<std::string>{"sum_and_gap", "sum_and_gap_1"});
  check_values(flattened(model.predict_all({column({3}), column({1})})), {8, 2}, 0);
  check_values(Model({a, b}, times(10)(model({b, a})[1])).predict({column({3}), column({1})}), {-20}, 0);

  // The loss is (4w - 7)^2 + w at w = 2. The second output has a metric alone.
  model.compile({.optimizer = SGD({.learning_rate = 0.125}), .outputs = {{.loss = "mse"}, {.metrics = {"mae"}}}});
  const Logs logs = model.train_on_batch({column({3}), column({1})}, {column({7}), column({7})});
  CHECK(logs.to_string() == "loss: 3.0000 - sum_and_gap_1_mae: 5.0000");
  check_values(model.weights()[0], {0.875}, 0);
  const AddedLosses added;
  model.outputs_of({column({3}), column({1})});
  check_values(added.total(), {0.875}, 0);
}

TEST_CASE("a part of a model shares its layers") {
  const Sequential stack{Input({1}), times(2), times(3), times(5)};
  const Model front(stack.input(), stack.get_layer("dense_1")->output());
  const Model back(stack.get_layer("dense")->output(), stack.output());
  stack.get_layer("dense_1")->set_weights({column({7})});
  check_values(front.predict(column({1})), {14}, 0);
  check_values(back.predict(column({1})), {35}, 0);
  CHECK(layer_names(Model(stack.input(), times(1)(stack.output()))) == "dense dense_1 dense_2 dense_3");

  const Dense shared = times(2);
  const Sequential first{Input({1}), shared, times(3)};
  const Sequential second{Input({1}), times(5), shared};
  check_values(Model(second.input(), second.layers()[1]->output()).predict(column({1})), {10}, 0);

  const Model both({stack.input(), first.input()}, Add()({stack.output(), first.output()}));
  check_values(both.predict({column({1}), column({10})}), {130}, 0);
  CHECK(layer_names(stack) == "dense dense_1 dense_2");
  CHECK(layer_names(first) == "dense_3 dense_4");
}

TEST_CASE("freezing and thawing a nested model takes effect at once") {
  const auto x = Input({1});
  Model base(x, times(1)(x));
  const auto outer = Input({1});
  Model model(outer, times(1)(base(base(outer))));
  model.compile({.optimizer = SGD({.learning_rate = 0.25}), .loss = "mse"});
  base.set_trainable(false);
  model.train_on_batch(column({1}), column({0}));
  check_values(flattened(model.weights()), {1, 0.5}, 0);
  base.set_trainable(true);
  model.train_on_batch(column({1}), column({0}));
  check_values(flattened(model.weights()), {0.75, 0.25}, 0);
}

TEST_CASE("callbacks watch an output's results") {
  Model model = tangle();
  const History history = model.fit(
      tangle_data(), {.epochs = 5,
                      .verbose = 0,
                      .callbacks = {EarlyStopping({.monitor = "kind_accuracy", .min_delta = 2, .patience = 1})}});
  CHECK(history.epochs.size() == 2);
  check_error([&] { model.fit(tangle_data(), {.verbose = 0, .callbacks = {EarlyStopping({.monitor = "mae"})}}); },
              {"'mae'", "size_mae"});
}

TEST_CASE("graphs that cannot work are refused by name") {
  const auto a = Input({1}, {.name = "a"});
  const auto b = Input({1}, {.name = "b"});
  const auto total = Add({.name = "total"})({a, b});
  check_error([&] { Model(a, total); }, {"disconnected", "total needs b"});
  check_error([&] { Model({a, a}, a); }, {"a is given twice"});
  check_error([&] { Model(a, Dense(1, {.name = "a"})(a)); }, {"two layers are named 'a'"});
  check_error([&] { Model(a, Symbolic()); }, {"one output"});
  check_error([&] { Dense(1)({a, b}); }, {"dense", "one input", "2"});
  check_error([&] { Model({a, b}, total)(a); }, {"2 inputs (a, b)", "got 1"});
  check_error([&] { Model(a, times(1)(a))(Input({2})); }, {"(None, 1)", "(None, 2)"});
  check_error([&] { Sequential{Model({a, b}, total)}; }, {"one input"});
  check_error([&] { Sequential{total}; }, {"total", "not a layer"});
  check_error([&] { total[1]; }, {"no number 1"});
  check_error([] { Dense(1).output(); }, {"no output yet"});
}

TEST_CASE("wrong numbers of inputs, targets and settings are refused") {
  Model model = tangle();
  const Sample all = tangle_data().tensors();
  const std::vector<Tensor> x = all.inputs();
  check_error([&] { model.predict_all(all.x); }, {"3 inputs (left, right, words)", "got 1"});
  check_error([&] { model.predict_all({x[0], x[2], x[1]}); }, {"for right", "(None, 5)"});
  check_error([&] { model.predict_all({x[0], x[1].rows(0, 2), x[2]}); }, {"one number of samples"});
  check_error([&] { model.predict(x); }, {"2 outputs", "predict_all"});
  check_error([&] { model(x); }, {"2 outputs", "outputs_of"});
  check_error([&] { model.output_shape(); }, {"output()[index]"});
  check_error([&] { model.fit(x, all.y); }, {"(kind, size)", "got 1"});
  check_error([&] { model.fit(x, {all.y, all.y}); }, {"output size", "(11)", "(11, 2)"});
  check_error([&] { model.fit(x, {all.y + 3, all.more_y[0]}); }, {"output kind", "3 classes"});
  check_error([&] { model.fit(x, {all.y, ones({4, 2})}); }, {"y[1] has 4"});
  check_error([&] { model.fit(x, all.targets(), {.class_weight = {{0, 2.0}}}); }, {"class_weight", "one output"});
  check_error([&] { model.compile({.outputs = {{.name = "sise", .loss = "mse"}}}); }, {"'sise'", "kind, size"});
  check_error([&] { model.compile({.outputs = {{.loss = "mse"}}}); }, {"an entry for each", "has 1"});
  check_close(flattened(model.weights()), keras_graph_result("tangle/start"), 0);

  model.compile({.outputs = {{.name = "size", .loss = "mse"}}});
  CHECK(model.evaluate(x, all.more_y[0]).to_string() == model.evaluate(x, all.targets()).to_string());
}

TEST_CASE("summary says what each layer is connected to") {
  const auto a = Input({any_size, 2}, {.name = "a"});
  const Dense shared(2);
  std::ostringstream out;
  Model(a, Add()({a, shared(shared(a))})).summary(out);
  CHECK(
      out.str().starts_with("Model: \"functional\"\n"
                            "-----------------------------------------------------------------\n"
                            "Layer (type)     Output shape      Param #   Connected to\n"
                            "-----------------------------------------------------------------\n"
                            "a (InputLayer)   (None, None, 2)         0   -\n"
                            "dense (Dense)    (None, None, 2)         6   a[0][0]\n"
                            "                 (None, None, 2)             dense[0][0]\n"
                            "add (Add)        (None, None, 2)         0   a[0][0], dense[1][0]\n"
                            "-----------------------------------------------------------------\n"
                            "Total params: 6 "));
}

}  // namespace
}  // namespace oribi::testing
