#include "predictor.hpp"

#include <algorithm>
#include <atomic>
#include <deque>

#include "model_state.hpp"
#include "oribi/autograd.hpp"
#include "oribi/detail/prediction_graph.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/ops.hpp"
#include "plan_cache.hpp"
#include "prediction_plan.hpp"
#include "shape_inference.hpp"
#include "text_inputs.hpp"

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

/// What one caller at a time runs any of the plans in.
struct PredictionWorkspace {
  PredictionWorkspace(const DeviceState& device, std::size_t position)
      : number(position), stream(device.create_stream()), weights_ready(device.create_event()) {}

  void run(Replay& replay, TensorList x, const Predictor::Destination& destination) const {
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

  std::size_t number;
  BackendObject stream;
  BackendObject weights_ready;
  std::shared_ptr<Storage> arena;
  std::atomic<bool> is_busy{false};
};

struct CachedPrediction {
  PredictionPlan prediction;
  std::vector<std::unique_ptr<Replay>> replays{};  ///< By workspace.
};

struct Predictor::Caches {
  /// A plan holds no weights and no workspace of its own, so it is small.
  static constexpr std::size_t most_plans = 128;

  std::shared_ptr<CachedPrediction> plan_for(const Model& model, std::uint64_t version, TensorList x) {
    const auto make = [&] {
      const auto forward = [&](const std::vector<Tensor>& inputs) { return forward_pass(model, inputs); };
      return std::make_shared<CachedPrediction>(
          CachedPrediction{{forward, specs_of({x.begin(), x.end()}), model.device(), derived}});
    };
    if (auto found = plans.find_or_make(version, x, make); found->prediction.can_follow_weights()) return found;
    plans.clear();
    return plans.find_or_make(version, x, make);
  }

  PredictionWorkspace& idle_workspace(const DeviceState& device) {
    const auto found = std::ranges::find_if(workspaces, [](const PredictionWorkspace& one) { return !one.is_busy; });
    return found != workspaces.end() ? *found : workspaces.emplace_back(device, workspaces.size());
  }

  Replay& replay_in(PredictionWorkspace& workspace, CachedPrediction& entry) const {
    if (entry.replays.size() <= workspace.number) entry.replays.resize(workspace.number + 1);
    std::unique_ptr<Replay>& replay = entry.replays[workspace.number];
    if (replay) return *replay;
    const std::shared_ptr<const Plan>& plan = entry.prediction.plan();
    const std::int64_t bytes = Replay::bytes_for(*plan);
    if (!workspace.arena || workspace.arena->bytes < bytes) enlarge(workspace, plan->device(), bytes);
    return *(replay = std::make_unique<Replay>(plan, workspace.arena));
  }

  /// Its plans move at once, so that the shapes that they serve still allocate nothing.
  void enlarge(PredictionWorkspace& workspace, DeviceState& device, std::int64_t bytes) const {
    std::vector<CachedPrediction*> moving;
    plans.for_each([&](CachedPrediction& entry) {
      if (workspace.number < entry.replays.size() && std::exchange(entry.replays[workspace.number], nullptr)) {
        moving.push_back(&entry);
      }
    });
    // A GPU's pool keeps each outgrown block, and each move records the plans again.
    if (workspace.arena && !device.is_host() && device.pool().limit() == 0) {
      bytes = std::max(bytes, workspace.arena->bytes * 3 / 2);
    }
    workspace.arena.reset();
    workspace.arena = allocate_storage(device, bytes);
    for (CachedPrediction* entry : moving) {
      entry->replays[workspace.number] = std::make_unique<Replay>(entry->prediction.plan(), workspace.arena);
    }
  }

  std::deque<PredictionWorkspace> workspaces;  ///< As many as have been in use at once.
  DerivedCache derived;
  PlanCache<CachedPrediction> plans{most_plans};
};

Graph prediction_graph(const Model& model, TensorList x) {
  const auto forward = [&](const std::vector<Tensor>& inputs) { return forward_pass(model, inputs); };
  DerivedCache derived;
  PredictionPlan prediction(forward, specs_of({x.begin(), x.end()}), model.device(), derived);
  prediction.follow_weights();
  model.device().synchronize();
  return Graph(std::make_shared<Replay>(prediction.plan()));
}

Predictor::Predictor() = default;
Predictor::~Predictor() = default;

std::unique_lock<LongMutex> Predictor::take_turn() {
  std::unique_lock lock(mutex_);
  if (mutex_.was_abandoned()) {
    [[maybe_unused]] const Caches* const half_changed = caches_.release();  // Not even its destructor may look at it.
    layer_changes_ = 0;
  }
  return lock;
}

std::vector<Tensor> Predictor::as_batch(const Model& model, TensorList x) {
  const auto lock = take_turn();
  return with_batch_axis(model, x);
}

std::vector<Tensor> Predictor::prepare(const Model& model, TensorList x) {
  const auto lock = take_turn();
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
  std::unique_lock lock = take_turn();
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

  if (!caches_) caches_ = std::make_unique<Caches>();
  const std::shared_ptr<CachedPrediction> entry = caches_->plan_for(model, version_, x);
  check_all_indices(model, x);
  entry->prediction.follow_weights();
  PredictionWorkspace& workspace = caches_->idle_workspace(entry->prediction.plan()->device());
  Replay& replay = caches_->replay_in(workspace, *entry);
  workspace.is_busy = true;
  const auto give_back = [](PredictionWorkspace* done) { done->is_busy = false; };
  const std::unique_ptr<PredictionWorkspace, decltype(give_back)> borrowed(&workspace);
  lock.unlock();
  workspace.run(replay, x, destination);
}

}  // namespace oribi::detail
