// CIFAR-10 to 94%, against the clock. The recipe is Keller Jordan's airbench94_muon, which descends from Fern's
// hlb-CIFAR10. Unless --published is given, it has SiLU and colour jitter, as Hiverge's cifar10-speedrun does.
//
// Like theirs, the clock runs for the whitening, the augmentation, the training and the last evaluation. It stops for
// loading the data, drawing the first weights and compiling.
#include <chrono>
#include <cmath>
#include <oribi/oribi.hpp>

#include "support/series.hpp"

using namespace oribi;

namespace {

struct Recipe {
  std::string activation;
  bool jitters;
  std::int64_t epochs;
  std::int64_t bias_epochs;  ///< In which the whitening's bias trains.
};

double seconds_for(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  default_device().synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Conv2D convolution(std::int64_t filters) {
  const double norm = std::sqrt(static_cast<double>(filters));
  return Conv2D(
      filters, 3,
      {.padding = "same",
       .use_bias = false,
       .kernel_initializer = initializers::Dirac(initializers::VarianceScaling({1.0 / 3, "fan_in", "uniform"})),
       .kernel_constraint = constraints::MinMaxNorm(norm, norm, 1, {0, 1, 2, 3})});
}

Sequential net(const Recipe& recipe, const Normalization& standardize, const Conv2D& whiten) {
  Sequential model{Input({32, 32, 3}), RandomTranslation(2.5 / 32, 2.5 / 32, {.interpolation = "nearest"})};
  if (recipe.jitters) model.add(RandomBrightness(0.035));
  model.add(standardize);
  model.add(whiten);
  for (const int filters : {64, 256, 256}) {
    for (const bool pools : {true, false}) {
      model.add(convolution(filters));
      if (pools) model.add(MaxPooling2D(2));
      model.add(BatchNormalization({.momentum = 0.6, .epsilon = 1e-12, .scale = false}));
      model.add(Activation(recipe.activation));
    }
  }
  model.add(MaxPooling2D(3));
  model.add(Flatten());
  model.add(Rescaling(1 / 256.0));
  model.add(
      Dense(10, {.use_bias = false, .kernel_initializer = initializers::RandomNormal({.stddev = 1}), .name = "head"}));
  return model;
}

/// The recipe's rates are for a loss that is summed over the batch, and its weight decay goes through the momentum.
Optimizer optimizer_for(const Recipe& recipe, std::int64_t batch_size, std::int64_t epoch_steps) {
  const auto falling = [=](double rate, std::int64_t epochs) {
    return PolynomialDecay(rate, epochs * epoch_steps, {.end_learning_rate = 0});
  };
  const auto sgd = [=](double rate, std::int64_t epochs) {
    return SGD({.learning_rate = falling(rate * static_cast<double>(batch_size), epochs),
                .momentum = 0.85,
                .nesterov = true,
                .weight_decay = 2e-6 / (1 - 0.85) / rate});
  };
  const Muon muon({.learning_rate = falling(0.24, recipe.epochs),
                   .weight_decay = 0,
                   .momentum = 0.6,
                   .ns_steps = 3,
                   .rms_rate = std::nullopt,
                   .flatten_kernels = true});
  return MultiOptimizer(muon, {{"whiten/kernel", SGD({.learning_rate = 0.0})},
                               {"whiten/bias", sgd(0.053, recipe.bias_epochs)},
                               {"beta", sgd(0.053, recipe.epochs)},
                               {"head/kernel", sgd(0.67, recipe.epochs)}});
}

example::Outcome train(const example::Attempt& attempt) {
  Recipe recipe = attempt.as_published ? Recipe{"gelu", false, 8, 3} : Recipe{"silu", true, 8, 1};
  recipe.epochs = attempt.epochs.value_or(recipe.epochs);
  const Sample learnt = attempt.cifar10.train.tensors();
  const Sample test = attempt.cifar10.test.tensors();
  const Tensor images = learnt.x.to(default_device());
  const Tensor test_images = test.x.to(default_device());
  const std::int64_t count = images.shape()[0];
  const std::int64_t batch_size = std::min<std::int64_t>(2000, count);

  Normalization standardize({.mean = {{125.3, 123.0, 113.9}}, .variance = {{3967, 3855, 4450}}});
  Conv2D whiten(24, 2, {.activation = "gelu", .name = "whiten"});
  Sequential model = net(recipe, standardize, whiten);
  const auto set_whitening = [&] {
    const Tensor kernel = whiten.weights()[0];
    kernel.assign(
        initializers::Whitening(standardize(images.rows(0, std::min<std::int64_t>(count, 5000))))(kernel.shape()));
  };
  set_whitening();  // This one only compiles.
  double seconds = seconds_for(set_whitening);

  // Every other epoch mirrors all pictures, which shows the net more of them than chance would.
  const Tensor mirrors = zeros({}, DType::float32, default_device());
  const LambdaCallback alternate({.on_epoch_begin = [&](Model& /*model*/, std::int64_t epoch) {
    mirrors.assign(full({}, static_cast<double>(epoch % 2)));
  }});
  model.compile({.optimizer = optimizer_for(recipe, batch_size, count / batch_size),
                 .loss = CategoricalCrossentropy({.from_logits = true, .label_smoothing = 0.2}),
                 .train_step = [&](Step& step) {
                   step.x = where(mirrors, flip(step.x, 2), step.x);
                   step.run_usual();
                 }});
  const Dataset data(images, one_hot(learnt.y, 10));
  for (std::int64_t first = 0; const std::int64_t end : {std::min(recipe.bias_epochs, recipe.epochs), recipe.epochs}) {
    const History history = model.fit(data, {.batch_size = batch_size,
                                             .epochs = end,
                                             .verbose = 0,
                                             .callbacks = {alternate},
                                             .initial_epoch = std::exchange(first, end),
                                             .steps_per_epoch = count / batch_size,
                                             .compile_ahead = true});
    for (const EpochReport& epoch : history.epochs) seconds += epoch.seconds;
    whiten.set_trainable(false);
  }

  const Graph classify = trace([&](const std::vector<Tensor>& /*none*/) {
    const NoGrad no_grad;
    std::vector<Tensor> classes;
    for (std::int64_t first = 0; first < test_images.shape()[0]; first += 5000) {
      const Tensor some = test_images.rows(first, std::min(first + 5000, test_images.shape()[0]));
      classes.push_back(argmax(mean_over_views([&](const Tensor& view) { return model(view); }, some)));
    }
    return std::vector{concatenate(classes)};
  });
  Tensor classes;
  seconds += seconds_for([&] { classes = classify({}).front().to(Device()); });
  return {seconds, mean(cast(equal(classes, test.y), DType::float64)).item()};
}

}  // namespace

int main(int argc, char** argv) { return example::run_series(argc, argv, train); }
