#pragma once

#include <map>
#include <optional>
#include <vector>

#include "oribi/backend/ops.hpp"
#include "oribi/optimizers.hpp"

namespace oribi::detail {

struct Storage;

struct OptimizerState {
  struct Slots {
    Tensor weight;
    std::vector<Tensor> values;
  };

  Config config;  ///< As it was made; `learning_rate` may have changed since.
  backend::Update update;
  LearningRate learning_rate = 0;
  double decay = 0;
  double initial_slot_value = 0;
  std::optional<double> clipnorm, clipvalue, global_clipnorm;

  // On the device of the weights, from the first step on, so that a replayed step needs nothing from the host.
  Tensor iterations;
  Tensor rate;
  std::multimap<const Storage*, Slots> slots;  ///< By the memory of the weight.

  /// Makes `iterations` and `rate` if they do not exist yet.
  void place_on(const Device& device);
  /// Null if the weight has never been updated.
  const Slots* find_slots(const Tensor& weight) const;
  /// Makes them on first use.
  std::vector<Tensor> slots_of(const Tensor& weight);
};

}  // namespace oribi::detail
