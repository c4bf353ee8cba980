// Masks, recurrence and attention on values that can be worked out by hand, or that Keras gave.
#include <algorithm>
#include <cmath>

#include "oribi/oribi.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

/// One sample, with one value at each step.
Tensor steps_of(const std::vector<double>& values) {
  return cast(Tensor({1, std::ssize(values), 1}, values), DType::float32);
}

/// Adds up its steps.
SimpleRNN running_sum(SimpleRNNOptions options = {}) {
  options.activation = "linear";
  options.kernel_initializer = options.recurrent_initializer = "ones";
  return SimpleRNN(1, options);
}

Tensor predicted_by(std::vector<AnyLayer> layers, const std::vector<double>& steps,
                    const std::vector<Tensor>& weights = {}) {
  layers.insert(layers.begin(), Input({any_size, 1}));
  Sequential model(layers);
  if (!weights.empty()) model.set_weights(weights);
  return model.predict(steps_of(steps));
}

TEST_CASE("the gates of an LSTM and a GRU lie in Keras's order") {
  const std::vector<Tensor> of_lstm{Tensor({1, 4}, {.1, .2, .3, .4}), Tensor({1, 4}, {.5, .6, .7, .8}), zeros({4})};
  const auto lstm = [&](const char* gates) {
    return predicted_by({LSTM(1, {.recurrent_activation = gates, .return_sequences = true})}, {1, 2}, of_lstm);
  };
  check_values(lstm("sigmoid"), {.090852, .279589});
  check_values(lstm("keras2_hard_sigmoid"), {.087194, .260197});
  check_values(lstm("hard_sigmoid"), {.084652, .244281});

  const Tensor kernel({1, 3}, {.1, .2, .3});
  const Tensor recurrent({1, 3}, {.4, .5, .6});
  check_values(predicted_by({GRU(1)}, {1, 2}, {kernel, recurrent, Tensor({2, 3}, {0, 0, 0, 0, 0, 1})}), {.557606});
  check_values(predicted_by({GRU(1, {.reset_after = false})}, {1, 2}, {kernel, recurrent, Tensor({3}, {0, 0, 1})}),
               {.627911});
}

TEST_CASE("an LSTM starts with a forget bias of 1, and both directions with a user's initializer") {
  LSTM lstm(2);
  lstm(zeros({1, 1, 1}));
  check_values(lstm.weights()[2], {0, 0, 1, 1, 0, 0, 0, 0});
  Bidirectional both(
      SimpleRNN(1, {.kernel_initializer = Initializer([](const Shape& shape) { return full(shape, 3); })}));
  both(zeros({1, 1, 1}));
  check_values(both.backward_layer()->weights()[0], {3});
}

TEST_CASE("going backwards, the outputs come in the order of their making") {
  check_values(predicted_by({running_sum({.return_sequences = true, .go_backwards = true})}, {1, 2, 3}), {3, 5, 6});
}

TEST_CASE("a masked step leaves the state as it is") {
  const auto each = [] { return running_sum({.return_sequences = true}); };
  check_values(predicted_by({Masking(), each()}, {0, 1, 0, 2, 0}), {0, 1, 1, 3, 3});
  check_values(predicted_by({Masking(), Bidirectional(each())}, {1, 0, 2, 0}), {1, 3, 0, 0, 3, 2, 0, 0});
  check_values(predicted_by({Masking(), running_sum({.bias_initializer = "ones"})}, {0, 0}), {0});
  check_values(predicted_by({Masking(), each(), running_sum()}, {1, 0, 2, 0}), {4});
  check_values(predicted_by({Masking(), GlobalAveragePooling1D()}, {0, 0}), {0});
  check_values(predicted_by({Masking(-1), Softmax(1)}, {2, -1, 2}), {0.5, 0, 0.5});
}

TEST_CASE("a cell of the user's runs with masks, state and gradients, and is saved") {
  // The output is twice the running sum, by a weight. The second state is only passed on.
  const Symbolic given{Input({1}), Input({1}), Input({2})};
  const Symbolic total = Add()({given[0], given[1]});
  const Dense twice(1, {.use_bias = false, .kernel_initializer = initializers::Constant(2)});
  const Model cell(given, {twice(total), total, Identity()(given[2])});
  check_values(predicted_by({Masking(), RNN(cell, {.return_sequences = true, .state_size = {1, 2}})}, {0, 1, 0, 2}),
               {0, 2, 2, 6});
  check_values(predicted_by({Bidirectional(RNN(cell, {.return_sequences = true, .state_size = {1, 2}}))}, {1, 2}),
               {2, 6, 6, 4});
  check_error([&] { RNN(Dense(1), {.state_size = {1}})(Input({2, 1})); }, {"rnn", "one input"});

  const TemporaryFolder folder;
  Sequential({Input({2, 1}), RNN(cell, {.stateful = true, .state_size = {1, 2}})}).save(folder / "model.safetensors");
  Model model = load_model(folder / "model.safetensors");
  check_values(model.predict(steps_of({1, 2})), {6});
  model.compile({.optimizer = SGD({.learning_rate = 0.1}), .loss = "mae"});
  model.train_on_batch(steps_of({1, 2}), zeros({1, 1}));
  check_values(model.weights().at(0), {1.4});
}

TEST_CASE("built-in cells, alone or stacked, give what their layers do") {
  const Tensor x = Random(1).normal_tensor({2, 3, 2});
  const Tensor mask({2, 3}, {0, 1, 1, 1, 0, 1});
  const Symbolic steps = Input({3, 2});
  Model layers(steps, SimpleRNN(2)(GRU(3, {.return_sequences = true})(LSTM(1, {.return_sequences = true})(steps))));
  const TemporaryFolder folder;
  Model(steps, RNN(StackedRNNCells({LSTMCell(1), GRUCell(3), SimpleRNNCell(2)}))(steps)).save(folder / "m.safetensors");
  Model cells = load_model(folder / "m.safetensors");
  cells.set_weights(layers.get_weights());
  check_close(cells.apply({{{x, mask}}})[0].value, layers.apply({{{x, mask}}})[0].value);

  LSTMCell cell(1);
  const Tensor zero = zeros({1, 1});
  cell.outputs_of({zero, zero, zero});
  cell.set_weights({Tensor({1, 4}, {.1, .2, .3, .4}), Tensor({1, 4}, {.5, .6, .7, .8}), zeros({4})});
  const std::vector<Tensor> first = cell.outputs_of({zero + 1, zero, zero});
  check_values(cell.outputs_of({zero + 2, first[1], first[2]})[0], {.279589});

  check_error([&] { cell.outputs_of({zero, zero}); }, {"lstm_cell", "2 states"});
  check_error([&] { cell.outputs_of({zero, zero, zeros({1, 2})}); }, {"lstm_cell", "(1, 2)"});
  check_error([&] { RNN(cell, {.state_size = {1}}); }, {"state_size"});
  check_error([] { RNN(Dense(1)); }, {"state_size"});
  check_error([&] { const Bidirectional both(cell); }, {"LSTMCell"});
  check_error([] { StackedRNNCells({Dense(1)}); }, {"Dense"});
}

TEST_CASE("with time_major the steps are the first axis") {
  SimpleRNN total = running_sum({.return_sequences = true, .time_major = true});
  check_values(total(Tensor({3, 2, 1}, {1, 10, 2, 20, 3, 30})), {1, 10, 3, 30, 6, 60});
  check_error([] { running_sum({.time_major = true}); }, {"time_major", "sequences"});
}

TEST_CASE("a ConvLSTM2D with windows of one cell is an LSTM, masks included") {
  const Tensor x = Random(1).normal_tensor({2, 3, 2});
  const Tensor mask({2, 3}, {0, 1, 1, 1, 0, 1});
  LSTM plain(2, {.return_sequences = true});
  const Tensor expected = plain.apply({{{x, mask}}})[0].value;
  ConvLSTM2D convolving(2, 1, {.return_sequences = true});
  const Tensor film = reshape(x, {2, 3, 1, 1, 2});
  convolving(film);
  for (int i = 0; i < 3; ++i)
    convolving.weights()[i].assign(reshape(plain.get_weights()[i], convolving.weights()[i].shape()));
  check_close(reshape(convolving.apply({{{film, mask}}})[0].value, expected.shape()), expected);
}

TEST_CASE("a stateful layer carries its state until it is reset") {
  Sequential model{Input({2, 1}), running_sum({.stateful = true, .name = "total"})};
  const Tensor x = steps_of({1, 2});
  check_values(model.predict(x), {3});
  check_values(model.predict(x), {6});
  const Sequential outer{model};  // Finding its shapes leaves the state alone.
  check_values(model(x), {9});
  const Tensor two = concatenate({x, x * 2});
  check_error([&] { model.predict(two); }, {"total", "(1, 1)", "(2, 1)", "reset_state"});
  model.reset_state();
  check_values(model.predict(two), {3, 6});
  model.reset_state();
  check_values(model.predict(x), {3});
  check_values(model.predict(two, {.batch_size = 1}), {6, 12});
  CHECK(model.weights().size() == 3);
}

TEST_CASE("training goes on from the state, and takes no gradient through earlier batches") {
  Sequential model{Input({1, 1}), running_sum({.use_bias = false, .stateful = true})};
  model.compile({.optimizer = SGD({.learning_rate = 0.1}), .loss = "mae"});
  check_error([&] { model.fit(ones({3, 1, 1}), zeros({3, 1}), {.batch_size = 2, .verbose = 0}); },
              {"stateful", "3 samples", "batches of 2"});
  model.fit(ones({2, 1, 1}), zeros({2, 1}), {.batch_size = 1, .verbose = 0, .shuffle = false});
  // The first step gives 1, with the gradients 1 and 0. The second gives 0.9 + 1, with 1 and 1.
  check_values(concatenate(model.get_weights()), {0.8, 0.9});
  check_values(model.states().at(0), {1.9});
}

TEST_CASE("losses and metrics leave masked steps out") {
  Sequential model{Input({3, 1}), Masking()};
  model.compile({.loss = "mae", .metrics = {"mse"}});
  const Tensor x({2, 3, 1}, {2, 4, 0, 9, 0, 0});
  const Tensor y = zeros({2, 3, 1});
  CHECK(model.evaluate(x, y)["loss"] == doctest::Approx(5));
  CHECK(model.evaluate(x, y, {.sample_weight = Tensor({2}, {1, 2})})["loss"] == doctest::Approx(8));
  CHECK(model.evaluate(x, y, {.batch_size = 1})["mse"] == doctest::Approx(101 / 3.0));
  const Logs none = model.evaluate(y, x);
  CHECK(none["loss"] == 0);
  CHECK(none["mse"] == 0);
}

TEST_CASE("a query that sees no key gives the same finite output and gradient on every path") {
  Random random(1);
  const Tensor x = random.normal_tensor({1, 3, 2}).to(default_device()).set_requires_grad();
  const Tensor seen({1, 3, 3}, {1, 1, 0, 0, 0, 0, 0, 1, 1});
  MultiHeadAttention layer(2, 2);
  layer(x);
  const auto with_scores = [&](bool wanted) {
    return [&, wanted](const std::vector<Tensor>& inputs) {
      const Tensor y =
          layer.apply({{{inputs[0]}}, false, {{"attention_mask", {{seen}}}}, {{"return_attention_scores", wanted}}})[0]
              .value;
      return std::vector{y, gradients(sum(square(y)), inputs)[0]};
    };
  };
  const std::vector<Tensor> eager = with_scores(false)({x});
  CHECK(std::isfinite(sum(eager[0] + eager[1]).item()));
  for (const std::vector<Tensor>& other : {with_scores(true)({x}), trace(with_scores(false), {x})({x})}) {
    check_close(other[0], eager[0]);
    check_close(other[1], eager[1]);
  }
}

TEST_CASE("a batch normalization in a TimeDistributed updates its statistics, step by step") {
  Sequential model{Input({2, 1}), TimeDistributed(BatchNormalization({.momentum = 0.5}))};
  model.compile({.loss = "mse"});
  model.train_on_batch(Tensor({2, 2, 1}, {1, 7, 3, 9}), zeros({2, 2, 1}));
  check_values(model.weights()[2], {4.5});
}

TEST_CASE("wrappers are saved with their layers, which stay shared and frozen") {
  const Dense shared(2);
  const Symbolic x = Input({any_size, 2});
  const Symbolic twice = TimeDistributed(Sequential{shared, Activation("tanh")})(TimeDistributed(shared)(shared(x)));
  const Symbolic y = Bidirectional(GRU(2, {.dropout = 0.5}), {.merge_mode = std::nullopt})(twice);
  const Model model(x, {Bidirectional(LSTM(1), {.trainable = false})(twice), y});
  const TemporaryFolder folder;
  model.save(folder / "model.safetensors");
  const Model loaded = load_model(folder / "model.safetensors");
  CHECK(loaded.trainable_weights().size() == 8);
  CHECK(loaded.weights().size() == 14);
  const Tensor steps = Random(1).normal_tensor({2, 3, 2});
  CHECK(same_bits(loaded.predict_all(steps), model.predict_all(steps)));
}

TEST_CASE("masked recurrence and attention have first and second derivatives") {
  const ScopedSettings reference({.device = "cpu", .floatx = DType::float64});
  Random random(2);
  const Tensor x = random.normal_tensor({2, 3, 2}, 0, 1, DType::float64);
  const Tensor direction = random.normal_tensor({2, 3, 2}, 0, 1, DType::float64);
  const Tensor mask({2, 3}, {0, 1, 1, 1, 0, 1});
  for (const AnyLayer& layer : std::vector<AnyLayer>{Bidirectional(LSTM(2, {.return_sequences = true})), GRU(2),
                                                     GRU(2, {.reset_after = false}), GroupQueryAttention(2, 2, 1)}) {
    INFO(layer->type());
    // The value, the square of its gradient, and the slopes of both.
    const auto at = [&](double distance) {
      const Tensor moved = (x + direction * distance).set_requires_grad();
      const Tensor value = sum(square(layer->apply({{{moved, mask}}})[0].value));
      const std::vector<Tensor> first = gradients(value, {moved, layer->weights()[1]});
      const Tensor steepness = sum(square(first[0])) + sum(square(first[1]));
      return std::vector{value.item(), steepness.item(), sum(first[0] * direction).item(),
                         sum(gradients(steepness, {moved})[0] * direction).item()};
    };
    constexpr double step = 1e-6;
    const std::vector<double> here = at(0);
    const std::vector<double> above = at(step);
    const std::vector<double> below = at(-step);
    for (int i = 0; i < 2; ++i) CHECK(here[2 + i] == doctest::Approx((above[i] - below[i]) / (2 * step)).epsilon(1e-6));
  }
}

TEST_CASE("a recurrence and an attention are one op each way, however many the steps") {
  const auto ops_for = [](std::int64_t steps) {
    Sequential model{Input({steps, 2}), GRU(2, {.return_sequences = true}), MultiHeadAttention(1, 2)};
    model.compile({.loss = "mse"});
    return model.training_graph(zeros({2, steps, 2}), zeros({2, steps, 2})).to_string();
  };
  const std::string ops = ops_for(3);
  for (const char* name : {"recurrence_grad", "attention_grad"}) CHECK(ops.find(name) != std::string::npos);
  CHECK(std::ranges::count(ops, '\n') == std::ranges::count(ops_for(9), '\n'));
}

TEST_CASE("a wrong rank or state is an error that names the layer") {
  const Symbolic steps = Input({3, 2});
  const Symbolic state = Input({4});
  check_error([&] { LSTM(4)(state); }, {"lstm", "(batch, steps, features)"});
  check_error([&] { LSTM(4)(steps, {.arguments = {{"initial_state", state}}}); }, {"lstm", "2 tensors", "got 1"});
  check_error([&] { GRU(5)(steps, {.arguments = {{"initial_state", state}}}); }, {"gru", "initial_state", "5)", "4)"});
  check_error([&] { TimeDistributed(Dense(1))(state); }, {"time_distributed", "steps"});
  check_error([&] { RepeatVector(2)(steps); }, {"repeat_vector", "(batch, features)"});
  check_error([&] { MultiHeadAttention(1, 2)({steps, state}); }, {"multi_head_attention", "(batch, steps, features)"});
  check_error([&] { MultiHeadAttention(1, 2)(steps, {.arguments = {{"attention_mask", steps}}}); },
              {"multi_head_attention", "attention_mask"});
  check_error([&] { Dot({1, 2})({steps, steps}); }, {"dot", "cannot multiply"});
  check_error([&] { EinsumDense("ab,bc->ac", {2})(steps); }, {"einsum_dense", "ab,bc->ac"});
  check_error([] { GRU(2)(zeros({1, 0, 2})); }, {"gru", "a step or more"});
}

}  // namespace
}  // namespace oribi::testing
