#include "supervisor.hpp"

#include <ostream>

#include "command_line/output.hpp"
#include "command_line/ranks.hpp"
#include "command_line/signals.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/text_encoder.hpp"
#include "oribi/model.hpp"
#include "oribi/report.hpp"
#include "oribi/settings.hpp"

namespace example {

using oribi::Config;
using oribi::detail::text;

namespace {

const char* kind_of_samples(const oribi::Dataset& data) {
  return data.get(0).x.dtype() == oribi::DType::string ? "texts" : "pictures";
}

}  // namespace

Supervisor::Supervisor(const Flags& flags, oribi::Dataset train, oribi::Dataset test, std::int64_t batch_size)
    : flags_(&flags), train_(std::move(train)), test_(std::move(test)), batch_size_(batch_size) {}

void Supervisor::on_train_begin(oribi::Model& model, const oribi::Progress& progress) {
  cli::defer_stop_signals();
  std::ostream& log = flags_->log();
  log << text("Data: ", train_.name(), ", ", train_.size(), " training and ", test_.size(), " test ",
              kind_of_samples(test_), '\n');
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
  if (cli::stop_was_signalled()) model.interrupt();
}

void Supervisor::on_epoch_end(oribi::Model& model, const oribi::EpochReport& report) {
  history_.epochs.push_back(report);
  // First, so that whoever reads an epoch's object finds its checkpoint.
  if (!flags_->save.empty()) model.save(flags_->save);
  if (flags_->json) print_json(model, report);
  if (cli::stop_was_signalled()) model.interrupt();
}

void Supervisor::on_train_end(oribi::Model& model, const oribi::History& history) {
  history_.interrupted = history.interrupted;
  if (!flags_->save.empty() && (history.interrupted || history.epochs.empty())) model.save(flags_->save);
  print_ending();
  if (!flags_->report.empty()) write_page(model);
  if (flags_->profile && !history.interrupted) print_profile(model);
}

void Supervisor::print_profile(oribi::Model& model) const {
  const oribi::Sample batch = train_.take(batch_size_).tensors();
  const oribi::Tensor x = oribi::detail::encoded_inputs(model, batch.x).front();
  flags_->log() << "\n" << model.training_graph(x, batch.y).profile({x, batch.y}).to_string() << std::flush;
}

Config Supervisor::state() const {
  std::vector<Config> epochs;
  epochs.reserve(history_.epochs.size());
  for (const oribi::EpochReport& report : history_.epochs) {
    epochs.push_back({{"epoch", report.epoch},
                      {"learning_rate", report.learning_rate},
                      {"logs", Config::object({report.logs.begin(), report.logs.end()})}});
  }
  return {{"type", "ExampleHistory"}, {"epochs", Config::array(std::move(epochs))}};
}

void Supervisor::restore(const Config& state) {
  for (const Config& saved : state["epochs"].items()) {
    oribi::EpochReport report{.epoch = saved["epoch"].as_integer(),
                              .learning_rate = saved["learning_rate"].as_number()};
    for (const auto& [name, value] : saved["logs"].members()) report.logs.set(name, value.as_number());
    history_.epochs.push_back(std::move(report));
  }
}

void Supervisor::write_page(const oribi::Model& model) const {
  const std::string data =
      text(train_.name(), ": ", train_.size(), " training and ", test_.size(), " test ", kind_of_samples(test_));
  const std::string seed = flags_->resume.empty() ? text(flags_->seed.value_or(0)) : "that of " + flags_->resume;
  oribi::write_report(flags_->report, model, history_, test_,
                      {.title = text(flags_->program(), " on ", train_.name()),
                       .command = flags_->arguments.command(),
                       .settings = {{"Data", data}, {"Batch size", text(batch_size_)}, {"Seed", seed}}});
  flags_->log() << text("Wrote ", flags_->report, '\n');
}

void Supervisor::print_json(const oribi::Model& model, const oribi::EpochReport& report) const {
  std::vector<Config::Member> fields = cli::epoch_fields(report, model.device());
  fields.emplace_back("dataset", train_.name());
  if (flags_->compare) fields.emplace_back("cudnn", oribi::settings().cudnn);
  cli::print_json(std::move(fields));
}

void Supervisor::print_ending() const {
  const std::string& file = flags_->save;
  const std::vector<std::string> next = flags_->arguments.with("--resume", file).command();
  flags_->log() << cli::ending_text(history_.interrupted, file, flags_->distributed ? cli::under_mpirun(next) : next)
                << std::flush;
}

}  // namespace example
