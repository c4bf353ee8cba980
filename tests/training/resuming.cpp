// Runs that must be the same run, bit for bit.
#include "training/models.hpp"

namespace oribi::testing {
namespace {

struct FinishedRun {
  std::vector<Tensor> weights;
  History history;
};

FitOptions three_epochs() { return {.batch_size = 8, .epochs = 3, .verbose = 0, .validation_data = small_images(5)}; }

FinishedRun straight_run(const Dataset& data) {
  Sequential model = small_convnet();
  History history = model.fit(data, three_epochs());
  return {model.get_weights(), std::move(history)};
}

History joined(History first, const History& second) {
  first.epochs.insert(first.epochs.end(), second.epochs.begin(), second.epochs.end());
  return first;
}

TEST_CASE("one seed gives the same bits on any number of threads, and another seed does not") {
  const ScopedSettings repeatable({.deterministic = true, .threads = 1});
  const auto twenty_steps = [](std::uint64_t seed) {
    set_random_seed(seed);
    Sequential model{Rescaling(0.01),
                     Conv2D(16, 3, {.padding = "same", .activation = "relu"}),
                     BatchNormalization(),
                     Conv2D(24, 3, {.activation = "relu"}),
                     MaxPooling2D(2),
                     Dropout(0.25),
                     Flatten(),
                     Dense(96, {.activation = "relu"}),
                     Dense(3, {.activation = "softmax"})};
    model.compile({.optimizer = "adam", .loss = "sparse_categorical_crossentropy"});
    model.fit(small_images(250), {.batch_size = 64, .epochs = 5, .verbose = 0});
    return model.get_weights();
  };
  const std::vector<Tensor> first = twenty_steps(1);
  configure({.threads = 2});
  CHECK(same_bits(twenty_steps(1), first));
  CHECK(!same_bits(twenty_steps(2), first));
}

TEST_CASE("several calls of fit are one longer run") {
  const ScopedSettings repeatable({.deterministic = true});
  const Dataset data = small_images(37);
  const FinishedRun straight = straight_run(data);
  Sequential model = small_convnet();
  FitOptions options = three_epochs();
  options.epochs = 1;
  History history;
  for (int call = 0; call < 3; ++call) history = joined(history, model.fit(data, options));
  CHECK(same_bits(model.weights(), straight.weights));
  CHECK(same_logs(history, straight.history));
}

void check_resuming(const Dataset& data) {
  const ScopedSettings repeatable({.deterministic = true});
  const TemporaryFolder folder;
  const FinishedRun straight = straight_run(data);
  // The last step of an epoch is the short one.
  for (const std::int64_t step : {1, 4, 5}) {
    INFO("interrupted after step ", step);
    Sequential model = small_convnet();
    FitOptions options = three_epochs();
    options.callbacks = {interrupt_after(1, step)};
    const History before = model.fit(data, options);
    CHECK(before.interrupted);
    model.save(folder / "stopped.safetensors");

    set_random_seed(99);
    options.callbacks.clear();
    options.resume = true;
    for (Model resumed : {load_model(folder / "stopped.safetensors"), Model(model)}) {
      const History after = resumed.fit(data, options);
      CHECK(!after.interrupted);
      CHECK(same_bits(resumed.weights(), straight.weights));
      CHECK(same_logs(joined(before, after), straight.history));
    }
  }
}

TEST_CASE("an interrupted, saved and resumed run is the straight run") { check_resuming(small_images(37)); }

TEST_CASE("so is one with augmentation" * doctest::test_suite("threads")) {
  check_resuming(small_images(37).augment({augment::flip(), augment::shift(2), augment::center()}).prefetch(2));
}

/// Saves from where a device that is not waited for may be some steps ahead.
class SaveOnProgress : public Callback {
 public:
  explicit SaveOnProgress(std::string path) : path_(std::move(path)) {}
  void on_progress(Model& model, const Progress& progress) override {
    if (progress.epoch == 0 && progress.step <= 2) model.save(path_);
  }

 private:
  std::string path_;
};

TEST_CASE("a file saved in the middle of fit resumes to the same end") {
  const ScopedSettings repeatable({.deterministic = true});
  const TemporaryFolder folder;
  const Dataset data = small_images(37);
  const AfterEachStep save_at_end([&](Model& model, const Progress& progress) {
    if (progress.epoch == 0 && progress.step == progress.steps) model.save(folder / "checkpoint.safetensors");
  });
  for (const AnyCallback& saver : {AnyCallback(SaveOnProgress(folder / "checkpoint.safetensors")), {save_at_end}}) {
    Sequential model = small_convnet();
    FitOptions options = three_epochs();
    options.callbacks = {saver};
    const History history = model.fit(data, options);
    Model resumed = load_model(folder / "checkpoint.safetensors");
    options.callbacks.clear();
    options.resume = true;
    CHECK(same_logs(resumed.fit(data, options), history));
    CHECK(same_bits(resumed.weights(), model.weights()));
  }
}

TEST_CASE("a refused fit leaves the place to resume from") {
  const ScopedSettings repeatable({.deterministic = true});
  const Dataset data = small_images(37);
  Sequential model = small_convnet();
  FitOptions options = three_epochs();
  options.callbacks = {interrupt_after(1, 2)};
  model.fit(data, options);
  options.callbacks.clear();
  const Tensor labels = data.tensors().y.clone();
  labels[20].assign(full({}, 3));
  check_error([&] { model.fit(data.tensors().x, labels, options); }, {"label 3"});
  options.resume = true;
  model.fit(data, options);
  CHECK(same_bits(model.weights(), straight_run(data).weights));
}

TEST_CASE("resuming with another amount of data starts the epoch again, and says so") {
  Sequential model = small_convnet();
  model.fit(small_images(9), {.batch_size = 2, .verbose = 0, .callbacks = {interrupt_after(0, 2)}});
  const Notices notices;
  CHECK(model.fit(small_images(7), {.verbose = 0, .resume = true}).epochs.at(0).samples == 7);
  CHECK(notices.text().find("epoch 1 starts again") != std::string::npos);
  CHECK(model.fit(small_images(7), {.verbose = 0, .resume = true}).epochs.empty());
}

class EpochCounter : public Callback {
 public:
  void on_epoch_end(Model& /*model*/, const EpochReport& /*report*/) override { ++count; }
  Config state() const override { return {{"type", "EpochCounter"}, {"count", count}}; }
  void restore(const Config& state) override { count = state["count"].as_integer(); }

  std::int64_t count = 0;
};

TEST_CASE("a callback's state resumes with the model") {
  const TemporaryFolder folder;
  const Tensor x = ones({2, 1});
  Sequential model = line_model(1);
  model.fit(x, x, {.epochs = 2, .verbose = 0, .callbacks = {EpochCounter()}});
  model.save(folder / "model.safetensors");
  EpochCounter counter;
  load_model(folder / "model.safetensors")
      .fit(x, x, {.epochs = 5, .verbose = 0, .callbacks = {counter}, .resume = true});
  CHECK(counter.count == 5);
}

}  // namespace
}  // namespace oribi::testing
