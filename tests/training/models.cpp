#include "training/models.hpp"

#include <algorithm>

namespace oribi::testing {

Sequential small_convnet(bool run_eagerly) {
  set_random_seed(7);
  Sequential model{
      Input({9, 8, 2}),
      Rescaling(1 / 255.0),
      Conv2D(5, 3, {.padding = "same", .use_bias = false}),
      BatchNormalization({.momentum = 0.8}),
      Activation("relu"),
      Conv2D(4, 2, {.activation = "relu"}),
      MaxPooling2D(2),
      Dropout(0.25),
      AveragePooling2D(2, {.strides = 1}),
      Flatten(),
      Dense(11, {.activation = "relu"}),
      Dropout(0.1),
      Dense(3, {.activation = "softmax"}),
  };
  model.compile({.optimizer = Adam({.learning_rate = ExponentialDecay(0.01, 100, 0.5), .epsilon = 1e-3}),
                 .loss = SparseCategoricalCrossentropy(),
                 .metrics = {"accuracy"},
                 .run_eagerly = run_eagerly});
  return model;
}

Dataset small_images(std::int64_t count) {
  Random random(11);
  const Tensor labels = floor(random.uniform_tensor({count}, 0, 3));
  const Tensor pixels = random.uniform_tensor({count, 9, 8, 2}, 0, 150) + reshape(labels, {count, 1, 1, 1}) * 50;
  return Dataset(cast(pixels, DType::uint8), cast(labels, DType::uint8));
}

Dataset streamed(const Dataset& data, int workers) {
  return data.map([](const Sample& sample) { return sample; }).prefetch(workers);
}

Sequential line_model(double weight, const Optimizer& optimizer) {
  Sequential model{Input({1}), Dense(1, {.use_bias = false, .kernel_initializer = initializers::Constant(weight)})};
  model.compile({.optimizer = optimizer, .loss = "mse"});
  return model;
}

Tensor column(const std::vector<float>& values) { return {{std::ssize(values), 1}, values}; }

Tensor flattened(const std::vector<Tensor>& tensors) {
  std::vector<Tensor> rows;
  rows.reserve(tensors.size());
  for (const Tensor& tensor : tensors) rows.push_back(reshape(stop_gradient(tensor).to(Device()), {-1}));
  return concatenate(rows);
}

bool same_logs(const History& a, const History& b) {
  return std::ranges::equal(a.epochs, b.epochs, [](const EpochReport& first, const EpochReport& second) {
    return std::ranges::equal(first.logs, second.logs);
  });
}

AfterEachStep interrupt_after(std::int64_t epoch, std::int64_t step) {
  return AfterEachStep([=](Model& model, const Progress& progress) {
    if (progress.epoch == epoch && progress.step == step) model.interrupt();
  });
}

}  // namespace oribi::testing
