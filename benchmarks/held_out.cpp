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

void lenet5(example::Session& session) {
  const Sequential model{
      Input({28, 28, 1}),
      Rescaling(1 / 255.0),
      Conv2D(6, 5, {.padding = "same", .activation = "relu"}),
      MaxPooling2D(2),
      Conv2D(16, 5, {.activation = "relu"}),
      MaxPooling2D(2),
      Flatten(),
      Dense(120, {.activation = "relu"}),
      Dense(84, {.activation = "relu"}),
  };
  fit_classifier(session, session.mnist(), model, Adam(), 64);
}

void mnist_odd(example::Session& session) {
  const Sequential model{
      Input({28, 28, 1}),
      Rescaling(1 / 255.0),
      Conv2D(21, 5, {.activation = "relu"}),
      MaxPooling2D(2),
      Conv2D(50, 3, {.padding = "same", .activation = "relu"}),
      MaxPooling2D(2),
      Dropout(0.25),
      Flatten(),
      Dense(301, {.activation = "relu"}),
  };
  fit_classifier(session, session.mnist(), model, SGD({.momentum = 0.9, .nesterov = true}), 51);
}

void cifar10_odd(example::Session& session) {
  const Sequential model{
      Input({32, 32, 3}),
      Rescaling(1 / 255.0),
      Conv2D(24, 3, {.padding = "same", .use_bias = false}),
      BatchNormalization(),
      Activation("relu"),
      Conv2D(44, 3, {.activation = "relu"}),
      MaxPooling2D(2),
      Conv2D(72, 1, {.activation = "relu"}),
      Conv2D(56, 3, {.padding = "same", .activation = "relu"}),
      MaxPooling2D(2),
      Flatten(),
      Dense(100, {.activation = "relu"}),
      Dropout(0.5),
  };
  fit_classifier(session, session.cifar10(), model, Adam(), 77);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, example::Training> nets{
      {"lenet5", lenet5}, {"mnist_odd", mnist_odd}, {"cifar10_odd", cifar10_odd}};
  const auto net = argc > 1 ? nets.find(argv[1]) : nets.end();
  if (net != nets.end()) return example::run(argc - 1, argv + 1, net->second);
  std::cerr << "usage: held_out lenet5|mnist_odd|cifar10_odd [flags]\n";
  return 2;
}
