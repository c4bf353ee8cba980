#include "supervisor.hpp"

#include <cmath>
#include <iostream>

#include "oribi/detail/shell.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/model.hpp"
#include "oribi/settings.hpp"
#include "signals.hpp"

namespace example {

using oribi::Config;
using oribi::detail::text;

Supervisor::Supervisor(const Flags& flags, oribi::Dataset train, oribi::Dataset test)
    : flags_(&flags), train_(std::move(train)), test_(std::move(test)) {}

void Supervisor::on_train_begin(oribi::Model& model, const oribi::Progress& progress) {
  defer_stop_signals();
  std::ostream& log = flags_->log();
  log << text("Data: ", train_.name(), ", ", train_.size(), " training and ", test_.size(), " test pictures\n");
  if (!flags_->compare) model.summary(log);
  if (flags_->resume.empty()) return;
  if (progress.epoch >= progress.epochs) {
    log << text(flags_->resume, " has had ", progress.epoch, " epochs, so none are left of ", progress.epochs, '\n');
  } else {
    log << text("Resuming ", flags_->resume, " in epoch ", progress.epoch + 1, ", after step ", progress.step, '\n');
  }
  log.flush();
}

void Supervisor::on_progress(oribi::Model& model, const oribi::Progress& /*progress*/) {
  if (stop_was_signalled()) model.interrupt();
}

void Supervisor::on_epoch_end(oribi::Model& model, const oribi::EpochReport& report) {
  // First, so that whoever reads an epoch's object finds its checkpoint.
  if (!flags_->save.empty()) model.save(flags_->save);
  if (flags_->json) print_json(model, report);
  if (stop_was_signalled()) model.interrupt();
}

void Supervisor::on_train_end(oribi::Model& model, const oribi::History& history) {
  history_ = history;
  if (!flags_->save.empty() && (history.interrupted || history.epochs.empty())) model.save(flags_->save);
  print_ending();
}

void Supervisor::print_json(const oribi::Model& model, const oribi::EpochReport& report) const {
  const auto number = [](double value) { return std::isfinite(value) ? Config(value) : Config(); };
  std::vector<Config::Member> fields{{"epoch", report.epoch + 1},
                                     {"seconds", report.seconds},
                                     {"step_us", number(report.seconds * 1e6 / static_cast<double>(report.steps))}};
  for (const auto& [name, value] : report.logs) fields.emplace_back(name, number(value));
  fields.insert(fields.end(), {{"device", model.device().name()},
                               {"dataset", train_.name()},
                               {"ranks", 1},
                               {"samples_per_second", number(static_cast<double>(report.samples) / report.seconds)},
                               {"data_wait", number(report.data_wait_seconds / report.seconds)},
                               {"bytes_in_use", model.device().memory().bytes_in_use}});
  if (report.gpu_utilization) fields.emplace_back("gpu_utilization", *report.gpu_utilization);
  if (report.gpu_memory_bytes) fields.emplace_back("gpu_memory_bytes", *report.gpu_memory_bytes);
  if (flags_->compare) fields.emplace_back("cudnn", oribi::settings().cudnn);
  std::cout << Config::object(std::move(fields)).to_json() + "\n" << std::flush;
}

void Supervisor::print_ending() const {
  std::ostream& log = flags_->log();
  const std::string& file = flags_->save;
  if (history_.interrupted && file.empty()) {
    log << "\nStopped. Nothing was saved; with --save FILE, a stopped run can be resumed.\n";
  } else if (history_.interrupted) {
    log << text("\nStopped, and saved ", file, ". To go on:\n  ",
                oribi::detail::shell_command(flags_->command_with("--resume", file)), '\n');
  } else if (!file.empty()) {
    log << text("Saved ", file, '\n');
  }
  log.flush();
}

}  // namespace example
