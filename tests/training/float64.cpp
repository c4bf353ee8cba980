#include "training/models.hpp"

namespace oribi::testing {
namespace {

/// With every kind of convolution, and enough of each to fill several tiles on a GPU.
Sequential assorted_convnet() {
  set_random_seed(5);
  Sequential model{Input({9, 8, 2}),
                   Rescaling(1 / 255.0),
                   Conv2D(36, 3, {.strides = {2, 1}, .padding = "same", .activation = "relu"}),
                   Conv2D(6, 2, {.dilation_rate = 2, .groups = 3, .activation = "tanh"}),
                   DepthwiseConv2D(2, {.padding = "same"}),
                   Conv2DTranspose(34, 3, {.strides = 2}),
                   LayerNormalization(),
                   GlobalAveragePooling2D(),
                   Dense(3, {.activation = "softmax"})};
  model.compile(
      {.optimizer = SGD({.learning_rate = 0.05, .momentum = 0.9}), .loss = "sparse_categorical_crossentropy"});
  return model;
}

TEST_CASE("a model trains in float64, close to float32 and on every device as on the CPU") {
  const Dataset data = small_images(12);
  for (const auto& build : {std::function<Sequential()>([] { return small_convnet(); }), {assorted_convnet}}) {
    const auto trained = [&](const SettingChanges& changes) {
      const ScopedSettings scoped(changes);
      Sequential model = build();
      model.fit(data, {.batch_size = 5, .verbose = 0});
      CHECK(model.device() == default_device());
      CHECK(model.predict(data).dtype() == settings().floatx);
      return concatenate({reshape(model.predict(data), {-1}), flattened(model.get_weights())}, 0);
    };
    const Tensor expected = trained({.device = "cpu", .floatx = DType::float64});
    check_close(trained({}), expected);
    // The precision concerns float32 alone.
    const Tensor actual = trained({.precision = "bf16", .floatx = DType::float64});
    check_close(actual, expected, 1e-11);
    CHECK(same_bits(trained({.floatx = DType::float64}), actual));
  }
}

}  // namespace
}  // namespace oribi::testing
