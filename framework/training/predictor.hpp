#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "graph/prediction_plan.hpp"
#include "oribi/model.hpp"
#include "training/plan_cache.hpp"

namespace oribi::detail {

/// Runs a model's forward pass for any number of threads. They share its plans, and each borrows a workspace.
class Predictor {
 public:
  /// Gives the CPU tensor that is to receive an output of this shape and type. It may be asked more than once.
  using Destination = std::function<Tensor(std::size_t output, const Tensor& like)>;

  /// `x` with a batch axis, if it is a single sample. Another thread may be building the model.
  std::vector<Tensor> as_batch(const Model& model, TensorList x);
  /// Builds the model if need be, and returns the batch `x` in its input shapes.
  std::vector<Tensor> prepare(const Model& model, TensorList x);
  /// Of a CPU batch or sample that needs no preprocessing. For shapes that it has seen, it allocates nothing.
  void predict(const Model& model, TensorList x, const Destination& destination);

 private:
  struct Workspace;
  struct Entry {
    PredictionPlan prediction;
    std::vector<std::shared_ptr<Workspace>> idle;
  };

  /// Looks at the layers again only if some layer or setting has changed.
  void refresh(const Model& model);

  std::mutex mutex_;
  PlanCache<Entry> plans_;
  std::uint64_t layer_changes_ = 0, settings_generation_ = 0;
  std::uint64_t version_ = 0;
  bool traceable_ = false;
};

}  // namespace oribi::detail
