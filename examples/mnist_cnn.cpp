// A small convnet that reads handwritten digits. Run it with --help for its flags.
#include <oribi/oribi.hpp>

#include "support/example.hpp"

using namespace oribi;

int main(int argc, char** argv) {
  return example::run(argc, argv, [](example::Session& session) {
    auto [train, test] = session.mnist();

    Sequential model{
        Input({28, 28, 1}),
        Rescaling(1 / 255.0),
        Conv2D(32, 3, {.activation = "relu"}),
        Conv2D(32, 3, {.activation = "relu"}),
        MaxPooling2D(2),
        Dropout(0.25),
        Flatten(),
        Dense(128, {.activation = "relu"}),
        Dropout(0.5),
        Dense(10, {.activation = "softmax"}),
    };
    model.compile({.optimizer = Adadelta({.learning_rate = 1.0, .epsilon = 1e-8}),
                   .loss = SparseCategoricalCrossentropy(),
                   .metrics = {"accuracy"}});
    model.fit(train, session.apply_flags(model, {.batch_size = 128, .epochs = 12, .validation_data = test}));
  });
}
