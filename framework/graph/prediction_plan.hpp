#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "graph/trace.hpp"

namespace oribi::detail {

/// A plan that folds and packs its weights once, and again only after they have changed.
class PredictionPlan {
 public:
  PredictionPlan(const TensorFunction& function, const std::vector<TensorSpec>& inputs, const Device& device);

  const std::shared_ptr<const Plan>& plan() const { return plan_; }
  /// Queues that work on the main stream if it is due. Call it before a run, while no other is under way.
  void follow_weights();

 private:
  std::uint64_t weights_version() const;

  std::vector<std::shared_ptr<Storage>> weights_;
  std::optional<std::uint64_t> version_;
  std::optional<Replay> folding_;
  std::shared_ptr<const Plan> plan_;
};

}  // namespace oribi::detail
