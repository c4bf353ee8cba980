// Exported models, as oribi reads them back. keras_fixtures.py holds such files to ONNX Runtime.
#include <filesystem>

#include "oribi/detail/files.hpp"
#include "oribi/oribi.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

Model through_onnx(const Model& model) {
  const TemporaryFolder folder;
  model.save(folder / "m.onnx");
  return load_model(folder / "m.onnx");
}

Tensor wavy(const Shape& shape) { return reshape(sin(arange(shape.size(), DType::float32) * 1.7), shape); }

/// For one unit, with these weights and then ones.
void check_steps(Sequential model, const std::vector<double>& x, const std::vector<double>& expected,
                 const std::vector<Tensor>& weights = {}) {
  for (const Tensor& weight : model.weights()) weight.assign(ones(weight.shape()));
  if (!weights.empty()) model.set_weights(weights);
  const Model again = through_onnx(model);
  CHECK(again.input().shape() == model.input().shape());
  check_values(again.predict(Tensor({1, std::ssize(x), 1}, x)), expected);
}

TEST_CASE("an exported recurrent layer keeps Keras's conventions") {
  const Symbolic steps = Input({any_size, 1});
  check_steps({steps, LSTM(1, {.use_bias = false, .return_sequences = true})}, {1, 2}, {0.090852, 0.279589},
              {Tensor({1, 4}, {0.1, 0.2, 0.3, 0.4}), Tensor({1, 4}, {0.5, 0.6, 0.7, 0.8})});
  check_steps({steps, GRU(1)}, {1, 2}, {0.557606},
              {Tensor({1, 3}, {0.1, 0.2, 0.3}), Tensor({1, 3}, {0.4, 0.5, 0.6}), Tensor({2, 3}, {0, 0, 0, 0, 0, 1})});
  const auto total = [](bool gives_all, bool backwards = false) {
    return SimpleRNN(
        1, {.activation = "linear", .use_bias = false, .return_sequences = gives_all, .go_backwards = backwards});
  };
  check_steps({steps, total(true, true)}, {1, 2, 3}, {3, 5, 6});
  check_steps({steps, Masking(), total(true)}, {0, 1, 0, 2, 0}, {0, 1, 1, 3, 3});
  check_steps({steps, Masking(), Bidirectional(total(true))}, {1, 0, 2, 0}, {1, 3, 0, 0, 3, 2, 0, 0});
  check_steps({steps, Masking(), SimpleRNN(1, {.activation = "linear"})}, {0, 0}, {0});
  check_steps({steps, Masking(), total(true), total(false)}, {1, 0, 2, 0}, {4});
}

TEST_CASE("an exported transposed convolution pads as Keras's does") {
  Sequential model{Input({1, 2, 1}),
                   Conv2DTranspose(1, {1, 3}, {.strides = {1, 2}, .padding = "same", .use_bias = false})};
  model.set_weights({Tensor({1, 3, 1, 1}, {1, 2, 3})});
  check_values(through_onnx(model).predict(Tensor({1, 1, 2, 1}, {1, 10})), {1, 2, 13, 20});
}

TEST_CASE("an exported model takes any batch size and lengths") {
  const Sequential pictures{Input({any_size, any_size, 2}),
                            Conv2D(4, 3, {.strides = 2, .padding = "same", .activation = "gelu"}),
                            BatchNormalization(),
                            ZeroPadding2D(1),
                            MaxPooling2D(3, {.strides = 2, .padding = "same"}),
                            UpSampling2D(),
                            UpSampling2D(2, {.interpolation = "bilinear"}),
                            Cropping2D(1),
                            DepthwiseConv2D(2),
                            GroupNormalization(2),
                            Softmax()};
  const Symbolic x = Input({any_size, 4});
  const Symbolic attended = MultiHeadAttention(2, 3)({x, x}, {.constants = {{"use_causal_mask", true}}});
  const Model sequences(x, GlobalAveragePooling1D()(Concatenate()({LayerNormalization()(attended), x})));
  const Model new_pictures = through_onnx(pictures);
  const Model new_sequences = through_onnx(sequences);
  CHECK(new_pictures.input_shape() == pictures.input_shape());
  for (const auto& [batch, length] : {std::pair(1, 9), {3, 14}}) {
    const Tensor images = wavy({batch, length, 23 - length, 2});
    check_close(new_pictures.predict(images), pictures.predict(images), 1e-4);
    check_close(new_sequences.predict(wavy({batch, length, 4})), sequences.predict(wavy({batch, length, 4})), 1e-4);
  }
}

TEST_CASE("an exported model holds its preprocessing and class names") {
  const Tensor x = wavy({4, 12, 15, 3}) * 100 + 100;
  const Dataset data = Dataset(x, Tensor({4}, {0, 1, 0, 1}))
                           .augment({augment::resize(7, {.crop_to_aspect_ratio = true, .antialias = true}),
                                     augment::center_crop(4), augment::rescale(0.5), augment::standardize(),
                                     augment::zca_whiten(), augment::standardize("sample")});
  Sequential model{Input({4, 4, 3}), Flatten(), Dense(2)};
  model.set_signature({.inputs = {{.preprocessing = data.transforms()}}, .class_names = {"café", "tea"}});
  const Model again = through_onnx(model);
  CHECK(again.class_names() == model.class_names());
  CHECK(again.preprocessing().empty());
  check_close(again.predict(x), model.predict(x), 1e-4);
}

TEST_CASE("what ONNX cannot say is refused by name, and an older file stays") {
  const TemporaryFolder folder;
  detail::write_file(folder / "m.onnx", "old");
  const auto check_refused = [&](const Model& model, std::initializer_list<std::string> words) {
    check_error([&] { model.save(folder / "m.onnx"); }, words);
  };
  check_refused(Sequential{Input({3, 1}), LSTM(1, {.stateful = true, .name = "memory"})}, {"memory", "stateful"});
  check_refused(Sequential{Input({any_size, 1}), GRU(1, {.activation = "gelu", .name = "odd"})},
                {"odd", "open length"});
  const Symbolic x = Input({3});
  check_refused(Model(x, Dropout(0.5, {.name = "always"})(x, {.training = true})), {"always", "random"});
  Sequential filtered{Input({4, 4, 1}), Flatten()};
  filtered.set_signature({.inputs = {{.preprocessing = {augment::median_filter()}}}});
  check_refused(filtered, {"median_filter"});
  CHECK(detail::read_file(folder / "m.onnx") == "old");
}

}  // namespace
}  // namespace oribi::testing
