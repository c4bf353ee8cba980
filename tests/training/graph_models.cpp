#include "training/graph_models.hpp"

namespace oribi::testing {
namespace {

void set_flat_weights(Model& model, const Tensor& flat) {
  std::vector<Tensor> values;
  std::int64_t used = 0;
  for (const Tensor& weight : model.weights()) {
    values.push_back(reshape(flat.rows(used, used + weight.size()), weight.shape()));
    used += weight.size();
  }
  REQUIRE(used == flat.size());
  model.set_weights(values);
}

}  // namespace

const TensorFile& keras_graph_results() {
  static const TensorFile file = load_safetensors(fixture("keras/functional.safetensors"));
  return file;
}

Tensor keras_graph_result(const std::string& key) { return keras_graph_results().tensors.at(key); }

Model tangle(bool run_eagerly) {
  const auto row = Input({3});
  const Model base(row, Add()({row, BatchNormalization()(Dense(3)(row))}), {.trainable = false, .name = "base"});
  const Sequential tower(
      {Conv2D(3, 2, {.activation = "tanh"}), BatchNormalization({.momentum = 0.6}), GlobalMaxPooling2D()},
      {.name = "tower"});
  const BatchNormalization norm({.momentum = 0.5, .name = "norm"});

  const auto left = Input({4, 3, 2}, {.name = "left"});
  const auto right = Input({4, 3, 2}, {.name = "right"});
  const auto words = Input({5}, {.dtype = DType::int32, .name = "words"});
  const auto text = GlobalAveragePooling1D({.name = "pool"})(Embedding(7, 3, {.name = "embed"})(words));
  const auto a = norm(tower(left));
  const auto b = base(tower(right, {.training = false}));
  const auto gap = Subtract({.name = "gap"})({a, b});
  auto x = Concatenate({.name = "join"})({norm(text), gap, a});
  x = Dense(4, {.activation = "tanh", .activity_regularizer = regularizers::L1L2(0.02, 0.05), .name = "hidden"})(x);
  const auto kind = Dense(3, {.activation = "softmax", .name = "kind"})(x);
  const auto size =
      Dense(2, {.kernel_regularizer = regularizers::L2(0.03), .name = "size"})(Multiply({.name = "mix"})({gap, text}));

  Model model({left, right, words}, {kind, size}, {.name = "tangle"});
  set_flat_weights(model, keras_graph_result("tangle/start"));
  model.compile(
      {.optimizer = SGD({.learning_rate = 0.05, .momentum = 0.5}),
       .outputs =
           {{.name = "size", .loss = "mse", .loss_weight = 0.25, .metrics = {"mae", "mse"}},
            {.name = "kind", .loss = SparseCategoricalCrossentropy(), .loss_weight = 1.5, .metrics = {"accuracy"}}},
       .run_eagerly = run_eagerly});
  return model;
}

Dataset tangle_data() {
  const auto get = [](const char* key) { return keras_graph_result(std::string("tangle/") + key); };
  return Dataset({get("x0"), get("x1"), get("x2")}, {get("y0"), get("y1")}, {get("weight0"), get("weight1")});
}

Model hourglass() {
  const auto image = Input({any_size, any_size, 2});
  const auto fine = Conv2D(3, 3, {.padding = "same", .activation = "tanh"})(image);
  const auto coarse = UpSampling2D()(AveragePooling2D(2)(fine));
  const auto gated = Multiply()({coarse, GlobalAveragePooling2D()(fine)});
  Sequential model{Model(image, Concatenate()({fine, gated})), Conv2D(1, 1)};
  set_flat_weights(model, keras_graph_result("hourglass/start"));
  model.compile({.optimizer = SGD({.learning_rate = 0.1}), .loss = "mse"});
  return model;
}

}  // namespace oribi::testing
