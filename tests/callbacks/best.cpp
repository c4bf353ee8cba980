// What counts as the best, and that no later epoch or fit loses it.
#include <cmath>
#include <filesystem>
#include <limits>

#include "callbacks/line_model.hpp"
#include "oribi/detail/files.hpp"

using namespace oribi;
using namespace oribi::testing;

namespace {

constexpr double endless = std::numeric_limits<double>::infinity();
const std::vector<double> not_finite{std::nan(""), endless, -endless};

/// A `scripted_model` whose metric "score" is scores[i] in epoch i, while w is i + 1 and the loss stays finite.
History play_scores(Model& model, const std::vector<double>& scores, const std::vector<AnyCallback>& callbacks) {
  const auto score = [&](const Tensor& /*y_true*/, const Tensor& y_pred) {
    const auto w = static_cast<std::size_t>(y_pred.item());
    return full({1}, w == 0 ? 0 : scores[w - 1]);
  };
  model.compile({.optimizer = SGD({.learning_rate = 1.0}),
                 .loss = "mae",
                 .metrics = {Metric("score", score)},
                 .run_eagerly = true});
  std::vector<double> slopes(scores.size());
  for (std::size_t i = 0; i < slopes.size(); ++i) slopes[i] = static_cast<double>(i + 1);
  return play(model, slopes, callbacks);
}

/// Ruins the weights after the first epoch's steps, so that its loss does not show it.
LambdaCallback ruin_in_epoch(std::int64_t epoch, double value) {
  return LambdaCallback({.on_epoch_end = [=](Model& model, const EpochReport& report) {
    if (report.epoch == epoch) set_slope(model, value);
  }});
}

}  // namespace

TEST_CASE("the mode auto goes by what a metric computes, whatever its name, output or file") {
  const TemporaryFolder folder;
  const Metric hits = Metric::from_config({{"name", "loss_of_face"}, {"function", "binary_accuracy"}});
  const Metric gap = Metric::from_config({{"name", "gap_acc"}, {"function", "mae"}});
  const Symbolic input = Input({1});
  const Symbolic line = Dense(1, {.use_bias = false, .name = "a"})(input);
  Model made(input, {line, Identity({.name = "b"})(line)});
  made.compile({.loss = "mae", .metrics = {hits, gap}});
  made.save(folder / "model");
  // The target is 0, so the accuracy is 0, 1, 0 and the gap is least in the middle too.
  const std::vector<double> slopes{1, 0.25, 2};
  for (Model model : {made, load_model(folder / "model")}) {
    for (const char* monitor : {"val_a_loss_of_face", "val_b_loss_of_face", "val_b_gap_acc", "val_b_loss"}) {
      INFO(std::string(monitor));
      const History history = model.fit(
          column({0}), {column({0}), column({0})},
          {.epochs = 3,
           .verbose = 0,
           .callbacks = {LambdaCallback({.on_epoch_begin = [&](Model& m, std::int64_t i) { set_slope(m, slopes[i]); }}),
                         EarlyStopping({.monitor = monitor, .patience = 1, .restore_best_weights = true}),
                         ReduceLROnPlateau({.monitor = monitor, .patience = 1}),
                         ModelCheckpoint(folder / "best", {.monitor = monitor, .save_best_only = true})},
           .validation_data = {column({1}), {column({0}), column({0})}}});
      REQUIRE(history.epochs.size() == 3);
      CHECK(history.epochs[2].learning_rate == history.epochs[0].learning_rate);
      CHECK(slope(model) == 0.25);
      CHECK(slope(load_model(folder / "best")) == 0.25);
    }
  }
}

TEST_CASE("a user's metric declares its direction") {
  const SampleFunction output = [](const Tensor& /*y_true*/, const Tensor& y_pred) { return y_pred; };
  for (const bool higher : {false, true}) {
    Model model = line_model(
        0, {.loss = "mae", .metrics = {Metric("accuracy", output, {.traceable = true, .higher_is_better = higher})}});
    play(model, {2, 1, 3, 2},
         {EarlyStopping({.monitor = "val_accuracy", .patience = 9, .restore_best_weights = true})});
    CHECK(slope(model) == (higher ? 3 : 1));
  }
  CHECK(SparseTopKCategoricalAccuracy(3, "top_3").higher_is_better() == true);
  check_error([&] { const Loss bad("gain", output, {.higher_is_better = true}); }, {"'gain'", "minimized"});
  check_error([&] { line_model(0, {.loss = "mae", .metrics = {Metric("val_loss", output)}}); },
              {"two results", "'val_loss'"});
}

TEST_CASE("a monitored value that is not finite is never the best") {
  for (const double bad : not_finite) {
    for (const std::string mode : {"min", "max"}) {
      INFO(bad, " ", mode);
      const TemporaryFolder folder;
      const Notices notices;
      const double sign = mode == "max" ? 1 : -1;
      Model model = scripted_model();
      const History history = play_scores(
          model, {bad, sign, 2 * sign, bad, 0},
          {ModelCheckpoint(folder / "best", {.monitor = "val_score", .save_best_only = true, .mode = mode}),
           ModelCheckpoint(folder / "last"),
           EarlyStopping({.monitor = "val_score", .patience = 2, .mode = mode, .restore_best_weights = true}),
           ReduceLROnPlateau({.monitor = "val_score", .factor = 0.5, .patience = 2, .mode = mode})});
      CHECK(history["learning_rate"] == std::vector<double>(5, 1));
      CHECK(model.optimizer().learning_rate() == 0.5);
      CHECK(slope(model) == 3);
      CHECK(slope(load_model(folder / "best")) == 3);
      CHECK(slope(load_model(folder / "last")) == 5);
    }
  }
  check_error([] { const EarlyStopping bad({.baseline = std::nan("")}); }, {"baseline", "nan"});
  check_error([] { const ModelCheckpoint bad("m", {.initial_value_threshold = std::nan("")}); }, {"threshold", "nan"});
}

TEST_CASE("weights that are not finite are never saved or restored, in any order of callbacks") {
  for (const double bad : not_finite) {
    for (const bool guard_is_first : {false, true}) {
      const TemporaryFolder folder;
      const Notices notices;
      std::vector<AnyCallback> callbacks{ModelCheckpoint(folder / "last"), ModelCheckpoint(folder / "{epoch}"),
                                         ModelCheckpoint(folder / "best", {.save_best_only = true}),
                                         EarlyStopping({.patience = 9, .restore_best_weights = true})};
      callbacks.insert(guard_is_first ? callbacks.begin() : callbacks.end(), TerminateOnNaN());
      callbacks.insert(callbacks.begin(), ruin_in_epoch(1, bad));
      Model model = scripted_model();
      CHECK(play(model, {2, 1, 0}, callbacks).epochs.size() == 2);
      CHECK(slope(model) == 2);
      CHECK(slope(load_model(folder / "last")) == 2);
      CHECK(slope(load_model(folder / "best")) == 2);
      CHECK_FALSE(std::filesystem::exists(folder.path() / "2"));
      CHECK(notices.text().find("epoch 2: no checkpoint is saved, since a weight") != std::string::npos);
    }
  }
}

TEST_CASE("a run that diverges leaves its last sound checkpoint, by epochs or by steps") {
  for (const std::int64_t save_freq : {0, 1}) {
    const TemporaryFolder folder;
    const Notices notices;
    // Each step multiplies w by about -2e12, and the loss of the third is beyond float32 while w is not yet.
    Model model = line_model(1, {.optimizer = SGD({.learning_rate = 1e12}), .loss = "mse"});
    model.fit(column({1}), column({0}),
              {.epochs = 6, .verbose = 0, .callbacks = {ModelCheckpoint(folder / "m", {.save_freq = save_freq})}});
    CHECK(slope(load_model(folder / "m")) == doctest::Approx(4e24));
  }
}

TEST_CASE("a checkpoint keeps its best over fits and models, and the other callbacks start again") {
  const TemporaryFolder folder;
  ModelCheckpoint named(folder / "named", {.save_best_only = true});
  const ModelCheckpoint copied(folder / "copied", {.save_best_only = true});
  EarlyStopping stopping({.patience = 1, .restore_best_weights = true});
  ReduceLROnPlateau plateau({.factor = 0.5, .patience = 1});
  for (const double least : {1, 4}) {
    Model model = scripted_model();
    const History history = play(model, {least + 1, least, least + 2, 0}, {named, copied, stopping, plateau});
    CHECK(history["learning_rate"] == std::vector<double>(3, 1));
    CHECK(slope(model) == least);
    CHECK(slope(load_model(folder / "named")) == 1);
    CHECK(slope(load_model(folder / "copied")) == 1);
  }
}

TEST_CASE("resuming loses no best, from an older file or with the checkpoints in another order") {
  const TemporaryFolder folder;
  const auto best = [&] { return ModelCheckpoint(folder / "best", {.save_best_only = true}); };
  ModelCheckpoint reused = best();
  Model model = scripted_model();
  play(model, {3, 1},
       {ModelCheckpoint(folder / "{epoch}"), ModelCheckpoint(folder / "step", {.save_freq = 1}), reused});
  Model older = load_model(folder / "1");
  play(older, {3, 2}, {ModelCheckpoint(folder / "step", {.save_freq = 1}), reused}, true);
  CHECK(slope(load_model(folder / "best")) == 1);
  Model newer = load_model(folder / "2");
  play(newer, {3, 1, 2}, {best(), ModelCheckpoint(folder / "last")}, true);
  CHECK(slope(load_model(folder / "best")) == 1);
}

TEST_CASE("a best that could not be saved does not count") {
  const TemporaryFolder folder;
  ModelCheckpoint checkpoint(folder / "{epoch}/best", {.save_best_only = true});
  detail::write_file(folder / "2", "in the way");
  Model model = scripted_model();
  check_error([&] { play(model, {3, 1}, {checkpoint}); }, {"cannot make the folder"});
  play(model, {2}, {checkpoint});
  CHECK(slope(load_model(folder / "1/best")) == 2);
}
