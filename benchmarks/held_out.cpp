// held_out NET [flags]: trains one of the nets that no kernel was tuned on. It takes the examples' flags.
#include <iostream>
#include <map>
#include <oribi/oribi.hpp>

#include "support/example.hpp"

namespace {

using namespace oribi;

void fit_classifier(example::Session& session, const datasets::Splits& data, Sequential model,
                    const Optimizer& optimizer, std::int64_t batch_size) {
  model.add(Dense(10, {.activation = "softmax"}));
  model.compile({.optimizer = optimizer, .loss = SparseCategoricalCrossentropy(), .metrics = {"accuracy"}});
  model.fit(data.train,
            session.apply_flags(model, {.batch_size = batch_size, .epochs = 4, .validation_data = data.test}));
}

void mnist_skip(example::Session& session) {
  const Symbolic x = Input({14, 14, 24});
  const Symbolic change =
      Conv2D(24, 3, {.padding = "same"})(Conv2D(24, 3, {.padding = "same", .activation = "relu"})(x));
  const Sequential model{
      Input({28, 28, 1}),
      Rescaling(1 / 255.0),
      Conv2D(24, 3, {.padding = "same", .activation = "relu"}),
      MaxPooling2D(2),
      Model(x, ReLU()(x + change)),
      Conv2D(48, 3, {.activation = "relu"}),
      MaxPooling2D(2),
      Flatten(),
      Dense(96, {.activation = "relu"}),
      Dropout(0.3),
  };
  fit_classifier(session, session.mnist(), model, Adam(), 100);
}

void cifar10_normalized(example::Session& session) {
  Sequential model{Input({32, 32, 3}), Rescaling(1 / 255.0)};
  for (const int filters : {16, 40, 56}) {
    model.add(Conv2D(filters, 3, {.padding = "same", .use_bias = false}));
    model.add(BatchNormalization());
    model.add(ReLU());
    model.add(MaxPooling2D(2));
  }
  model.add(Flatten());
  fit_classifier(session, session.cifar10(), model, SGD({.momentum = 0.9, .nesterov = true}), 64);
}

void cifar10_lenet(example::Session& session) {
  const Sequential model{
      Input({32, 32, 3}),
      Rescaling(1 / 255.0),
      Conv2D(10, 5, {.activation = "relu"}),
      MaxPooling2D(2),
      Conv2D(27, 4, {.activation = "relu"}),
      MaxPooling2D(2),
      Flatten(),
      Dense(150, {.activation = "relu"}),
      Dense(70, {.activation = "relu"}),
  };
  fit_classifier(session, session.cifar10(), model, Adam(), 45);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, example::Training> nets{
      {"mnist_skip", mnist_skip}, {"cifar10_normalized", cifar10_normalized}, {"cifar10_lenet", cifar10_lenet}};
  const auto net = argc > 1 ? nets.find(argv[1]) : nets.end();
  if (net != nets.end()) return example::run(argc - 1, argv + 1, net->second);
  std::cerr << "usage: held_out mnist_skip|cifar10_normalized|cifar10_lenet [flags]\n";
  return 2;
}
