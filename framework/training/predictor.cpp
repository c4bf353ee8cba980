#include "training/predictor.hpp"

#include <algorithm>

#include "oribi/autograd.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/ops.hpp"
#include "training/model_state.hpp"

namespace oribi {
namespace detail {

struct Predictor::Workspace {
  explicit Workspace(const std::shared_ptr<const Plan>& plan)
      : replay(plan), stream(plan->device().create_stream()), weights_ready(plan->device().create_event()) {}

  void run(const Tensor& x, const Tensor& output) {
    const DeviceState& device = replay.plan().device();
    device.record_event(device.main_stream(), weights_ready.get());
    device.wait_event(stream.get(), weights_ready.get());
    upload(replay.inputs().front(), x, stream.get());
    replay.run(stream.get());
    download(output, replay.results().front(), stream.get());
    device.wait(stream.get());
  }

  Replay replay;
  BackendObject stream;
  BackendObject weights_ready;
};

// Preprocessing may resize, so with it only the rank and the channels tell.
bool Predictor::is_one_sample(const Model& model, const Tensor& x) {
  const std::lock_guard lock(mutex_);
  const std::optional<Shape>& input = model.model_state().input;
  if (!input || x.rank() != input->rank() || x.rank() == 0) return false;
  return x.shape() == *input || (!model.preprocessing().empty() && x.shape()[-1] == (*input)[-1]);
}

Tensor Predictor::prepare(const Model& model, const Tensor& x) {
  const std::lock_guard lock(mutex_);
  return fit_to_input(model, x);
}

void Predictor::predict(const Model& model, const Tensor& x, const Tensor& output) {
  const auto forward = [&](const std::vector<Tensor>& inputs) {
    const NoGrad no_grad;
    Model handle = model;
    const Tensor result = handle(inputs.front());
    if (result.shape() != output.shape()) {
      fail(model.name(), " was built to give shape ", model.output_shape(), " but gave ", result.shape());
    }
    return std::vector{cast(result, output.dtype())};
  };
  std::unique_lock lock(mutex_);
  // Layers that cannot be traced may keep state on the host, so their callers take turns.
  if (!can_trace(model, false)) return output.assign(forward({x}).front());

  const std::shared_ptr<Entry> entry = plans_.find_or_make(model, {spec_of(x)}, [&] {
    return std::make_shared<Entry>(Entry{make_plan(forward, {spec_of(x)}, model.device()), {}});
  });
  if (entry->idle.empty()) entry->idle.push_back(std::make_shared<Workspace>(entry->plan));
  std::shared_ptr<Workspace> workspace = std::move(entry->idle.back());
  entry->idle.pop_back();
  lock.unlock();
  workspace->run(x, output);
  lock.lock();
  entry->idle.push_back(std::move(workspace));
}

}  // namespace detail

namespace {

Tensor empty_predictions(const Model& model, std::int64_t samples) {
  const std::vector<detail::TensorSpec>& outputs = model.model_state().outputs;
  return empty(model.output_shape().erase(0).insert(0, samples),
               outputs.empty() ? model.state().dtype : outputs.back().dtype);
}

}  // namespace

Tensor Model::predict(const Tensor& x, const PredictOptions& options) const {
  const std::int64_t batch_size = detail::batch_size_for(options.batch_size, {});
  const Tensor host = stop_gradient(x).to(Device());
  const Tensor batch = model_->predictor.is_one_sample(*this, host) ? expand_dims(host, 0) : host;
  if (!preprocessing().empty()) return predict(Dataset(batch), options);

  const Tensor inputs = model_->predictor.prepare(*this, batch);
  const std::int64_t samples = inputs.shape()[0];
  Tensor output = empty_predictions(*this, samples);
  for (std::int64_t first = 0, end = 0; first < samples; first = end) {
    end = first + std::min(batch_size, samples - first);
    model_->predictor.predict(*this, inputs.rows(first, end), output.rows(first, end));
  }
  return output;
}

Tensor Model::predict(const Dataset& data, const PredictOptions& options) const {
  const std::int64_t batch_size = detail::batch_size_for(options.batch_size, data.batch_size());
  Dataset batches = detail::with_preprocessing(*this, data).batch(batch_size);
  if (data.size() <= batch_size) batches = batches.prefetch(0);
  Tensor output;
  std::int64_t done = 0;
  for (const Sample& batch : batches) {
    const Tensor inputs = model_->predictor.prepare(*this, batch.x);
    if (!output.defined()) output = empty_predictions(*this, data.size());
    model_->predictor.predict(*this, inputs, output.rows(done, done + inputs.shape()[0]));
    done += inputs.shape()[0];
  }
  return output.defined() ? output : empty_predictions(*this, 0);
}

}  // namespace oribi
