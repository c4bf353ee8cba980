#include "survey_nets.hpp"

namespace survey {
namespace {

using namespace oribi;

Tensor whole_numbers(const Shape& shape, double end, DType dtype) {
  return cast(Random().uniform_tensor(shape, 0, end), dtype);
}

struct Classes {
  std::int64_t count = 10;
  bool one_hot = false;
};

Workload classifier(Model model, const Shape& image, const Optimizer& optimizer, std::int64_t batch_size,
                    Classes classes = {}) {
  const std::int64_t samples = steps * batch_size;
  const Tensor labels = whole_numbers({samples}, static_cast<double>(classes.count), DType::int32);
  model.compile({.optimizer = optimizer,
                 .loss = classes.one_hot ? "categorical_crossentropy" : "sparse_categorical_crossentropy",
                 .metrics = {"accuracy"}});
  return {model, whole_numbers(image.insert(0, samples), 256, DType::uint8),
          classes.one_hot ? one_hot(labels, classes.count) : labels, batch_size};
}

const Shape digit{28, 28, 1};
const Shape small_photo{32, 32, 3};

Sequential starting_from(const Shape& image, const std::vector<AnyLayer>& layers = {}) {
  Sequential model{Input(image), Rescaling(1 / 255.0)};
  for (const AnyLayer& layer : layers) model.add(layer);
  return model;
}

Dense scores(std::int64_t classes = 10) { return Dense(classes, {.activation = "softmax"}); }

Workload perceptron() {
  const Sequential model = starting_from(digit, {Flatten(), Dense(512, {.activation = "relu"}), Dropout(0.2),
                                                 Dense(512, {.activation = "relu"}), Dropout(0.2), scores()});
  return classifier(model, digit, RMSprop(), 128, {.one_hot = true});
}

Workload one_hot_convnet() {
  const Sequential model =
      starting_from(digit, {Conv2D(32, 3, {.activation = "relu"}), MaxPooling2D(2),
                            Conv2D(64, 3, {.activation = "relu"}), MaxPooling2D(2), Flatten(), Dropout(0.5), scores()});
  return classifier(model, digit, Adam(), 128, {.one_hot = true});
}

Workload tanh_and_means() {
  const Sequential model =
      starting_from(digit, {Conv2D(12, 5, {.activation = "tanh"}), AveragePooling2D(2),
                            Conv2D(24, 5, {.activation = "tanh"}), AveragePooling2D(2), Flatten(),
                            Dense(200, {.activation = "tanh"}), Dense(64, {.activation = "sigmoid"}), scores()});
  return classifier(model, digit, SGD(), 96);
}

Workload strided_leaky() {
  Sequential model = starting_from(small_photo);
  for (const auto& [filters, strides] : {std::pair{32, 1}, {32, 2}, {64, 1}, {64, 2}, {128, 2}}) {
    model.add(Conv2D(filters, 3, {.strides = strides, .padding = "same"}));
    model.add(LeakyReLU(0.2));
  }
  model.add(GlobalAveragePooling2D());
  model.add(scores());
  return classifier(model, small_photo, Adam(), 64);
}

Workload normalized_after_relu() {
  Sequential model = starting_from(small_photo);
  for (const int filters : {32, 64, 128}) {
    for (int i = 0; i < 2; ++i) {
      model.add(Conv2D(filters, 3, {.padding = "same", .activation = "relu"}));
      model.add(BatchNormalization());
    }
    model.add(MaxPooling2D(2));
    model.add(Dropout(0.3));
  }
  model.add(Flatten());
  model.add(scores());
  return classifier(model, small_photo, Adam(), 64);
}

Workload residual() {
  const auto normalized = [](const Symbolic& x, std::int64_t filters, std::int64_t window, std::int64_t strides) {
    return BatchNormalization()(Conv2D(
        filters, window, {.strides = strides, .padding = "same", .kernel_regularizer = regularizers::L2(1e-4)})(x));
  };
  const Symbolic image = Input(small_photo);
  Symbolic x = ReLU()(normalized(Rescaling(1 / 255.0)(image), 16, 3, 1));
  for (const auto& [filters, strides] : {std::pair{16, 1}, {32, 2}, {64, 2}}) {
    const Symbolic change = normalized(ReLU()(normalized(x, filters, 3, strides)), filters, 3, 1);
    x = ReLU()(Add()({strides == 1 ? x : normalized(x, filters, 1, strides), change}));
  }
  return classifier(Model(image, scores()(GlobalAveragePooling2D()(x))), small_photo, Adam(), 32);
}

Workload depthwise() {
  const Shape photo{96, 96, 3};
  Sequential model = starting_from(photo);
  const auto add_normalized = [&](const AnyLayer& layer) {
    model.add(layer);
    model.add(BatchNormalization());
    model.add(ReLU({.max_value = 6}));
  };
  add_normalized(Conv2D(16, 3, {.strides = 2, .padding = "same", .use_bias = false}));
  for (const auto& [filters, strides] : {std::pair{32, 1}, {64, 2}, {64, 1}, {128, 2}, {128, 1}}) {
    add_normalized(DepthwiseConv2D(3, {.strides = strides, .padding = "same", .use_bias = false}));
    add_normalized(Conv2D(filters, 1, {.use_bias = false}));
  }
  model.add(GlobalAveragePooling2D());
  model.add(scores());
  return classifier(model, photo, Adam(), 32);
}

Workload overlapping_pools() {
  const Sequential model = starting_from(
      small_photo, {Conv2D(32, 5, {.padding = "same", .activation = "relu"}), MaxPooling2D(3, {.strides = 2}),
                    Conv2D(32, 5, {.padding = "same", .activation = "relu"}), AveragePooling2D(3, {.strides = 2}),
                    Conv2D(64, 5, {.padding = "same", .activation = "relu"}), AveragePooling2D(3, {.strides = 2}),
                    Flatten(), Dense(64), scores()});
  return classifier(model, small_photo, SGD({.momentum = 0.9}), 100);
}

Workload hundred_classes() {
  Sequential model = starting_from(small_photo);
  for (const int filters : {32, 64, 128}) {
    model.add(Conv2D(filters, 3, {.padding = "same", .activation = "elu"}));
    model.add(MaxPooling2D(2));
  }
  for (const AnyLayer& layer : std::vector<AnyLayer>{Flatten(), Dense(256, {.activation = "gelu"}), scores(100)})
    model.add(layer);
  return classifier(model, small_photo, AdamW({.learning_rate = CosineDecay(0.001, 5000), .global_clipnorm = 1}), 64,
                    {.count = 100});
}

Workload turned_photos() {
  const Shape photo{128, 128, 3};
  Sequential model = starting_from(photo, {RandomFlip("horizontal"), RandomRotation(0.1)});
  for (const int filters : {16, 32, 64}) {
    model.add(Conv2D(filters, 3, {.padding = "same", .activation = "relu"}));
    model.add(MaxPooling2D(2));
  }
  for (const AnyLayer& layer : std::vector<AnyLayer>{Flatten(), Dense(128, {.activation = "relu"}), scores(5)})
    model.add(layer);
  return classifier(model, photo, Adam(), 32, {.count = 5});
}

Workload autoencoder() {
  constexpr std::int64_t batch_size = 128;
  Sequential model{Input(digit),    Conv2D(32, 3, {.padding = "same", .activation = "relu"}),
                   MaxPooling2D(2), Conv2D(32, 3, {.padding = "same", .activation = "relu"}),
                   MaxPooling2D(2), Conv2DTranspose(32, 3, {.strides = 2, .padding = "same", .activation = "relu"}),
                   UpSampling2D(2), Conv2D(1, 3, {.padding = "same", .activation = "sigmoid"})};
  model.compile({.optimizer = Adam(), .loss = "binary_crossentropy"});
  const Tensor images = Random().uniform_tensor(digit.insert(0, steps * batch_size));
  return {model, images, images, batch_size};
}

Workload words() {
  constexpr std::int64_t batch_size = 32;
  constexpr std::int64_t length = 500;
  constexpr std::int64_t vocabulary = 20000;
  Sequential model{Input({length}, {.dtype = DType::int32}),
                   Embedding(vocabulary, 128),
                   Dropout(0.5),
                   Conv1D(128, 7, {.strides = 3, .activation = "relu"}),
                   Conv1D(128, 7, {.strides = 3, .activation = "relu"}),
                   GlobalMaxPooling1D(),
                   Dense(128, {.activation = "relu"}),
                   Dense(1, {.activation = "sigmoid"})};
  model.compile({.optimizer = Adam(), .loss = "binary_crossentropy", .metrics = {"accuracy"}});
  return {model, whole_numbers({steps * batch_size, length}, vocabulary, DType::int32),
          cast(whole_numbers({steps * batch_size, 1}, 2, DType::int32), DType::float32), batch_size};
}

Workload regression() {
  constexpr std::int64_t batch_size = 256;
  constexpr std::int64_t features = 40;
  Sequential model{Input({features}), Dense(128, {.activation = "silu"}), LayerNormalization(),
                   Dense(128, {.activation = "silu"}), Dense(1)};
  model.compile({.optimizer = Adam(), .loss = "mse", .metrics = {"mae"}});
  return {model, Random().normal_tensor({steps * batch_size, features}),
          Random().normal_tensor({steps * batch_size, 1}), batch_size};
}

}  // namespace

std::map<std::string, Workload (*)()> nets() {
  return {{"autoencoder", autoencoder},
          {"depthwise", depthwise},
          {"hundred_classes", hundred_classes},
          {"normalized_after_relu", normalized_after_relu},
          {"one_hot_convnet", one_hot_convnet},
          {"overlapping_pools", overlapping_pools},
          {"perceptron", perceptron},
          {"regression", regression},
          {"residual", residual},
          {"strided_leaky", strided_leaky},
          {"tanh_and_means", tanh_and_means},
          {"turned_photos", turned_photos},
          {"words", words}};
}

}  // namespace survey
