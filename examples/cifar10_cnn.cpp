// A convnet for CIFAR-10, whose pictures are shifted and mirrored on CPU threads while it trains.
#include <oribi/oribi.hpp>

#include "support/example.hpp"

using namespace oribi;

int main(int argc, char** argv) {
  return example::run(argc, argv, [](example::Session& session) {
    auto [train, test] = session.cifar10();
    if (session.augments()) train = train.augment({augment::shift(3), augment::flip("horizontal")});

    Sequential model{
        Input({32, 32, 3}),
        Rescaling(1 / 255.0),
        Conv2D(32, 3, {.padding = "same", .activation = "relu"}),
        Conv2D(32, 3, {.activation = "relu"}),
        MaxPooling2D(2),
        Dropout(0.25),
        Conv2D(64, 3, {.padding = "same", .activation = "relu"}),
        Conv2D(64, 3, {.activation = "relu"}),
        MaxPooling2D(2),
        Dropout(0.25),
        Flatten(),
        Dense(512, {.activation = "relu"}),
        Dropout(0.5),
        Dense(10, {.activation = "softmax"}),
    };
    model.compile({.optimizer = SGD({.learning_rate = 0.01, .momentum = 0.9, .nesterov = true}),
                   .loss = SparseCategoricalCrossentropy(),
                   .metrics = {"accuracy"}});
    model.fit(train, session.apply_flags(model, {.batch_size = 32, .epochs = 12, .validation_data = test}));
  });
}
