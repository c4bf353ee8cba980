#include "epoch_runner.hpp"

#include <algorithm>
#include <numeric>

#include "oribi/detail/text.hpp"
#include "views.hpp"

namespace oribi::detail {

using namespace std::chrono_literals;

EpochRunner::EpochRunner(Model& model, const Dataset& data, const FitOptions& options,
                         const std::vector<AnyCallback>& callbacks, const ProcessGroup* group)
    : model_(&model),
      position_(&model.model_state().position),
      callbacks_(&callbacks),
      group_(group),
      device_(&model.device().state()),
      steps_(model, data, batch_size_for(options.batch_size, data.batch_size()), true, options.class_weight, group),
      plan_(DatasetImpl::of(data).epoch_plan ? *DatasetImpl::of(data).epoch_plan : EpochPlan()),
      training_batches_(model, true, options.class_weight),
      validation_batches_(model, false),
      samples_(data.size()),
      shuffle_(options.shuffle),
      progress_{position_->epoch, options.epochs, steps_for(position_->samples_done), steps_for(samples_)} {
  if (plan_.training) {
    progress_.step = position_->samples_done = 0;  // A generator has no place to go back to.
    progress_.steps = options.steps_per_epoch;
  } else if (options.steps_per_epoch > progress_.steps) {
    notice(
        text("steps_per_epoch is ", options.steps_per_epoch, ", but the data ends an epoch after ", progress_.steps));
  } else if (options.steps_per_epoch > 0) {
    progress_.steps = options.steps_per_epoch;
    samples_ = std::min(samples_, options.steps_per_epoch * steps_.batch_size());
  }
  // The layer would say so too, but only after an epoch's other steps.
  if (!plan_.training && samples_ % steps_.batch_size() != 0 && !model.states().empty()) {
    fail("fit: the model is stateful, so its ", samples_, " samples must fill whole batches of ", steps_.batch_size());
  }
  const Tensor& sums = steps_.totals().sums();
  if (position_->samples_done > 0) steps_.totals().resume_from(position_->totals);
  position_->totals = sums;
  for (Snapshot& snapshot : snapshots_) {
    snapshot.sums = pinned_tensor(sums.shape(), sums.dtype(), model.device());
    snapshot.done = device_->create_event();
  }
}

void EpochRunner::compile_ahead() {
  if (plan_.training) fail("fit cannot compile ahead for the batches of a generator");
  steps_.reserve();
}

void EpochRunner::prepare_order(std::int64_t pass) {
  if (order_pass_ == pass) return;
  if (shuffle_) {
    const Random random(position_->data_seed.value_or(0));
    order_ = random.fork(0).fork(pass).permutation(position_->samples);
    if (const auto& buckets = steps_.buckets()) buckets->group(order_, steps_.batch_size(), random.fork(2).fork(pass));
  } else {
    // A short epoch goes on where the one before it ended.
    order_.resize(samples_);
    std::iota(order_.begin(), order_.end(), (pass % position_->samples) * samples_ % position_->samples);
    for (std::int64_t& sample : order_) sample -= sample < position_->samples ? 0 : position_->samples;
  }
  order_pass_ = pass;
}

void EpochRunner::deliver(Snapshot& snapshot) {
  if (snapshot.step < 0) return;
  device_->wait_event(nullptr, snapshot.done.get());
  progress_.step = std::exchange(snapshot.step, -1);
  steps_.totals().read(snapshot.sums, progress_.logs);
  tell_of_progress();
}

void EpochRunner::tell_of_next_step(std::int64_t step) {
  progress_.step = step;
  if (step == 0) progress_.logs = {};
  for (const AnyCallback& callback : *callbacks_) {
    if (callback->watches_batches()) callback->on_batch_begin(*model_, progress_);
  }
}

void EpochRunner::tell_of_progress() {
  for (const AnyCallback& callback : *callbacks_) {
    if (callback->watches_batches()) callback->on_batch_end(*model_, progress_);
    callback->on_progress(*model_, progress_);
  }
}

// NCCL needs all ranks to capture and launch the same graphs, so their bursts must be equally long.
Intent EpochRunner::next_burst() const {
  const bool watches =
      std::ranges::any_of(*callbacks_, [](const AnyCallback& callback) { return callback->watches_batches(); });
  return agreed_intent(
      *model_, group_,
      {.watches_batches = watches, .steps = watches ? 1 : std::min(burst_steps_, steps_.next_steps())});
}

void EpochRunner::run_burst(const Intent& intent, EpochReport& report) {
  const bool step_by_step = intent.watches_batches;
  if (step_by_step) tell_of_next_step(steps_for(position_->samples_done));
  const Clock::time_point start = Clock::now();
  const std::int64_t rows =
      steps_.run(std::min(intent.steps * steps_.batch_size(), samples_ - position_->samples_done));
  position_->samples_done += rows;
  report.samples += rows;
  report.steps += steps_for(rows);

  auto& [newest, previous] = snapshots_;
  std::swap(newest, previous);
  download(newest.sums, steps_.totals().sums(), device_->main_stream());
  device_->record_event(device_->main_stream(), newest.done.get());
  newest.step = steps_for(position_->samples_done);
  deliver(previous);
  if (step_by_step || device_->is_host()) deliver(newest);

  // Long enough that polling costs nothing, short enough that a stop is prompt. The results do not depend on it.
  constexpr std::int64_t longest_burst = 1024;
  const Clock::duration took = Clock::now() - start;
  const bool was_whole = !step_by_step && rows == burst_steps_ * steps_.batch_size();
  if (took < 10ms && was_whole) burst_steps_ = std::min(2 * burst_steps_, longest_burst);
  if (took > 100ms) burst_steps_ = std::max<std::int64_t>(burst_steps_ / 2, 1);
}

void EpochRunner::sample_usage() {
  usage_sampled_ = Clock::now();
  if (device_->is_host()) return;
  const backend::Usage usage = device_->usage();
  if (usage.utilization >= 0) utilizations_.push_back(usage.utilization);
  if (usage.total_bytes > 0) memory_used_ = usage.total_bytes - usage.free_bytes;
}

void EpochRunner::run_samples(EpochReport& report) {
  if (position_->samples_done == 0) steps_.totals().reset();
  if (position_->samples_done < samples_) {
    prepare_order(position_->passes);
    const ReadContext context{true, Random(position_->data_seed.value_or(0)).fork(1).bits(), position_->passes};
    steps_.begin(std::span(order_).subspan(position_->samples_done, samples_ - position_->samples_done), context);
  }
  while (position_->samples_done < samples_) {
    const Intent intent = next_burst();
    if (intent.ends()) break;
    run_burst(intent, report);
    if (Clock::now() - usage_sampled_ > 500ms) sample_usage();
  }
  // The host has nothing else to do while the device finishes.
  if (position_->epoch + 1 < progress_.epochs) prepare_order(position_->passes + 1);
  deliver(snapshots_.front());
  if (position_->samples_done >= samples_) position_->samples_done = position_->samples;
  report.logs = steps_.totals().means();
  report.data_wait_seconds = steps_.feed().wait_seconds();
}

void EpochRunner::run_batches(EpochReport& report) {
  Clock::time_point told = Clock::now();
  for (Intent intent = next_burst(); !intent.ends(); intent = next_burst()) {
    const Clock::time_point asked = Clock::now();
    const std::optional<Dataset> batch = plan_.training(report.steps, {});
    report.data_wait_seconds += std::chrono::duration<double>(Clock::now() - asked).count();
    if (!batch) {
      if (report.steps == 0) fail("there is no batch for epoch ", position_->epoch + 1);
      position_->samples_done = position_->samples;
      break;
    }
    progress_.steps = std::max(progress_.steps, report.steps + 1);
    if (intent.watches_batches) tell_of_next_step(report.steps);
    training_batches_.run(*batch, report.steps == 0);
    report.samples += batch->size();
    progress_.step = ++report.steps;
    if (!intent.watches_batches && Clock::now() - told < 50ms) continue;
    progress_.logs = training_batches_.results();
    tell_of_progress();
    told = Clock::now();
  }
  report.logs = training_batches_.results();
}

EpochReport EpochRunner::run() {
  EpochReport report{.epoch = position_->epoch};
  progress_.epoch = position_->epoch;
  utilizations_.clear();
  const Clock::time_point start = usage_sampled_ = Clock::now();
  try {
    plan_.training ? run_batches(report) : run_samples(report);
    report.seconds = std::chrono::duration<double>(Clock::now() - start).count();
    const bool is_reported = position_->samples_done == position_->samples ||
                             (report.steps > 0 && !model_->model_state().interrupt_requested);
    for (const auto& [name, value] :
         plan_.validation&& is_reported ? validation_batches_.evaluate(plan_.validation) : Logs()) {
      report.logs.set("val_" + name, value);
    }
  } catch (...) {
    // Ctrl-C in a generator comes this way, and the run may be resumed.
    if (plan_.training || plan_.validation) position_->callbacks = callback_states(*callbacks_);
    throw;
  }
  if (group_ != nullptr) group_->agree(report);

  sample_usage();
  report.gpu_memory_bytes = memory_used_;
  if (!utilizations_.empty()) {
    report.gpu_utilization =
        std::reduce(utilizations_.begin(), utilizations_.end()) / static_cast<double>(utilizations_.size());
  }
  return report;
}

}  // namespace oribi::detail
