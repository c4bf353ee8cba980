#include "training/predictor.hpp"

#include <algorithm>

#include "oribi/autograd.hpp"
#include "oribi/detail/prediction_graph.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/ops.hpp"
#include "training/model_state.hpp"
#include "training/shape_inference.hpp"
#include "training/text_inputs.hpp"

namespace oribi::detail {
namespace {

std::vector<Tensor> forward_pass(const Model& model, TensorList x) {
  const NoGrad no_grad;
  const AddedLosses not_wanted;
  const std::vector<Tensor> inputs = fit_to_inputs(model, with_batch_axis(model, x));
  std::vector<Tensor> results = Model(model).outputs_of(inputs);
  const bool is_fixed = !has_open_length(sample_specs(model.input()));
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Symbolic declared = model.output()[i];
    const Shape& shape = results[i].shape();
    if (shape.rank() == 0 || shape[0] != inputs[0].shape()[0] || (is_fixed && !fits_shape(shape, declared.shape()))) {
      fail(model.name(), " was built to give shape ", declared.shape(), " but gave ", shape);
    }
    results[i] = cast(results[i], declared.dtype());
  }
  return results;
}

void check_all_indices(const Model& model, TensorList x) {
  for (std::size_t i = 0; i < x.size(); ++i) check_input_indices(model, i, x[i]);
}

}  // namespace

struct Predictor::Workspace {
  explicit Workspace(const std::shared_ptr<const Plan>& plan)
      : replay(plan), stream(plan->device().create_stream()), weights_ready(plan->device().create_event()) {}

  void run(TensorList x, const Destination& destination) {
    const std::vector<Tensor>& results = replay.results();
    for (std::size_t i = 0; i < results.size(); ++i) destination(i, results[i]);  // To refuse before work is queued.
    const DeviceState& device = replay.plan().device();
    device.record_event(device.main_stream(), weights_ready.get());
    device.wait_event(stream.get(), weights_ready.get());
    for (std::size_t i = 0; i < x.size(); ++i) upload(replay.inputs()[i], x[i], stream.get());
    replay.run(stream.get());
    for (std::size_t i = 0; i < results.size(); ++i) download(destination(i, results[i]), results[i], stream.get());
    device.wait(stream.get());
  }

  Replay replay;
  BackendObject stream;
  BackendObject weights_ready;
};

Graph prediction_graph(const Model& model, TensorList x) {
  const auto forward = [&](const std::vector<Tensor>& inputs) { return forward_pass(model, inputs); };
  PredictionPlan prediction(forward, specs_of({x.begin(), x.end()}), model.device());
  prediction.follow_weights();
  model.device().synchronize();
  return Graph(std::make_shared<Replay>(prediction.plan()));
}

std::vector<Tensor> Predictor::as_batch(const Model& model, TensorList x) {
  const std::lock_guard lock(mutex_);
  return with_batch_axis(model, x);
}

std::vector<Tensor> Predictor::prepare(const Model& model, TensorList x) {
  const std::lock_guard lock(mutex_);
  return fit_to_inputs(model, x);
}

void Predictor::refresh(const Model& model) {
  const std::uint64_t changes = layer_changes();
  const std::uint64_t generation = compute_settings().generation;
  if (changes == layer_changes_ && generation == settings_generation_) return;
  version_ = plan_version(model);
  traceable_ = can_trace(model, false);
  layer_changes_ = changes;
  settings_generation_ = generation;
}

void Predictor::predict(const Model& model, TensorList x, const Destination& destination) {
  if (std::ranges::any_of(x, is_text)) {
    return predict(model, encoded_inputs(model, prepare(model, as_batch(model, x))), destination);
  }
  std::unique_lock lock(mutex_);
  if (!model.built()) fit_to_inputs(model, x);
  refresh(model);
  if (!traceable_) {
    // Layers that cannot be traced may keep state on the host, so their callers take turns.
    check_all_indices(model, fit_to_inputs(model, with_batch_axis(model, x)));
    const std::vector<Tensor> results = forward_pass(model, x);
    for (std::size_t i = 0; i < results.size(); ++i) destination(i, results[i]);
    for (std::size_t i = 0; i < results.size(); ++i) {
      download(destination(i, results[i]), results[i], results[i].device().state().main_stream());
      results[i].device().synchronize();
    }
    return;
  }

  const std::shared_ptr<Entry> entry = plans_.find_or_make(version_, x, [&] {
    const auto forward = [&](const std::vector<Tensor>& inputs) { return forward_pass(model, inputs); };
    return std::make_shared<Entry>(Entry{{forward, specs_of({x.begin(), x.end()}), model.device()}, {}});
  });
  check_all_indices(model, x);
  // Besides the cache, each caller holds the entry. While another one runs, the weights may have been read, not
  // changed.
  if (entry.use_count() == 2) entry->prediction.follow_weights();
  if (entry->idle.empty()) entry->idle.push_back(std::make_shared<Workspace>(entry->prediction.plan()));
  std::shared_ptr<Workspace> workspace = std::move(entry->idle.back());
  entry->idle.pop_back();
  lock.unlock();
  workspace->run(x, destination);
  lock.lock();
  entry->idle.push_back(std::move(workspace));
}

}  // namespace oribi::detail
