// EarlyStopping, ReduceLROnPlateau, LearningRateScheduler, TerminateOnNaN and LambdaCallback.
#include <algorithm>
#include <cmath>

#include "callbacks/line_model.hpp"
#include "oribi/detail/files.hpp"

using namespace oribi;
using namespace oribi::testing;

namespace {

std::vector<double> numbers_of(const Config& array) {
  std::vector<double> numbers;
  for (const Config& item : array.items()) numbers.push_back(item.as_number());
  return numbers;
}

AnyCallback callback_of(const Config& recorded) {
  const Config& options = recorded["options"];
  if (recorded["callback"].as_string() == "ReduceLROnPlateau") {
    return ReduceLROnPlateau({.factor = options["factor"].as_number(),
                              .patience = options["patience"].as_integer(),
                              .mode = options["mode"].as_string(),
                              .min_delta = options["min_delta"].as_number(),
                              .cooldown = options["cooldown"].as_integer(),
                              .min_lr = options["min_lr"].as_number()});
  }
  return EarlyStopping(
      {.min_delta = options["min_delta"].as_number(),
       .patience = options["patience"].as_integer(),
       .mode = options["mode"].as_string(),
       .baseline = options.has("baseline") ? std::optional(options["baseline"].as_number()) : std::nullopt,
       .restore_best_weights = options["restore_best_weights"].as_bool(),
       .start_from_epoch = options["start_from_epoch"].as_integer()});
}

Config keras_cases() { return Config::parse(detail::read_file(fixture("callbacks/keras.json"))); }

LambdaCallback interrupt_after_epoch(std::int64_t last) {
  return LambdaCallback({.on_epoch_end = [last](Model& model, const EpochReport& report) {
    if (report.epoch == last) model.interrupt();
  }});
}

}  // namespace

TEST_CASE("EarlyStopping and ReduceLROnPlateau do what Keras's do") {
  const Config cases = keras_cases();
  REQUIRE(cases.items().size() == 48);
  for (const Config& recorded : cases.items()) {
    INFO(recorded.to_json());
    Model model = scripted_model();
    const History history = play(model, numbers_of(recorded["values"]), {callback_of(recorded)});
    CHECK(history["learning_rate"] == numbers_of(recorded["rates"]));
    CHECK(slope(model) == recorded["weight"].as_number());
  }
}

TEST_CASE("and still do when the run is saved half way and resumed with fresh callbacks") {
  const TemporaryFolder folder;
  const Config cases = keras_cases();
  for (const Config& recorded : cases.items()) {
    INFO(recorded.to_json());
    const std::vector<double> values = numbers_of(recorded["values"]);
    const std::int64_t half = (std::ssize(recorded["rates"].items()) - 1) / 2;
    Model first = scripted_model();
    std::vector<double> rates =
        play(first, values, {callback_of(recorded), interrupt_after_epoch(half)})["learning_rate"];
    CHECK(slope(first) == values[half]);
    first.save(folder / "half.safetensors");

    Model second = load_model(folder / "half.safetensors");
    for (const double rate : play(second, values, {callback_of(recorded)}, true)["learning_rate"])
      rates.push_back(rate);
    CHECK(rates == numbers_of(recorded["rates"]));
    CHECK(slope(second) == recorded["weight"].as_number());
  }
}

TEST_CASE("the best weights are restored even without an early stop") {
  Model model = line_model(0, {.optimizer = SGD({.learning_rate = 0.25}), .loss = "mse"});
  EarlyStopping stopping({.patience = 5, .restore_best_weights = true});
  const History history =
      model.fit(column({1}), column({1}),
                {.epochs = 3, .verbose = 0, .callbacks = {stopping}, .validation_data = {column({1}), column({0.5})}});
  CHECK(history["val_loss"] == std::vector<double>{0, 0.0625, 0.140625});
  CHECK(slope(model) == 0.5);
  CHECK(stopping.best_epoch() == 0);
  CHECK_FALSE(stopping.stopped_epoch());
}

TEST_CASE("a run that stopped early stays stopped when resumed, unless it is given more patience") {
  const TemporaryFolder folder;
  const std::vector<double> values{1, 2, 3, 4, 5};
  Model model = scripted_model();
  const Notices notices;
  play(model, values, {ModelCheckpoint(folder / "m.safetensors"), EarlyStopping({.patience = 2, .verbose = true})});
  CHECK(notices.text() == "stopped early after epoch 3\n");
  for (const auto& [patience, more_epochs] : {std::pair(2, 0U), std::pair(3, 1U)}) {
    Model resumed = load_model(folder / "m.safetensors");
    CHECK(play(resumed, values, {EarlyStopping({.patience = patience})}, true).epochs.size() == more_epochs);
  }
}

TEST_CASE("the mode auto maximizes accuracy, and asks about the user's own metric") {
  const Metric own("gap", [](const Tensor& y_true, const Tensor& y_pred) { return y_true - y_pred; },
                   {.traceable = true});
  Model model = line_model(0, {.optimizer = "sgd", .loss = "mae", .metrics = {"binary_accuracy", own}});
  // The target is 0, so the accuracy is 0, 1, 0, 0.
  const std::vector<double> values{1, 0.25, 1, 1};
  CHECK(play(model, values, {EarlyStopping({.monitor = "val_binary_accuracy"})}).epochs.size() == 3);
  check_error([&] { play(model, values, {EarlyStopping({.monitor = "val_gap"})}); }, {"val_gap", "mode"});
  CHECK(play(model, values, {EarlyStopping({.monitor = "val_gap", .mode = "min"})}).epochs.size() == 2);
}

TEST_CASE("bad callback options are refused by name") {
  Model model = scripted_model();
  check_error([&] { play(model, {1}, {EarlyStopping({.monitor = "val_los"})}); }, {"'val_los'", "loss, val_loss"});
  CHECK(model.optimizer().iterations() == 0);
  check_error([&] { model.fit(column({0}), column({0}), {.verbose = 0, .callbacks = {ReduceLROnPlateau()}}); },
              {"ReduceLROnPlateau", "validation data", "val_loss"});
  check_error([] { const EarlyStopping bad({.mode = "lowest"}); }, {"'lowest'", "auto, min, max"});
  check_error([] { const EarlyStopping bad({.patience = -1}); }, {"patience", "-1"});
  check_error([] { const ReduceLROnPlateau bad({.factor = 1}); }, {"factor", "1"});
  check_error([&] { play(model, {1}, {LearningRateScheduler([](std::int64_t, double) { return std::nan(""); })}); },
              {"LearningRateScheduler", "nan"});
}

TEST_CASE("LearningRateScheduler changes the rate once an epoch, also when resumed in mid-epoch") {
  const TemporaryFolder folder;
  const auto train = [](Model& model, bool resume, std::int64_t stop_in_epoch) {
    const LambdaCallback stopper({.on_batch_end = [=](Model& self, const Progress& progress) {
      if (progress.epoch == stop_in_epoch) self.interrupt();
    }});
    const LearningRateScheduler halving([](std::int64_t epoch, double rate) { return epoch == 0 ? rate : rate / 2; });
    return model.fit(column({1, 1}), column({0, 0}),
                     {.batch_size = 1, .epochs = 3, .verbose = 0, .callbacks = {halving, stopper}, .resume = resume});
  };
  // The gradient of |w| is 1, so each step takes the rate off w.
  Model model = line_model(10, {.optimizer = SGD({.learning_rate = 1.0}), .loss = "mae"});
  REQUIRE(train(model, false, 1).interrupted);
  CHECK(slope(model) == 10 - 1 - 1 - 0.5);
  model.save(folder / "m.safetensors");
  Model resumed = load_model(folder / "m.safetensors");
  CHECK(train(resumed, true, -1)["learning_rate"] == std::vector{0.5, 0.25});
  CHECK(slope(resumed) == 10 - 2 * (1 + 0.5 + 0.25));
}

TEST_CASE("TerminateOnNaN stops a run whose loss overflows, and leaves a sound one alone") {
  const auto train = [](double x, const TerminateOnNaN& guard) {
    Model model = line_model(1, {.optimizer = "sgd", .loss = "mse"});
    return model.fit(column({1, x, 1}), column({0, 0, 0}),
                     {.batch_size = 1, .epochs = 4, .verbose = 0, .callbacks = {guard}, .shuffle = false});
  };
  const Notices notices;
  CHECK(train(1, TerminateOnNaN()).epochs.size() == 4);
  CHECK(notices.text().empty());
  CHECK(train(1e30, TerminateOnNaN()).epochs.size() == 1);
  CHECK(std::ranges::count(notices.text(), '\n') == 1);
  check_error([&] { train(std::nan(""), TerminateOnNaN({.raise_error = true})); }, {"loss is nan", "epoch 1"});
}

TEST_CASE("LambdaCallback passes on each event, and makes steps wait only if it watches them") {
  std::string events;
  LambdaCallback all({.on_epoch_begin = [&](Model&, std::int64_t epoch) { events += "<" + std::to_string(epoch); },
                      .on_epoch_end = [&](Model&, const EpochReport&) { events += '>'; },
                      .on_train_begin = [&](Model&, const Progress&) { events += '['; },
                      .on_train_end = [&](Model&, const History&) { events += ']'; },
                      .on_batch_end = [&](Model&, const Progress&) { events += 'b'; },
                      .on_progress = [&](Model&, const Progress&) { events += 'p'; }});
  LambdaCallback none({});
  TerminateOnNaN guard;
  scripted_model().fit(column({0, 0}), column({0, 0}),
                       {.batch_size = 1, .epochs = 2, .verbose = 0, .callbacks = {all, none, guard}});
  CHECK(events == "[<0bpbp><1bpbp>]");
  CHECK(all.watches_batches());
  CHECK_FALSE(none.watches_batches());
  CHECK_FALSE(guard.watches_batches());
}
