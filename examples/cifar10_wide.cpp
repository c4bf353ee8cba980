// A wider net for CIFAR-10, with batch normalization and large batches: enough work to fill a GPU.
#include <oribi/oribi.hpp>

#include "support/example.hpp"

using namespace oribi;

int main(int argc, char** argv) {
  return example::run(argc, argv, [](example::Session& session) {
    auto [train, test] = session.cifar10();

    Sequential model{Input({32, 32, 3}), Rescaling(1 / 255.0)};
    for (const int filters : {64, 128, 256}) {
      for (int repeat = 0; repeat < 2; ++repeat) {
        model.add(Conv2D(filters, 3, {.padding = "same", .use_bias = false}));
        model.add(BatchNormalization());
        model.add(Activation("relu"));
      }
      model.add(MaxPooling2D(2));
    }
    model.add(Flatten());
    model.add(Dense(10, {.activation = "softmax"}));
    model.compile({.optimizer = Adam(), .loss = SparseCategoricalCrossentropy(), .metrics = {"accuracy"}});
    model.fit(train, session.apply_flags(model, {.batch_size = 500, .epochs = 20, .validation_data = test}));
  });
}
