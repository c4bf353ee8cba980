#include <cmath>

#include "oribi/callbacks.hpp"
#include "oribi/detail/checks.hpp"
#include "oribi/detail/divergence.hpp"
#include "oribi/model.hpp"

namespace oribi {

EarlyStopping::EarlyStopping(EarlyStoppingOptions options)
    : options_(std::move(options)), monitor_("EarlyStopping", options_.monitor, options_.mode, options_.min_delta) {
  detail::checked_count("EarlyStopping: patience", options_.patience, 0);
  detail::checked_count("EarlyStopping: start_from_epoch", options_.start_from_epoch, 0);
  if (std::isnan(options_.baseline.value_or(0))) detail::fail("EarlyStopping: nothing can beat a baseline of nan");
}

void EarlyStopping::on_train_begin(Model& model, const Progress& /*progress*/) {
  monitor_.attach(model);
  best_.reset();
  wait_ = 0;
  best_epoch_ = 0;
  stopped_epoch_.reset();
  best_weights_.clear();
}

void EarlyStopping::on_epoch_begin(Model& model, std::int64_t /*epoch*/) {
  if (stopped_epoch_) model.stop_training();  // Resumed from a checkpoint of the epoch that stopped the run.
}

void EarlyStopping::on_epoch_end(Model& model, const EpochReport& report) {
  const double value = monitor_.read(report.logs);
  if (report.epoch < options_.start_from_epoch) return;
  ++wait_;
  if (monitor_.improves(value, best_) && detail::divergence_of(model, report.logs).empty()) {
    best_ = value;
    best_epoch_ = report.epoch;
    if (options_.restore_best_weights) best_weights_ = model.get_weights();
    if (monitor_.improves(value, options_.baseline)) wait_ = 0;
  } else if (wait_ >= options_.patience) {
    stopped_epoch_ = report.epoch;
    model.stop_training();
  }
}

void EarlyStopping::on_train_end(Model& model, const History& history) {
  if (history.interrupted) return;
  if (options_.verbose && stopped_epoch_)
    detail::notice(detail::text("stopped early after epoch ", *stopped_epoch_ + 1));
  if (!options_.restore_best_weights || best_weights_.empty()) return;
  if (options_.verbose) detail::notice(detail::text("restoring the weights of the best epoch, ", best_epoch_ + 1));
  model.set_weights(best_weights_);
}

Config EarlyStopping::state() const {
  return {{"type", "EarlyStopping"}, {"monitor", options_.monitor}, {"best", best_},
          {"wait", wait_},           {"best_epoch", best_epoch_},   {"stopped_epoch", stopped_epoch_}};
}

void EarlyStopping::restore(const Config& state) {
  if (state["monitor"].as_string() != options_.monitor) return;
  best_ = monitor_.best_in(state);
  wait_ = state["wait"].as_integer();
  best_epoch_ = state["best_epoch"].as_integer();
  // A run that is resumed with more patience goes on.
  if (state.has("stopped_epoch") && wait_ >= options_.patience) stopped_epoch_ = state["stopped_epoch"].as_integer();
}

void EarlyStopping::restore_tensors(const std::vector<Tensor>& tensors) {
  if (best_) best_weights_ = tensors;
}

}  // namespace oribi
