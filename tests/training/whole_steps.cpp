// Whole training steps, which is where a backend fuses the most.
#include <algorithm>
#include <cmath>

#include "training/models.hpp"

namespace oribi::testing {
namespace {

struct OddNet {
  Shape input;
  std::int64_t batch, filters, kernel, more_filters, hidden, classes;
};

Sequential build_odd_net(const OddNet& net) {
  Sequential model{Input(net.input),
                   Rescaling(1 / 255.0),
                   Conv2D(net.filters, net.kernel, {.padding = "same", .activation = "relu"}),
                   MaxPooling2D(2),
                   Dropout(0.25, {.seed = 1}),
                   Conv2D(net.more_filters, net.kernel, {.activation = "relu"}),
                   MaxPooling2D(2),
                   Flatten(),
                   Dense(net.hidden, {.activation = "relu"}),
                   Dropout(0.5, {.seed = 2}),
                   Dense(net.classes, {.activation = "softmax"})};
  model.compile(
      {.optimizer = SGD({.learning_rate = 1.0}), .loss = "sparse_categorical_crossentropy", .metrics = {"accuracy"}});
  return model;
}

double relative_distance(const Tensor& actual, const Tensor& expected) {
  return std::sqrt(sum(square(actual - expected)).item() / sum(square(expected)).item());
}

}  // namespace

TEST_CASE("a step on a large net's blocks moves each weight as float64 does, and prediction follows") {
  const auto build = [] {
    Sequential model{Input({62, 62, 3})};
    const auto add_block = [&](const auto& convolution) {
      model.add(convolution);
      model.add(BatchNormalization({.momentum = 0.5}));
      model.add(Activation("silu"));
    };
    add_block(Conv2D(8, 3, {.strides = 2, .padding = "same", .use_bias = false}));
    add_block(Conv2D(8, 3, {.padding = "same", .use_bias = false}));
    add_block(Conv2D(24, 1, {.use_bias = false}));
    add_block(DepthwiseConv2D(3, {.strides = 2, .use_bias = false}));
    model.add(Conv2D(8, 1));
    model.add(Flatten());
    model.add(Dense(4));
    model.compile({.optimizer = SGD({.learning_rate = 0.003}), .loss = "mse"});
    return model;
  };
  set_random_seed(3);
  Random random(4);
  const Tensor x = random.uniform_tensor({91, 62, 62, 3}, -1, 1);
  const Tensor y = random.uniform_tensor({91, 4}, 0, 4);
  const std::vector<Tensor> start = build().get_weights();
  const auto changes = [&](const SettingChanges& settings) {
    const ScopedSettings scoped(settings);
    Sequential model = build();
    model.set_weights(start);
    std::vector<Tensor> results{model.predict(x, {.batch_size = 91}).to(Device())};
    model.fit(x, y, {.batch_size = 91, .verbose = 0, .shuffle = false});
    results.push_back(model.predict(x, {.batch_size = 91}).to(Device()));
    const std::vector<Tensor> weights = model.get_weights();
    for (std::size_t i = 0; i < start.size(); ++i) results.push_back(weights[i] - start[i]);
    return results;
  };
  const std::vector<Tensor> expected = changes({.device = "cpu", .floatx = DType::float64});
  std::vector<std::pair<std::string, double>> precisions{{"fp32", 2e-3}};
  if (!default_device().is_cpu()) precisions.emplace_back("bf16", 0.1);
  for (const auto& precision : precisions) {
    const std::vector<Tensor> actual = changes({.precision = precision.first});
    for (std::size_t i = 0; i < actual.size(); ++i)
      CHECK_MESSAGE(relative_distance(actual[i], expected[i]) < precision.second, precision.first, ", result ", i);
  }
}

TEST_CASE("a step on odd nets moves each weight as float64 does, in each precision and with each cuDNN setting") {
  // In tf32 and bf16 a few ReLUs and pools fall the other way, which moves a gradient far more than rounding does.
  std::vector<std::pair<std::string, double>> precisions{{"fp32", 1e-4}};
  std::vector<std::string> cudnn_settings{"off"};
  if (!default_device().is_cpu()) {
    precisions.emplace_back("tf32", 8e-2);
    precisions.emplace_back("bf16", 0.2);
    cudnn_settings.emplace_back("on");
  }
  for (const OddNet& net : {OddNet{{22, 22, 1}, 13, 6, 5, 16, 120, 10}, OddNet{{25, 19, 3}, 37, 20, 3, 44, 51, 7}}) {
    set_random_seed(3);
    Random random(4);
    const Tensor x = cast(random.uniform_tensor(net.input.insert(0, net.batch), 0, 256), DType::uint8);
    const Tensor y = cast(random.uniform_tensor({net.batch}, 0, static_cast<double>(net.classes)), DType::int32);
    const std::vector<Tensor> start = build_odd_net(net).get_weights();
    const auto step = [&](const SettingChanges& changes) {
      const ScopedSettings scoped(changes);
      Sequential model = build_odd_net(net);
      model.set_weights(start);
      const History history = model.fit(x, y, {.batch_size = net.batch, .verbose = 0, .shuffle = false});
      return std::pair{history.epochs.front().logs, model.get_weights()};
    };
    const auto expected = step({.device = "cpu", .floatx = DType::float64});
    for (const auto& precision : precisions) {
      for (const std::string& cudnn : cudnn_settings) {
        INFO(net.input, ", ", precision.first, ", cudnn ", cudnn);
        const auto actual = step({.cudnn = cudnn, .precision = precision.first});
        CHECK(actual.first["loss"] ==
              doctest::Approx(expected.first["loss"]).epsilon(precision.first == "bf16" ? 8e-3 : 1e-3));
        CHECK(actual.first["accuracy"] == doctest::Approx(expected.first["accuracy"]));
        for (std::size_t i = 0; i < start.size(); ++i) {
          CHECK(relative_distance(actual.second[i] - start[i], expected.second[i] - start[i]) < precision.second);
        }
      }
    }
  }
}

TEST_CASE("each optimizer moves dense layers as float64 does, where their gradient's kernel applies it") {
  const std::vector<Optimizer> optimizers{SGD({.momentum = 0.9, .nesterov = true}),
                                          Adam({.epsilon = 1e-3, .amsgrad = true}),
                                          AdamW({.epsilon = 1e-3}),
                                          Adadelta({.learning_rate = 1.0}),
                                          RMSprop({.momentum = 0.5, .epsilon = 1e-5, .centered = true}),
                                          Adagrad()};
  Random random(5);
  const Tensor x = random.uniform_tensor({111, 1500}, -1, 1);
  const Tensor y = random.uniform_tensor({111, 5}, -1, 1);
  for (std::size_t i = 0; i < optimizers.size(); ++i) {
    const auto movement = [&](const SettingChanges& changes) {
      const ScopedSettings scoped(changes);
      set_random_seed(6);
      Sequential model{Input({1500}), Dense(332, {.activation = "tanh"}), Dense(44, {.use_bias = false}), Dense(5)};
      model.compile({.optimizer = Optimizer::from_config(optimizers[i].config()), .loss = "mse"});
      std::vector<Tensor> weights = model.get_weights();
      model.fit(x, y, {.batch_size = 37, .verbose = 0, .shuffle = false});
      std::ranges::transform(model.get_weights(), weights, weights.begin(), std::minus());
      return weights;
    };
    const std::vector<Tensor> expected = movement({.device = "cpu", .floatx = DType::float64});
    const std::vector<Tensor> actual = movement({.precision = "tf32"});
    for (std::size_t w = 0; w < actual.size(); ++w) {
      INFO("optimizer ", i, ", weight ", w);
      CHECK(relative_distance(actual[w], expected[w]) < (default_device().is_cpu() ? 2e-4 : 1e-2));
    }
  }
}

TEST_CASE("a gradient is taken at the old value of a weight that the same step updates") {
  const auto ones_to_learn = [](const Shape& shape) {
    return ones(shape, DType::float32, default_device()).set_requires_grad();
  };
  const std::vector<Tensor> weights{ones_to_learn({2, 70}), ones_to_learn({70, 50})};
  const SGD optimizer({.learning_rate = 0.25});
  const Tensor scale = ones({2, 50}, DType::float32, default_device());
  const auto step = [&](const std::vector<Tensor>& x) {
    const Tensor loss = sum(matmul(weights[0], weights[1]) * x[0]);
    optimizer.apply_gradients(gradients(loss, weights), weights);
    return std::vector{loss};
  };
  trace(step, {scale})({scale});
  check_values(weights[0], std::vector(140, 1 - (0.25 * 50)), 0);
  check_values(weights[1], std::vector(3500, 1 - (0.25 * 2)), 0);
}

TEST_CASE("a profile names each kernel, floors a product by its arithmetic, and leaves the model as it was") {
  const ScopedSettings on_cpu({.device = "cpu"});
  const Sample batch = small_images(8).tensors();
  Sequential model = small_convnet();
  const std::vector<Tensor> before = model.get_weights();
  const Graph step = model.training_graph(batch.x, batch.y);
  std::vector<std::string> names;
  for (const KernelProfile& kernel : step.profile({batch.x, batch.y}).kernels) names.push_back(kernel.name);
  CHECK(names == step.kernels());
  CHECK(same_bits(model.get_weights(), before));
  CHECK(model.optimizer().iterations() == 0);

  const Tensor matrix = ones({300, 300});
  const Profile product =
      trace([](const auto& x) { return std::vector{matmul(x[0], x[0])}; }, {matrix}).profile({matrix});
  REQUIRE(product.kernels.size() == 1);
  CHECK(product.kernels[0].floor_seconds >= 2.0 * 300 * 300 * 300 / product.flops_per_second);
  CHECK(product.to_string().find("matmul") != std::string::npos);
}

}  // namespace oribi::testing
