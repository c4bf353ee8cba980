// The smoke test for a new set-up: a tiny net for CIFAR-10, in Keras's shorthands.
#include <oribi/oribi.hpp>

#include "support/example.hpp"

using namespace oribi;

int main(int argc, char** argv) {
  return example::run(argc, argv, [](example::Session& session) {
    auto [train, test] = session.cifar10();
    const Sample all = train.tensors();

    Sequential model;
    model.add(Rescaling(1 / 255.0, {.input_shape = {32, 32, 3}}));
    model.add(Conv2D(32, 3, {.activation = "relu"}));
    model.add(MaxPooling2D(2));
    model.add(Flatten());
    model.add(Dense(64, {.activation = "relu"}));
    model.add(Dense(10, {.activation = "softmax"}));
    model.compile({.optimizer = "adam", .loss = "sparse_categorical_crossentropy", .metrics = {"accuracy"}});
    model.fit(all.x, all.y, session.apply_flags(model, {.batch_size = 10, .epochs = 4, .validation_data = test}));
  });
}
