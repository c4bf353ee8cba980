#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "oribi/model.hpp"
#include "training/plan_cache.hpp"

namespace oribi::detail {

/// Runs a model's forward pass for any number of threads. They share its plans, and each borrows a workspace.
class Predictor {
 public:
  /// Whether `x` lacks the batch axis. Another thread may be building the model.
  bool is_one_sample(const Model& model, const Tensor& x);
  /// Builds the model if need be, and returns `x` in its input shape.
  Tensor prepare(const Model& model, const Tensor& x);
  /// From a prepared CPU batch into CPU rows.
  void predict(const Model& model, const Tensor& x, const Tensor& output);

 private:
  struct Workspace;
  struct Entry {
    std::shared_ptr<const Plan> plan;
    std::vector<std::shared_ptr<Workspace>> idle;
  };

  std::mutex mutex_;
  PlanCache<Entry> plans_;
};

}  // namespace oribi::detail
