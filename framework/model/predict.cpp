// The ways to ask a model for predictions.
#include <algorithm>

#include "model_state.hpp"
#include "oribi/autograd.hpp"
#include "oribi/detail/batch_advice.hpp"
#include "oribi/detail/declaring_layer.hpp"
#include "oribi/detail/interruption.hpp"
#include "oribi/detail/text.hpp"
#include "shape_inference.hpp"

namespace oribi {
namespace {

using detail::fail;

/// Collects the outputs of batch after batch. The first tells their shapes, which may depend on the inputs'.
class Predictions {
 public:
  Predictions(const Model& model, std::int64_t samples, bool is_trial)
      : model_(&model), samples_(samples), queue_(model, is_trial) {}

  void add(TensorList batch) {
    if (done_ > 0) detail::check_interruption();
    const std::int64_t end = done_ + batch[0].shape()[0];
    queue_.add(batch, [&](std::size_t i, const Tensor& like) {
      const Shape shape = like.shape().erase(0).insert(0, samples_);
      if (i == outputs_.size()) outputs_.push_back(empty(shape, like.dtype()));
      if (outputs_[i].shape() != shape) fail(model_->name(), " gave shapes ", outputs_[i].shape(), " and ", shape);
      return outputs_[i].rows(done_, end);
    });
    done_ = end;
  }

  std::vector<Tensor> finish() {
    queue_.finish();
    if (samples_ > 0) return outputs_;
    for (const auto& [shape, dtype] : detail::sample_specs(model_->output())) {
      outputs_.push_back(empty(detail::with_open_lengths(shape, 0).insert(0, 0), dtype));
    }
    return outputs_;
  }

 private:
  const Model* model_;
  std::int64_t samples_;
  std::int64_t done_ = 0;
  std::vector<Tensor> outputs_;
  detail::Predictor::Queue queue_;
};

/// Adds the first `samples` to the predictions, in batches of a size.
using BatchSource = std::function<void(Predictions& predictions, std::int64_t samples, std::int64_t batch_size)>;

[[noreturn]] void advise_on_prediction(const OutOfMemoryError& error, const Model& model, std::int64_t samples,
                                       std::int64_t batch_size, const BatchSource& add_batches) {
  detail::fail_with_batch_advice(error, model, std::min(batch_size, samples), [&](std::int64_t size) {
    Predictions trial(model, samples, true);
    add_batches(trial, detail::samples_for_trial(samples, size), size);
  });
}

std::vector<Tensor> predict_batches(const Model& model, std::int64_t samples, std::int64_t batch_size,
                                    const BatchSource& add_batches) try {
  Predictions predictions(model, samples, false);
  add_batches(predictions, samples, batch_size);
  return predictions.finish();
} catch (const OutOfMemoryError& error) {
  advise_on_prediction(error, model, samples, batch_size, add_batches);
}

BatchSource batches_of(const std::vector<Tensor>& inputs) {
  return [&inputs](Predictions& predictions, std::int64_t samples, std::int64_t batch_size) {
    std::vector<Tensor> rows(inputs.size());
    for (std::int64_t first = 0, end = 0; first < samples; first = end) {
      end = first + std::min(batch_size, samples - first);
      for (std::size_t i = 0; i < inputs.size(); ++i) rows[i] = inputs[i].rows(first, end);
      predictions.add(rows);
    }
  };
}

std::vector<Tensor> inputs_on_host(TensorList x) {
  return detail::mapped(x, [](const Tensor& input) { return stop_gradient(input).to(Device()); });
}

bool has_no_batch_axis(const Model& model) {
  const auto* only =
      model.layers().size() == 1 ? dynamic_cast<const detail::DeclaringLayer*>(&*model.layers()[0]) : nullptr;
  return only != nullptr && only->is_unbatched();
}

Tensor only_prediction(const Model& model, const std::vector<Tensor>& outputs) {
  if (outputs.size() > 1) fail(model.name(), " has ", outputs.size(), " outputs: use predict_all");
  return outputs.front();
}

const Tensor& checked_destination(const Model& model, TensorList outputs, std::size_t index, const Tensor& like) {
  if (const std::size_t count = model.model_state().graph.outputs.size(); outputs.size() != count) {
    fail("predict_into: ", model.name(), " has ", count, " outputs, but got tensors for ", outputs.size());
  }
  const Tensor& output = outputs[index];
  const Shape& shape = like.shape();
  if (output.dtype() != like.dtype() ||
      (output.shape() != shape && (shape[0] != 1 || output.shape() != shape.erase(0)))) {
    fail("predict_into: output ", index, " is ", like.dtype(), shape, ", but its tensor is ", output.dtype(),
         output.shape());
  }
  if (!output.device().is_cpu()) fail("predict_into writes to the CPU, but a tensor is on ", output.device().name());
  detail::check_writable("predict_into", output);
  return output;
}

}  // namespace

std::vector<Tensor> Model::predict_all(TensorList x, const PredictOptions& options) const {
  const std::int64_t batch_size = detail::batch_size_for(options.batch_size, {});
  const std::vector<Tensor> batch = model_->predictor.as_batch(*this, inputs_on_host(x));
  if (detail::needs_matching(*this, batch)) return predict_all(Dataset(batch), options);

  const std::vector<Tensor> inputs = model_->predictor.prepare(*this, batch);
  std::vector<Tensor> outputs = predict_batches(*this, inputs[0].shape()[0], batch_size, batches_of(inputs));
  if (batch[0].rank() > x[0].rank() && has_no_batch_axis(*this)) {
    for (Tensor& output : outputs) output = output[0];
  }
  return outputs;
}

std::vector<Tensor> Model::predict_all(const Dataset& data, const PredictOptions& options) const {
  const std::int64_t batch_size = detail::batch_size_for(options.batch_size, data.batch_size());
  const Dataset matched = detail::matched_to(*this, data, detail::Purpose::predict);
  return predict_batches(*this, data.size(), batch_size,
                         [&](Predictions& predictions, std::int64_t samples, std::int64_t size) {
                           Dataset batches = (samples < matched.size() ? matched.take(samples) : matched).batch(size);
                           if (samples <= size) batches = batches.prefetch(0);
                           for (const Sample& batch : batches)
                             predictions.add(model_->predictor.prepare(*this, batch.inputs()));
                         });
}

Tensor Model::predict(TensorList x, const PredictOptions& options) const {
  return only_prediction(*this, predict_all(x, options));
}

Tensor Model::predict(const Dataset& data, const PredictOptions& options) const {
  return only_prediction(*this, predict_all(data, options));
}

void Model::predict_into(TensorList x, TensorList outputs) const {
  // Two pointers, which std::function holds without allocating.
  const auto destination = [this, &outputs](std::size_t index, const Tensor& like) {
    return checked_destination(*this, outputs, index, like);
  };
  if (!detail::needs_matching(*this, x)) {
    const bool on_host = std::ranges::all_of(x, [](const Tensor& input) { return input.device().is_cpu(); });
    try {
      detail::Predictor::Queue queue(*this);
      queue.add(on_host ? x : TensorList(inputs_on_host(x)), destination);
      return queue.finish();
    } catch (const OutOfMemoryError& error) {
      const std::vector<Tensor> inputs = model_->predictor.as_batch(*this, inputs_on_host(x));
      advise_on_prediction(error, *this, inputs[0].shape()[0], inputs[0].shape()[0], batches_of(inputs));
    }
  }
  const std::vector<Tensor> results = predict_all(x);
  for (std::size_t i = 0; i < results.size(); ++i) destination(i, results[i]);
  for (std::size_t i = 0; i < results.size(); ++i) detail::download(outputs[i], results[i], nullptr);
}

}  // namespace oribi
