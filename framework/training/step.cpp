#include "step.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "oribi/autograd.hpp"
#include "oribi/detail/batch_advice.hpp"
#include "oribi/detail/checks.hpp"
#include "oribi/detail/interruption.hpp"
#include "oribi/detail/mapped.hpp"
#include "own_step.hpp"
#include "text_inputs.hpp"
#include "tracer.hpp"
#include "views.hpp"

namespace oribi {
namespace detail {
namespace {

const Totals& batch_totals(const Model& model) {
  std::optional<Totals>& totals = model.model_state().batch_totals;
  return totals ? *totals : totals.emplace(model);
}

std::vector<Tensor> tensors_in(const Sample& batch) {
  return mapped(columns_of(batch), [&](const Column& column) -> Tensor { return column.in(batch); });
}

/// The step of `train_on_batch`, as a function of the tensors in a batch like this one.
TensorFunction batch_step(Model& model, const Sample& like) {
  return [&model, &like, &totals = batch_totals(model)](const std::vector<Tensor>& tensors) {
    auto next = tensors.begin();
    compute_step({model, map_columns(like, [&](const Tensor& /*example*/) { return *next++; }), totals}, true);
    return std::vector<Tensor>{};
  };
}

/// Tensors of the same shapes could be different columns.
std::uint64_t batch_plan_version(const Model& model, const Sample& batch) {
  std::string layout = text(batch.more_y.size(), ' ', batch.more_weights.size());
  for (const Column& column : columns_of(batch)) layout += column.name();
  return backend::derive_key(plan_version(model), std::hash<std::string>()(layout));
}

/// Not the preprocessing: a loop of the user's may mix a data set's batches with values that it made itself.
void learn_names(const Model& model, const Signature& of_batch) {
  Signature known = model.signature();
  bool is_new = std::exchange(known.class_names, of_batch.class_names) != of_batch.class_names;
  is_new |= std::exchange(known.target_columns, of_batch.target_columns) != of_batch.target_columns;
  for (std::size_t i = 0; i < of_batch.inputs.size(); ++i) {
    const std::vector<std::string>& columns = of_batch.inputs[i].columns;
    is_new |= std::exchange(input_to_change(known, i).columns, columns) != columns;
  }
  if (is_new) learn_signature(model, known);
}

}  // namespace

void compute_step(const Judging& judging, bool training) {
  if (own_step(judging.model, training)) return run_own_step(judging, training);
  std::optional<NoGrad> no_grad;
  if (!training) no_grad.emplace();
  const Tensor losses = judging.usual_losses(training);
  if (training) update_weights(judging.model, losses);
}

void check_first_batch(const Model& model, const Dataset& data, std::int64_t batch_size, bool training,
                       const ClassWeights& class_weight) {
  const Sample first = data.take(1).prefetch(0).tensors();
  check_samples(model, {first, {}});
  if (!own_step(model, training)) check_objectives(model, first, data.size(), class_weight);
  if (needs_rehearsal(model, training))
    rehearse(model, data, std::min(batch_size, data.size()), training, class_weight);
}

Dataset checked_not_empty(const char* who, const Dataset& data) {
  if (data.size() == 0) fail(who, " got no samples");
  return data;
}

StepRunner::StepRunner(const Model& model, const Dataset& data, std::int64_t batch_size, bool training,
                       ClassWeights class_weight, const ProcessGroup* group)
    : model_(model),
      samples_(data.size()),
      batch_size_(std::min(batch_size, samples_)),
      training_(training),
      class_weight_(std::move(class_weight)),
      group_(group),
      totals_(model, training) {
  if (group != nullptr && training) shared_update_.emplace(*group, model);
  // Evaluation has no update to share, so each rank goes through its shard of the data at its own pace.
  if (group != nullptr && !training) batch_size_ = (batch_size_ - 1) / group->ranks().count + 1;
  if (const auto& options = DatasetImpl::of(data).buckets; options && training) buckets_.emplace(model, data, *options);
  feed_ = Feed::make(data, model.device(), own_rows(batch_size_),
                     [model](const SampleTable& samples) { check_samples(model, samples); });
}

std::int64_t StepRunner::own_rows(std::int64_t samples) const {
  return shared_update_ ? group_->rows_for(samples, batch_size_) : samples;
}

void StepRunner::begin(std::span<const std::int64_t> order, const ReadContext& context) {
  is_at_work_ = true;
  feed_->begin(shared_update_ ? group_->own_order(order, batch_size_) : std::vector(order.begin(), order.end()),
               context);
  lengths_.clear();
  for (std::int64_t first = 0; buckets_ && first < std::ssize(order); first += batch_size_) {
    lengths_.push_back(buckets_->length_for(order.subspan(first, std::min(batch_size_, std::ssize(order) - first))));
  }
  is_at_work_ = false;
}

std::int64_t StepRunner::next_steps() const { return (feed_->next_rows() - 1) / own_rows(batch_size_) + 1; }

void StepRunner::step(std::int64_t rows, std::int64_t length) {
  const Sample taken = feed_->take(own_rows(rows));
  const Sample batch =
      with_class_weights(model_, buckets_ && length > 0 ? buckets_->cut(taken, length) : taken, class_weight_);
  if (!shared_update_) {
    return compute_step({model_, batch, totals_, group_ != nullptr ? 1.0 / group_->ranks().count : 1}, training_);
  }
  const double share = shared_update_->share_of(rows);
  const Judging judging{model_, batch, shared_update_->begin_step(), share > 0 ? share : 1};
  if (!own_step(model_, true)) return shared_update_->finish_step(judging.usual_losses(true), rows, totals_);
  run_own_step(judging, true,
               [&](const std::vector<Tensor>& own) { return shared_update_->whole_gradients(own, rows); });
  shared_update_->finish_step({}, rows, totals_);
}

Replay* StepRunner::replay_for(std::int64_t rows, std::int64_t length) {
  if (const std::uint64_t version = plan_version(model_); version != plan_version_) {
    replays_.clear();
    traceable_ = can_trace(model_, true);
    plan_version_ = version;
  }
  if (!traceable_) return nullptr;
  auto found = replays_.find({rows, length});
  if (found == replays_.end()) {
    const auto traced_step = [&](const std::vector<Tensor>& /*inputs*/) {
      step(rows, length);
      return std::vector<Tensor>{};
    };
    const auto largest_arena = replays_.empty() ? nullptr : replays_.rbegin()->second.arena();
    TracedGraph graph = trace_graph(traced_step, {}, model_.device());
    if (shared_update_) start_sums_early(graph);
    found = replays_.try_emplace({rows, length}, std::make_shared<const Plan>(std::move(graph)), largest_arena).first;
  }
  return &found->second;
}

void StepRunner::run_steps(std::int64_t rows, std::int64_t times) {
  while (rows > 0 && times > 0) {
    const std::int64_t count = buckets_ ? 1 : times;
    const std::int64_t length = buckets_ ? lengths_.front() : 0;
    if (buckets_) lengths_.pop_front();
    if (Replay* const replay = replay_for(rows, length)) {
      replay->run(model_.device().state().main_stream(), count);
    } else {
      for (std::int64_t i = 0; i < count; ++i) step(rows, length);
    }
    times -= count;
  }
}

void StepRunner::reserve() {
  begin(index_range(0, batch_size_), {.training = training_});
  if (replay_for(batch_size_) != nullptr) {
    if (samples_ % batch_size_ != 0) replay_for(samples_ % batch_size_);
    return;
  }
  feed_->acquire(batch_size_);
  if (!training_) return step(batch_size_);
  try_step({model_, with_class_weights(model_, feed_->take(batch_size_), class_weight_), totals_}, true);
}

std::int64_t StepRunner::run(std::int64_t wanted) {
  is_at_work_ = true;
  const std::int64_t acquired = feed_->acquire(own_rows(wanted));
  const std::int64_t rows = shared_update_ ? wanted : acquired;
  run_steps(batch_size_, rows / batch_size_);
  run_steps(rows % batch_size_, 1);
  is_at_work_ = false;
  return rows;
}

Logs StepRunner::evaluate() {
  const Shard shard = group_ != nullptr ? group_->shard_of(samples_) : Shard{0, samples_};
  std::vector<std::int64_t> order(shard.count);
  std::iota(order.begin(), order.end(), shard.first);
  totals_.reset();
  if (shard.count > 0) begin(order, {});
  const Device device = model_.device();
  const std::int64_t burst = is_interruptible() ? batch_size_ * (device.is_cpu() ? 1 : 64) : samples_;
  for (std::int64_t left = shard.count; left > 0;) {
    left -= run(std::min(left, burst));
    if (left > 0 && is_interruptible()) device.synchronize();
    check_interruption();
  }
  if (group_ != nullptr) totals_.sums().assign(group_->sum(totals_.sums()));
  return totals_.means();
}

}  // namespace detail

Logs Model::evaluate(const Dataset& data, const EvaluateOptions& options) const {
  detail::objectives_of(*this, "evaluate");
  if (options.sample_weight.defined()) detail::fail("evaluate: a Dataset carries its own sample weights");
  const std::int64_t batch_size = detail::batch_size_for(options.batch_size, data.batch_size());
  const Dataset matched =
      detail::matched_to(*this, detail::checked_not_empty("evaluate", data), detail::Purpose::evaluate);
  const Dataset encoded = detail::with_encoded_text(*this, matched);
  // A metric's sums may depend on the output's shape.
  if (!built() || detail::needs_rehearsal(*this, false)) detail::check_first_batch(*this, encoded, batch_size, false);
  try {
    return detail::StepRunner(*this, encoded, batch_size, false).evaluate();
  } catch (const OutOfMemoryError& error) {
    detail::fail_with_batch_advice(error, std::min(batch_size, encoded.size()), [&](std::int64_t size) {
      detail::StepRunner trial(*this, encoded, size, false);
      const Tensor margin = detail::memory_margin(device(), size);
      trial.reserve();
    });
  }
}

Logs Model::evaluate(TensorList x, TensorList y, const EvaluateOptions& options) const {
  return evaluate(Dataset(x, y, options.sample_weight), {.batch_size = options.batch_size});
}

Logs Model::train_on_batch(TensorList x, TensorList y, TensorList sample_weight) {
  detail::objectives_of(*this, "train_on_batch");
  const Dataset matched =
      detail::matched_to(*this, detail::checked_not_empty("train_on_batch", Dataset(x, y, sample_weight)),
                         detail::Purpose::train_on_batch);
  const Dataset data = detail::with_encoded_text(*this, matched);
  const Sample batch = data.tensors();
  detail::check_samples(*this, {batch, {}});
  const std::vector<Tensor> inputs = detail::tensors_in(batch);

  if (!model_->batch_totals && detail::needs_rehearsal(*this, true)) detail::rehearse(*this, data, data.size(), true);
  const TensorFunction step = detail::batch_step(*this, batch);
  const detail::Totals& totals = detail::batch_totals(*this);
  totals.reset();
  if (detail::can_trace(*this, true)) {
    auto& [plans, arena] = model_->batch_plans;
    const auto entry = plans.find_or_make(detail::batch_plan_version(*this, batch), inputs, [&] {
      return std::make_shared<detail::BatchPlans::Entry>(
          detail::BatchPlans::Entry{detail::make_plan(step, detail::specs_of(inputs), device())});
    });
    if (!entry->replay) {
      if (arena && arena->bytes < entry->plan->arena_bytes() + detail::Replay::bound_bytes(*entry->plan)) {
        plans.for_each([](detail::BatchPlans::Entry& other) { other.replay.reset(); });
        arena.reset();
      }
      entry->replay = std::make_shared<detail::Replay>(entry->plan, arena);
      arena = entry->replay->arena();
    }
    const Graph graph(entry->replay);
    graph(inputs);
  } else {
    // Before the forward pass moves any statistics.
    if (!detail::own_step(*this, true)) detail::check_objectives(*this, batch, data.size(), {});
    step(inputs);
  }
  detail::learn_names(*this, matched.signature());
  return totals.means();
}

Graph Model::training_graph(TensorList x, TensorList y) {
  detail::objectives_of(*this, "training_graph");
  detail::fit_to_inputs(*this, x);
  const Sample batch = detail::sample_of(x, y, {});
  if (detail::own_step(*this, true)) detail::rehearse(*this, Dataset(x, y), batch.x.shape()[0], true);
  return trace(detail::batch_step(*this, batch), detail::tensors_in(batch), device());
}

}  // namespace oribi
