// CIFAR-10 to 94%, against the clock. The recipe is Keller Jordan's airbench94_muon, which descends from Fern's
// hlb-CIFAR10. Unless --published is given, it has the SiLU, colour jitter and rates of Hiverge's cifar10-speedrun.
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
  std::int64_t batch_size, epochs, epoch_steps;
  std::int64_t bias_epochs;  ///< In which the whitening's bias trains.
  std::int64_t whitening_pictures;
  double brightness, contrast, label_smoothing, statistics_momentum;
  double bias_rate, head_rate, momentum, weight_decay;  ///< SGD's.
  double muon_rate, muon_momentum;
};

Recipe airbench() {
  return {.activation = "gelu",
          .batch_size = 2000,
          .epochs = 8,
          .epoch_steps = 25,
          .bias_epochs = 3,
          .whitening_pictures = 5000,
          .brightness = 0,
          .contrast = 0,
          .label_smoothing = 0.2,
          .statistics_momentum = 0.6,
          .bias_rate = 0.053,
          .head_rate = 0.67,
          .momentum = 0.85,
          .weight_decay = 2e-6,
          .muon_rate = 0.24,
          .muon_momentum = 0.6};
}

/// Hiverge's numbers, with a tenth more steps.
Recipe tuned() {
  return {.activation = "silu",
          .batch_size = 1536,
          .epochs = 9,
          .epoch_steps = 30,
          .bias_epochs = 1,
          .whitening_pictures = 960,
          .brightness = 0.035,
          .contrast = 0.13,
          .label_smoothing = 0.09,
          .statistics_momentum = 0.5566,
          .bias_rate = 0.0573,
          .head_rate = 0.5415,
          .momentum = 0.825,
          .weight_decay = 1.0418e-6,
          .muon_rate = 0.205,
          .muon_momentum = 0.655};
}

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
  if (recipe.brightness > 0) model.add(RandomBrightness(recipe.brightness));
  if (recipe.contrast > 0) model.add(RandomContrast(recipe.contrast));
  model.add(standardize);
  model.add(whiten);
  for (const int filters : {64, 256, 256}) {
    for (const bool pools : {true, false}) {
      model.add(convolution(filters));
      if (pools) model.add(MaxPooling2D(2));
      model.add(BatchNormalization({.momentum = recipe.statistics_momentum, .epsilon = 1e-12, .scale = false}));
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
                .momentum = recipe.momentum,
                .nesterov = true,
                .weight_decay = recipe.weight_decay / (1 - recipe.momentum) / rate});
  };
  const Muon muon({.learning_rate = falling(recipe.muon_rate, recipe.epochs),
                   .weight_decay = 0,
                   .momentum = recipe.muon_momentum,
                   .ns_steps = 3,
                   .rms_rate = std::nullopt,
                   .flatten_kernels = true});
  return MultiOptimizer(muon, {{"whiten/kernel", SGD({.learning_rate = 0.0})},
                               {"whiten/bias", sgd(recipe.bias_rate, recipe.bias_epochs)},
                               {"beta", sgd(recipe.bias_rate, recipe.epochs)},
                               {"head/kernel", sgd(recipe.head_rate, recipe.epochs)}});
}

example::Outcome train(const example::Attempt& attempt) {
  Recipe recipe = attempt.as_published ? airbench() : tuned();
  recipe.epochs = attempt.epochs.value_or(recipe.epochs);
  const Sample learnt = attempt.cifar10.train.tensors();
  const Sample test = attempt.cifar10.test.tensors();
  const Tensor images = learnt.x.to(default_device());
  const Tensor test_images = test.x.to(default_device());
  const std::int64_t count = images.shape()[0];
  const std::int64_t batch_size = std::min(recipe.batch_size, count);
  const std::int64_t epoch_steps = std::min(recipe.epoch_steps, count / batch_size);

  Normalization standardize({.mean = {{125.3, 123.0, 113.9}}, .variance = {{3967, 3855, 4450}}});
  Conv2D whiten(24, 2, {.activation = "gelu", .name = "whiten"});
  Sequential model = net(recipe, standardize, whiten);
  const auto set_whitening = [&] {
    const Tensor kernel = whiten.weights()[0];
    kernel.assign(initializers::Whitening(standardize(images.rows(0, std::min(count, recipe.whitening_pictures))))(
        kernel.shape()));
  };
  set_whitening();  // This one only compiles.
  double seconds = seconds_for(set_whitening);

  // Every other epoch mirrors all pictures, which shows the net more of them than chance would.
  const Tensor mirrors = zeros({}, DType::float32, default_device());
  const LambdaCallback alternate({.on_epoch_begin = [&](Model& /*model*/, std::int64_t epoch) {
    mirrors.assign(full({}, static_cast<double>(epoch % 2)));
  }});
  model.compile({.optimizer = optimizer_for(recipe, batch_size, epoch_steps),
                 .loss = CategoricalCrossentropy({.from_logits = true, .label_smoothing = recipe.label_smoothing}),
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
                                             .steps_per_epoch = epoch_steps,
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
