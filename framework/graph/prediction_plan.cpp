#include "graph/prediction_plan.hpp"

#include <utility>

#include "graph/folding.hpp"

namespace oribi::detail {

PredictionPlan::PredictionPlan(const TensorFunction& function, const std::vector<TensorSpec>& inputs,
                               const Device& device) {
  Recording recording = record(function, inputs, device);
  const std::vector<RecordedBuffer> traced = recording.buffers;
  Recording folded = fold_constants(recording);
  for (std::size_t i = 0; i < traced.size(); ++i) {
    if (traced[i].storage && recording.buffers[i].is_constant) weights_.push_back(traced[i].storage);
  }
  if (!folded.nodes.empty()) folding_.emplace(std::make_shared<const Plan>(std::move(folded)));
  plan_ = std::make_shared<const Plan>(std::move(recording));
}

// Both counts only grow, so their sum tells of any change.
std::uint64_t PredictionPlan::weights_version() const {
  std::uint64_t sum = 0;
  for (const auto& weight : weights_) sum += weight->version + weight->exposures.load(std::memory_order_relaxed);
  return sum;
}

void PredictionPlan::follow_weights() {
  const std::uint64_t version = weights_version();
  if (version_ == version) return;
  void* const stream = plan_->device().main_stream();
  if (folding_) folding_->run(stream);
  plan_->prepare(stream);
  version_ = version;
}

}  // namespace oribi::detail
