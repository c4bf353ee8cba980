#include <algorithm>
#include <cstddef>
#include <cstring>
#include <ostream>
#include <sstream>

#include "arrays.hpp"
#include "callbacks.hpp"
#include "handles.hpp"
#include "interrupts.hpp"
#include "json.hpp"
#include "oribi/detail/text.hpp"

using namespace oribi::c_api;

namespace {

/// The caller's struct may be from an older header, and shorter, or from a newer one.
oribi_fit_options read_fit_options(const oribi_fit_options* given) {
  oribi_fit_options options{};
  if (given == nullptr) return options;
  constexpr size_t first_size = offsetof(oribi_fit_options, on_progress) + sizeof(options.on_progress);
  constexpr size_t most = 4096;
  const size_t size = given->struct_size;
  if (size < first_size || size > most) {
    throw ArgumentError(oribi::detail::text("options->struct_size is ", size, "; set it to sizeof(oribi_fit_options)"));
  }
  const size_t known = std::min(size, sizeof(options));
  std::memcpy(&options, given, known);
  const auto* bytes = reinterpret_cast<const unsigned char*>(given);
  if (options.reserved != 0 || std::any_of(bytes + known, bytes + size, [](unsigned char byte) { return byte != 0; })) {
    throw ArgumentError("options sets a field that this version of oribi does not have");
  }
  return options;
}

class CallerCallbacks : public oribi::Callback {
 public:
  CallerCallbacks(const oribi_fit_options& options, oribi_history& so_far) : options_(options), so_far_(&so_far) {}

  void on_progress(oribi::Model& model, const oribi::Progress& progress) override {
    if (wants_interruption()) model.interrupt();
    if (options_.on_progress == nullptr) return;
    if (options_.on_progress(options_.user_data, progress.epoch, progress.step, progress.steps) != 0) model.interrupt();
  }

  void on_epoch_end(oribi::Model& model, const oribi::EpochReport& report) override {
    if (options_.on_epoch_end == nullptr) return;
    so_far_->value.epochs.push_back(report);
    if (options_.on_epoch_end(options_.user_data, so_far_) != 0) model.stop_training();
  }

 private:
  oribi_fit_options options_;
  oribi_history* so_far_;
};

/// Hands over what was written whenever the stream is flushed.
class CallerOutput : public std::stringbuf {
 public:
  explicit CallerOutput(const oribi_fit_options& options) : options_(&options) {}

 protected:
  int sync() override {
    const std::string text = str();
    str("");
    if (!text.empty()) options_->on_output(options_->user_data, text.c_str());
    return 0;
  }

 private:
  const oribi_fit_options* options_;
};

oribi::FitOptions fit_options_from(const oribi_fit_options& given) {
  oribi::FitOptions options{.batch_size = checked_batch_size(given.batch_size),
                            .epochs = given.epochs == 0 ? 1 : given.epochs,
                            .verbose = given.verbose,
                            .validation_split = given.validation_split,
                            .shuffle = given.no_shuffle == 0,
                            .initial_epoch = given.initial_epoch,
                            .resume = given.resume != 0};
  if (given.validation_data != nullptr) {
    options.validation_data = held_by(given.validation_data, "options->validation_data");
  }
  check_list(given.class_weights, given.class_weight_count, "options->class_weights");
  for (size_t i = 0; i < given.class_weight_count; ++i) {
    // The list fills its gaps with 1, and an error should not name such a class.
    if (given.class_weights[i] == 1 && i + 1 < given.class_weight_count) continue;
    options.class_weight[static_cast<std::int64_t>(i)] = given.class_weights[i];
  }
  return options;
}

std::vector<std::string> result_names(const oribi::History& history) {
  std::vector<std::string> names;
  if (history.epochs.empty()) return names;
  for (const oribi::Logs::Entry& entry : history.epochs.front().logs) names.push_back(entry.first);
  return names;
}

double result_in(const oribi::EpochReport& report, const std::string& name) {
  if (name == "epoch") return static_cast<double>(report.epoch);
  if (name == "seconds") return report.seconds;
  return name == "learning_rate" ? report.learning_rate : report.logs[name];
}

}  // namespace

oribi_status oribi_model_compile(oribi_model* model, const char* options_json) {
  return guarded(__func__, [&] {
    oribi::Model& held = held_by(model, "model");
    check_not_null(options_json, "options_json");
    held.compile(compile_options_from(parse_object(options_json, "options_json"), held));
  });
}

oribi_status oribi_model_optimizer(const oribi_model* model, const char** json) {
  return guarded(__func__, [&] {
    check_not_null(json, "json");
    const oribi::Config description = description_of(held_by(model, "model").optimizer());
    *json = model->texts.keep(description.to_json());
  });
}

oribi_status oribi_model_learning_rate(const oribi_model* model, double* rate) {
  return guarded(__func__, [&] {
    check_not_null(rate, "rate");
    *rate = held_by(model, "model").optimizer().learning_rate();
  });
}

oribi_status oribi_model_set_learning_rate(oribi_model* model, double rate) {
  return guarded(__func__, [&] { held_by(model, "model").optimizer().set_learning_rate(rate); });
}

oribi_status oribi_model_fit(oribi_model* model, const oribi_dataset* data, const oribi_fit_options* options,
                             oribi_history** history) {
  return guarded(__func__, [&] {
    // Copies, since a callback may free the handles.
    oribi::Model held = held_by(model, "model");
    const oribi::Dataset samples = held_by(data, "data");
    const oribi_fit_options given = read_fit_options(options);
    oribi_history so_far{oribi::History()};
    oribi::FitOptions fit_options = fit_options_from(given);
    fit_options.callbacks = callbacks_from(given, *model);
    fit_options.callbacks.emplace_back(CallerCallbacks(given, so_far));
    CallerOutput output(given);
    std::ostream log(&output);
    if (given.on_output != nullptr) fit_options.log = &log;
    oribi::History results = held.fit(samples, fit_options);
    if (history != nullptr) *history = new oribi_history(std::move(results));
  });
}

oribi_status oribi_model_interrupt(oribi_model* model) {
  return guarded(__func__, [&] { held_by(model, "model").interrupt(); });
}

oribi_status oribi_model_evaluate(const oribi_model* model, const oribi_dataset* data, int64_t batch_size,
                                  oribi_history** results) {
  return interruptible(__func__, [&] {
    check_not_null(results, "results");
    const oribi::Logs logs =
        held_by(model, "model").evaluate(held_by(data, "data"), {.batch_size = checked_batch_size(batch_size)});
    *results = new oribi_history(oribi::History{.epochs = {{.logs = logs}}});
  });
}

oribi_status oribi_history_row_count(const oribi_history* history, size_t* count) {
  return guarded(__func__, [&] {
    check_not_null(count, "count");
    *count = held_by(history, "history").epochs.size();
  });
}

oribi_status oribi_history_name_count(const oribi_history* history, size_t* count) {
  return guarded(__func__, [&] {
    check_not_null(count, "count");
    *count = result_names(held_by(history, "history")).size();
  });
}

oribi_status oribi_history_name(const oribi_history* history, size_t index, const char** name) {
  return guarded(__func__, [&] {
    check_not_null(name, "name");
    const std::vector<std::string> names = result_names(held_by(history, "history"));
    check_index(index, names.size());
    *name = history->texts.keep(names[index]);
  });
}

oribi_status oribi_history_value(const oribi_history* history, size_t row, const char* name, double* value) {
  return guarded(__func__, [&] {
    check_not_null(value, "value");
    const std::vector<oribi::EpochReport>& rows = held_by(history, "history").epochs;
    check_index(row, rows.size(), "row");
    *value = result_in(rows[row], required_text(name, "name"));
  });
}

oribi_status oribi_history_interrupted(const oribi_history* history, int* interrupted) {
  return guarded(__func__, [&] {
    check_not_null(interrupted, "interrupted");
    *interrupted = held_by(history, "history").interrupted ? 1 : 0;
  });
}
