#include "training/step.hpp"

#include <algorithm>
#include <numeric>

#include "graph/tracer.hpp"
#include "ops/apply.hpp"
#include "ops/indices.hpp"
#include "oribi/autograd.hpp"
#include "oribi/detail/checks.hpp"

namespace oribi {
namespace detail {
namespace {

void update_weights(const Model& model, const Optimizer& optimizer, const Tensor& losses) {
  const std::vector<Tensor> weights = model.trainable_weights();
  // The gradient of the mean, as a constant, which saves the kernels that would spread it.
  const Tensor share = full(losses.shape(), 1 / static_cast<double>(losses.size()), losses.dtype(), losses.device());
  optimizer.apply_gradients(gradients(losses, weights, share), weights);
}

Sample with_class_weights(const Model& model, Sample batch, const ClassWeights& class_weight) {
  if (class_weight.empty()) return batch;
  if (batch.weight.defined()) fail("fit takes class_weight or sample weights, not both");
  const std::int64_t classes = std::max<std::int64_t>(model.output_shape()[-1], 2);
  std::vector<double> table(classes, 1);
  for (const auto& [label, weight] : class_weight) {
    if (label < 0 || label >= classes) {
      fail("class_weight names class ", label, ", but the classes are [0, ", classes, ")");
    }
    table[label] = checked_not_negative("a class weight", weight);
  }
  Tensor labels = batch.y;
  if (labels.rank() > 1 && labels.shape()[-1] == 1) {
    labels = squeeze(labels, -1);
  } else if (labels.rank() == model.output_shape().rank() && labels.rank() > 1) {
    labels = argmax(labels);
  }
  if (is_floating(labels.dtype())) labels = floor(labels + 0.5);
  batch.weight = oribi::take(cast(Tensor({classes}, table), model.state().dtype), labels);
  return batch;
}

const Totals& batch_totals(const Model& model) {
  std::optional<Totals>& totals = model.model_state().batch_totals;
  return totals ? *totals : totals.emplace(compiled_options(model, "train_on_batch"), model.device());
}

/// The step of `train_on_batch` on x, y and perhaps weights.
TensorFunction batch_step(Model& model) {
  return [&model, &totals = batch_totals(model)](const std::vector<Tensor>& in) {
    compute_step(model, {in[0], in[1], in.size() > 2 ? in[2] : Tensor()}, true, totals);
    return std::vector<Tensor>{};
  };
}

}  // namespace

void compute_step(Model& model, const Sample& batch, bool training, const Totals& totals) {
  const CompileOptions& compiled = compiled_options(model, "a step");
  std::optional<NoGrad> no_grad;
  if (!training) no_grad.emplace();
  const Tensor predictions = model(fit_to_input(model, batch.x), training);

  const OpScope scope("loss");
  Tensor losses = compiled.loss.per_sample(batch.y, predictions, batch.weight);
  // A loss that is already a mean must still count once for each sample, or a short batch would weigh too much.
  if (losses.rank() == 0) losses = broadcast_to(losses, {batch.x.shape()[0]});
  if (const Tensor penalty = model.regularization_loss(); penalty.defined()) losses = losses + penalty;
  totals.add(0, losses);
  for (std::size_t i = 0; i < compiled.metrics.size(); ++i) {
    const NoGrad only_reported;
    const OpScope metric_scope(compiled.metrics[i].name());
    const Tensor values = compiled.metrics[i].per_sample(batch.y, predictions);
    totals.add(i + 1, values.rank() == 0 ? broadcast_to(values, {batch.x.shape()[0]}) : values);
  }
  if (training) update_weights(model, compiled.optimizer, losses);
}

void check_samples(const Model& model, const Sample& samples) {
  fit_to_input(model, samples.x);
  const Loss& loss = compiled_options(model, "training").loss;
  if (!samples.y.defined()) fail("the loss ", loss.name(), " needs targets, but the data has none");
  if (loss.name() == "sparse_categorical_crossentropy" && model.output_shape().rank() > 1) {
    const std::int64_t classes = model.output_shape()[-1];
    check_indices(text("the model has ", classes, " classes, but label"), samples.y, classes);
  }
  if (loss.name() == "binary_crossentropy" && samples.y.size() > 0) {
    for (const double extreme : {min(samples.y).item(), max(samples.y).item()}) {
      checked_fraction("binary_crossentropy: a target", extreme);
    }
  }
}

void check_first_sample(const Model& model, const Dataset& data, const ClassWeights& class_weight) {
  const Sample first = with_preprocessing(model, data).take(1).prefetch(0).tensors();
  check_samples(model, first);

  // Stand-ins for all of the samples, so that a message has the shapes that the user knows.
  Tracer tracer(Device{});
  const auto all_like = [&](const Shape& batch, DType dtype) {
    return tracer.add_input(batch.erase(0).insert(0, data.size()), dtype);
  };
  const Tensor predictions = all_like(model.output_shape(), model.state().dtype);
  Sample all{.y = all_like(first.y.shape(), first.y.dtype())};
  if (first.weight.defined()) all.weight = all_like(first.weight.shape(), first.weight.dtype());
  all = with_class_weights(model, all, class_weight);
  // The user's own functions are left out: they may have effects, or read values.
  const CompileOptions& compiled = compiled_options(model, "training");
  if (!compiled.loss.config().has("custom")) compiled.loss.per_sample(all.y, predictions, all.weight);
  for (const Metric& metric : compiled.metrics) {
    if (metric.is_builtin()) metric.per_sample(all.y, predictions);
  }
}

Dataset checked_not_empty(const char* who, const Dataset& data) {
  if (data.size() == 0) fail(who, " got no samples");
  return data;
}

StepRunner::StepRunner(const Model& model, const Dataset& data, std::int64_t batch_size, bool training,
                       ClassWeights class_weight)
    : model_(model),
      samples_(data.size()),
      batch_size_(std::min(batch_size, samples_)),
      training_(training),
      class_weight_(std::move(class_weight)),
      totals_(compiled_options(model, "a step"), model.device()),
      feed_(Feed::make(with_preprocessing(model, data), model.device(), batch_size_,
                       [model](const Sample& samples) { check_samples(model, samples); })) {}

void StepRunner::step(std::int64_t rows) {
  compute_step(model_, with_class_weights(model_, feed_->take(rows), class_weight_), training_, totals_);
}

void StepRunner::run_steps(std::int64_t rows, std::int64_t times) {
  if (rows == 0 || times == 0) return;
  if (const std::uint64_t version = plan_version(model_); version != plan_version_) {
    replays_.clear();
    traceable_ = can_trace(model_, true);
    plan_version_ = version;
  }
  if (!traceable_) {
    for (std::int64_t i = 0; i < times; ++i) step(rows);
    return;
  }
  auto found = replays_.find(rows);
  if (found == replays_.end()) {
    const auto traced_step = [&](const std::vector<Tensor>& /*inputs*/) {
      step(rows);
      return std::vector<Tensor>{};
    };
    const auto largest_arena = replays_.empty() ? nullptr : replays_.rbegin()->second.arena();
    found = replays_.try_emplace(rows, make_plan(traced_step, {}, model_.device()), largest_arena).first;
  }
  found->second.run(model_.device().state().main_stream(), times);
}

std::int64_t StepRunner::run(std::int64_t wanted) {
  const std::int64_t rows = feed_->acquire(wanted);
  run_steps(batch_size_, rows / batch_size_);
  run_steps(rows % batch_size_, 1);
  return rows;
}

Logs StepRunner::evaluate() {
  std::vector<std::int64_t> order(samples_);
  std::iota(order.begin(), order.end(), 0);
  totals_.reset();
  feed_->begin(order, {});
  for (std::int64_t left = samples_; left > 0;) left -= run(left);
  return totals_.means();
}

}  // namespace detail

Logs Model::evaluate(const Dataset& data, const EvaluateOptions& options) const {
  detail::compiled_options(*this, "evaluate");
  if (options.sample_weight.defined()) detail::fail("evaluate: a Dataset carries its own sample weights");
  const std::int64_t batch_size = detail::batch_size_for(options.batch_size, data.batch_size());
  return detail::StepRunner(*this, detail::checked_not_empty("evaluate", data), batch_size, false).evaluate();
}

Logs Model::evaluate(const Tensor& x, const Tensor& y, const EvaluateOptions& options) const {
  return evaluate(Dataset(x, y, options.sample_weight), {.batch_size = options.batch_size});
}

Logs Model::train_on_batch(const Tensor& x, const Tensor& y, const Tensor& sample_weight) {
  detail::compiled_options(*this, "train_on_batch");
  const Dataset data(x, y, sample_weight);
  const Sample batch = detail::with_preprocessing(*this, detail::checked_not_empty("train_on_batch", data)).tensors();
  detail::check_samples(*this, batch);
  std::vector<Tensor> inputs{batch.x, batch.y};
  if (batch.weight.defined()) inputs.push_back(batch.weight);

  const TensorFunction step = detail::batch_step(*this);
  const detail::Totals& totals = detail::batch_totals(*this);
  totals.reset();
  if (detail::can_trace(*this, true)) {
    const std::vector<detail::TensorSpec> specs = detail::specs_of(inputs);
    const Graph graph(model_->batch_plans.find_or_make(
        *this, specs, [&] { return std::make_shared<detail::Replay>(detail::make_plan(step, specs, device())); }));
    graph(inputs);
  } else {
    detail::check_first_sample(*this, data);  // Before the forward pass moves any statistics.
    step(inputs);
  }
  return totals.means();
}

Graph Model::training_graph(const Tensor& x, const Tensor& y) {
  detail::compiled_options(*this, "training_graph");
  detail::fit_to_input(*this, x);
  return trace(detail::batch_step(*this), {x, y}, device());
}

}  // namespace oribi
