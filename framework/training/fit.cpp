#include <algorithm>
#include <iostream>
#include <tuple>
#include <utility>

#include "distributed/job.hpp"
#include "distributed/same_start.hpp"
#include "epoch_runner.hpp"
#include "optimizer_state.hpp"
#include "oribi/detail/batch_advice.hpp"
#include "oribi/detail/checks.hpp"
#include "oribi/detail/follower.hpp"
#include "oribi/detail/scoped_value.hpp"
#include "oribi/detail/system.hpp"
#include "progress_printer.hpp"
#include "random_seed.hpp"
#include "text_inputs.hpp"

namespace oribi {
namespace detail {
namespace {

void check_fit_options(const FitOptions& options) {
  checked_count("fit: epochs", options.epochs, 0);
  checked_count("fit: initial_epoch", options.initial_epoch, 0);
  checked_count("fit: steps_per_epoch", options.steps_per_epoch, 0);
  checked_count("fit: validation_steps", options.validation_steps, 0);
  checked_below_one("fit: validation_split", options.validation_split);
  if (options.verbose < -1 || options.verbose > 2) fail("fit: verbose must be -1, 0, 1 or 2, not ", options.verbose);
  if (options.compile_ahead && options.distributed) fail("fit: a distributed run cannot compile ahead");
  if (options.sample_weight.defined()) fail("fit: a Dataset carries its own sample weights");
  if (options.resume && options.initial_epoch != 0) fail("fit takes resume or initial_epoch, not both");
  if (options.validation_split > 0 && options.validation_data.dataset()) {
    fail("fit takes validation_split or validation_data, not both");
  }
}

std::vector<AnyCallback> ordered_callbacks(const FitOptions& options) {
  std::vector<AnyCallback> callbacks = options.callbacks;
  std::ranges::stable_partition(callbacks, [](const AnyCallback& callback) { return !callback->runs_last(); });
  return callbacks;
}

void add_printer(std::vector<AnyCallback>& callbacks, const FitOptions& options, const ProcessGroup* group) {
  if (options.verbose == 0 || is_follower()) return;
  std::ostream& log = options.log != nullptr ? *options.log : std::cout;
  const bool on_terminal =
      (&log == &std::cout && standard_output_is_terminal()) || (&log == &std::cerr && standard_error_is_terminal());
  callbacks.insert(callbacks.begin(),
                   ProgressPrinter(log, options.verbose == 1 || (options.verbose == -1 && on_terminal),
                                   group != nullptr ? group->description() : ""));
}

void find_start(TrainingPosition& position, const FitOptions& options, std::int64_t samples) {
  if (!position.data_seed) {
    position.data_seed = Random().bits();
    position.seed = random_seed();
  }
  if (!options.resume) {
    position.epoch = options.initial_epoch;
    position.samples_done = 0;
  } else if (position.samples_done > 0 && position.samples != samples) {
    notice(text("epoch ", position.epoch + 1, " starts again: it was stopped in a data set of ", position.samples,
                " samples, and this one has ", samples));
    position.samples_done = 0;
  }
  position.samples = samples;
}

/// Stateful layers get what a loaded file has for them only if its run goes on. A file has only rank 0's.
void take_saved_states(const Model& model, const FitOptions& options) {
  for (const auto& [path, layer] : find_layers(model.state())) {
    const std::vector<Tensor> saved = std::exchange(layer->to_resume, {});
    if (saved.empty() || !options.resume) continue;
    if (options.distributed) {
      notice(text("a distributed run does not resume the state of ", path, ", which starts from zeros"));
      continue;
    }
    layer->carried.clear();
    for (const Tensor& held : saved)
      layer->carried.emplace_back(empty(held.shape(), layer->dtype, model.device())).assign(held);
    layer->note_change();
  }
}

/// A saved state goes to the next callback whose own state is of the same "type".
void restore_callbacks(const std::vector<AnyCallback>& callbacks, std::vector<CallbackState> left) {
  const auto type_of = [](const Config& state) { return state.is_object() ? state.get("type", "") : Config(""); };
  for (const AnyCallback& callback : callbacks) {
    const Config fresh = callback->state();
    const auto found =
        std::ranges::find(left, type_of(fresh), [&](const CallbackState& saved) { return type_of(saved.config); });
    if (fresh.is_null() || found == left.end()) continue;
    callback->restore(found->config);
    callback->restore_tensors(found->tensors);
    left.erase(found);
  }
}

/// Gives the model its data's signature. If `fit` refuses the data before `keep` is called, the model gets back what it
/// had, and the position from which it would resume.
class FitSetup {
 public:
  FitSetup(const Model& model, const Signature& of_data)
      : model_(&model), before_(model.signature()), position_(model.model_state().position) {
    SignatureState& state = model.model_state().signature;
    owned_ = {std::exchange(state.owns_inputs, true), std::exchange(state.owns_outputs, true)};
    state.current = of_data;
  }
  FitSetup(const FitSetup&) = delete;
  FitSetup& operator=(const FitSetup&) = delete;
  ~FitSetup() {
    if (model_ == nullptr) return;
    ModelState& state = model_->model_state();
    state.signature.current = std::move(before_);
    std::tie(state.signature.owns_inputs, state.signature.owns_outputs) = owned_;
    position_.data_seed = state.position.data_seed;  // Drawing it again would change the run.
    position_.seed = state.position.seed;
    state.position = std::move(position_);
  }

  void keep() {
    learn_signature(*model_, Signature(model_->signature()));
    model_ = nullptr;
  }

 private:
  const Model* model_;
  Signature before_;
  std::pair<bool, bool> owned_;
  TrainingPosition position_;
};

Dataset checked_validation_data(const Model& model, const Dataset& data, std::int64_t batch_size) {
  try {
    const Dataset matched = matched_to(model, checked_not_empty("fit", data), Purpose::evaluate);
    // Plain tensors have no class names, but their validation data may.
    model.model_state().signature.current.class_names = matched.class_names();
    Dataset encoded = with_encoded_text(model, matched);
    check_first_batch(model, encoded, batch_size, false);
    return encoded;
  } catch (const Error&) {
    rethrow_with_context("validation data");
  }
}

Dataset first_batches(const Dataset& data, std::int64_t batch_size, std::int64_t steps) {
  return steps > 0 && steps <= data.size() / batch_size ? data.take(steps * batch_size) : data;
}

/// Ahead of the feeds, which keep data on the device if there is room. They then decide alike in a first run and in
/// later ones.
void make_optimizer_slots(const Model& model) {
  for (const Optimizer& optimizer : model.optimizers()) {
    optimizer.build(model);
    check_patterns(optimizer);
  }
  if (own_step(model, true)) return;  // Its rehearsal has made them.
  for (const Tensor& weight : model.trainable_weights()) {
    if (weight.size() > 0) model.optimizer().state().slots_of(weight);
  }
}

struct BatchedData {
  Dataset samples;
  std::int64_t batch_size;

  std::int64_t rows() const { return std::min(batch_size, samples.size()); }
};

[[noreturn]] void advise_on_fit(const OutOfMemoryError& error, const Model& model, const BatchedData& training,
                                const std::optional<BatchedData>& validation, const FitOptions& options) {
  const auto trial = [&](std::int64_t size) {
    std::optional<StepRunner> validating;
    if (validation) validating.emplace(model, validation->samples, std::min(size, validation->batch_size), false);
    StepRunner steps(model, training.samples, std::min(size, training.batch_size), true, options.class_weight);
    const Tensor margin = memory_margin(model.device(), size);
    if (validating) validating->reserve();
    steps.reserve();
  };
  const auto remark = [&](std::int64_t size) {
    if (!validation || validation->rows() <= size) return "";
    if (training.rows() <= size) return " in validation";
    return options.validation_batch_size || validation->samples.batch_size() ? ", in validation too" : "";
  };
  fail_with_batch_advice(error, std::max(training.rows(), validation ? validation->rows() : 0), trial, remark);
}

History run_epochs(Model& model, EpochRunner& training, StepRunner* validation, std::int64_t epochs,
                   const std::vector<AnyCallback>& callbacks, const ProcessGroup* group) {
  TrainingPosition& position = model.model_state().position;
  History history;
  while (position.epoch < epochs && !agreed_intent(model, group).ends()) {
    for (const AnyCallback& callback : callbacks) callback->on_epoch_begin(model, position.epoch);
    EpochReport report = training.run();
    const bool is_whole = position.samples_done == position.samples;
    if (!is_whole && (report.steps == 0 || agreed_intent(model, group).interrupts)) break;
    report.learning_rate = model.optimizer().learning_rate();
    if (validation != nullptr) {
      for (const auto& [name, value] : validation->evaluate()) report.logs.set("val_" + name, value);
    }
    ++position.epoch;
    ++position.passes;
    position.samples_done = 0;
    history.epochs.push_back(report);
    for (const AnyCallback& callback : callbacks) callback->on_epoch_end(model, report);
  }
  history.interrupted = agreed_intent(model, group).interrupts && position.epoch < epochs;
  return history;
}

}  // namespace

std::vector<CallbackState> callback_states(const std::vector<AnyCallback>& callbacks) {
  std::vector<CallbackState> states;
  for (const AnyCallback& callback : callbacks) {
    if (Config state = callback->state(); !state.is_null())
      states.push_back({std::move(state), callback->state_tensors()});
  }
  return states;
}

}  // namespace detail

History Model::fit(const Dataset& data, const FitOptions& options) {
  detail::objectives_of(*this, "fit");
  detail::check_fit_options(options);
  if (options.distributed) detail::job();  // First, since it decides how many cores this rank may use.
  const std::int64_t batch_size = detail::batch_size_for(options.batch_size, data.batch_size());
  Dataset train = detail::checked_not_empty("fit", data);
  std::optional<Dataset> held_out = options.validation_data.dataset();
  try {
    if (options.validation_split > 0) std::tie(train, held_out) = data.split(options.validation_split);
  } catch (const Error&) {
    detail::rethrow_with_context("fit: validation_split");
  }

  std::vector<AnyCallback> callbacks = detail::ordered_callbacks(options);
  if (model_->running_callbacks != nullptr) detail::fail("this model is already being fitted");
  const detail::ScopedValue fitting(model_->running_callbacks, &std::as_const(callbacks));
  model_->stop_requested = false;
  model_->interrupt_requested = false;
  train = detail::matched_to(*this, train, detail::Purpose::fit);
  detail::FitSetup setup(*this, train.signature());
  train = detail::with_encoded_text(*this, train);
  detail::check_first_batch(*this, train, batch_size, true, options.class_weight);
  if (held_out) held_out = detail::checked_validation_data(*this, *held_out, batch_size);
  const auto group = options.distributed ? std::make_unique<detail::ProcessGroup>(
                                               *this, detail::terms_of_fit(*this, train, held_out, options))
                                         : nullptr;
  detail::make_optimizer_slots(*this);
  std::optional<detail::BatchedData> to_validate;
  std::optional<detail::StepRunner> validation;
  if (held_out) {
    try {
      const std::int64_t rows =
          detail::batch_size_for(options.validation_batch_size, held_out->batch_size().value_or(batch_size));
      to_validate = {detail::first_batches(*held_out, rows, options.validation_steps), rows};
      validation.emplace(*this, to_validate->samples, rows, false, detail::ClassWeights(), group.get());
    } catch (const Error&) {
      detail::rethrow_with_context("validation data");
    }
  }
  detail::find_start(model_->position, options, train.size());
  if (group) detail::start_from_rank_0(*this);
  detail::add_printer(callbacks, options, group.get());
  std::optional<detail::EpochRunner> training(std::in_place, *this, train, options, callbacks, group.get());
  setup.keep();
  detail::take_saved_states(*this, options);

  if (options.compile_ahead) training->compile_ahead();
  for (const AnyCallback& callback : callbacks) callback->on_train_begin(*this, training->progress());
  if (options.resume) detail::restore_callbacks(callbacks, model_->position.callbacks);
  if (group) detail::switch_seeds(*this);
  History history;
  try {
    history = detail::run_epochs(*this, *training, validation ? &*validation : nullptr, options.epochs, callbacks,
                                 group.get());
  } catch (const OutOfMemoryError& error) {
    if (!training->steps().has_failed() && !(validation && validation->has_failed())) throw;
    // One rank cannot try out a step that all share.
    if (group) throw OutOfMemoryError(detail::text(error.what(), "; try a batch size below ", batch_size));
    training.reset();
    validation.reset();
    detail::advise_on_fit(error, *this, {train, batch_size}, to_validate, options);
  }
  if (group) detail::switch_seeds(*this);
  for (const Optimizer& optimizer : optimizers()) {
    if (!history.interrupted && !history.epochs.empty()) optimizer.finalize_variable_values(trainable_weights());
  }
  model_->position.callbacks = detail::callback_states(callbacks);
  for (const AnyCallback& callback : callbacks) callback->on_train_end(*this, history);
  if (group) group->finish();
  return history;
}

History Model::fit(TensorList x, TensorList y, const FitOptions& options) {
  detail::objectives_of(*this, "fit");
  FitOptions rest = options;
  rest.sample_weight = {};
  return fit(Dataset(x, y, options.sample_weight), rest);
}

}  // namespace oribi
