// The callbacks that change the learning rate.
#include <algorithm>

#include "oribi/callbacks.hpp"
#include "oribi/detail/checks.hpp"
#include "oribi/model.hpp"

namespace oribi {
namespace {

void check_rate_can_be_set(const Model& model, const char* who) {
  try {
    model.optimizer().set_learning_rate(model.optimizer().learning_rate());
  } catch (const Error&) {
    detail::rethrow_with_context(who);
  }
}

}  // namespace

ReduceLROnPlateau::ReduceLROnPlateau(ReduceLROnPlateauOptions options)
    : options_(std::move(options)), monitor_("ReduceLROnPlateau", options_.monitor, options_.mode, options_.min_delta) {
  detail::checked_below_one("ReduceLROnPlateau: factor", options_.factor);
  detail::checked_count("ReduceLROnPlateau: patience", options_.patience, 0);
  detail::checked_count("ReduceLROnPlateau: cooldown", options_.cooldown, 0);
  detail::checked_not_negative("ReduceLROnPlateau: min_lr", options_.min_lr);
}

void ReduceLROnPlateau::on_train_begin(Model& model, const Progress& /*progress*/) {
  monitor_.attach(model);
  check_rate_can_be_set(model, "ReduceLROnPlateau");
  best_.reset();
  wait_ = 0;
  cooldown_left_ = 0;
}

void ReduceLROnPlateau::on_epoch_end(Model& model, const EpochReport& report) {
  const double value = monitor_.read(report.logs);
  if (cooldown_left_ > 0) {
    --cooldown_left_;
    wait_ = 0;
  }
  if (monitor_.improves(value, best_)) {
    best_ = value;
    wait_ = 0;
    return;
  }
  if (cooldown_left_ > 0) return;
  ++wait_;
  const double rate = model.optimizer().learning_rate();
  if (wait_ < options_.patience || rate <= options_.min_lr) return;

  const double reduced = std::max(rate * options_.factor, options_.min_lr);
  model.optimizer().set_learning_rate(reduced);
  cooldown_left_ = options_.cooldown;
  wait_ = 0;
  if (options_.verbose) {
    detail::notice(
        detail::text("epoch ", report.epoch + 1, ": the learning rate falls to ", static_cast<float>(reduced)));
  }
}

Config ReduceLROnPlateau::state() const {
  return {{"type", "ReduceLROnPlateau"},
          {"monitor", options_.monitor},
          {"best", best_},
          {"wait", wait_},
          {"cooldown_left", cooldown_left_}};
}

void ReduceLROnPlateau::restore(const Config& state) {
  if (state["monitor"].as_string() != options_.monitor) return;
  best_ = monitor_.best_in(state);
  wait_ = state["wait"].as_integer();
  cooldown_left_ = state["cooldown_left"].as_integer();
}

LearningRateScheduler::LearningRateScheduler(std::function<double(std::int64_t, double)> schedule,
                                             const LearningRateSchedulerOptions& options)
    : schedule_(std::move(schedule)), options_(options) {
  if (!schedule_) detail::fail("LearningRateScheduler: the function is empty");
}

void LearningRateScheduler::on_train_begin(Model& model, const Progress& /*progress*/) {
  check_rate_can_be_set(model, "LearningRateScheduler");
  scheduled_epoch_ = -1;
}

void LearningRateScheduler::on_epoch_begin(Model& model, std::int64_t epoch) {
  if (epoch == scheduled_epoch_) return;  // Resumed in mid-epoch: a decay must not apply twice.
  const double rate = detail::checked_not_negative(detail::text("LearningRateScheduler: the rate for epoch ", epoch),
                                                   schedule_(epoch, model.optimizer().learning_rate()));
  model.optimizer().set_learning_rate(rate);
  scheduled_epoch_ = epoch;
  if (options_.verbose) {
    detail::notice(detail::text("epoch ", epoch + 1, ": the learning rate is ", static_cast<float>(rate)));
  }
}

Config LearningRateScheduler::state() const {
  return {{"type", "LearningRateScheduler"}, {"scheduled_epoch", scheduled_epoch_}};
}

void LearningRateScheduler::restore(const Config& state) { scheduled_epoch_ = state["scheduled_epoch"].as_integer(); }

}  // namespace oribi
