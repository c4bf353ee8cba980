// An optimizer's state as the flat list that Keras stores: the step count, perhaps the rate, and then the slots.
#pragma once

#include <cstddef>
#include <vector>

#include "oribi/model.hpp"

namespace oribi::keras::detail {

/// The optimizer's live slots for these weights. Keras 2.11 and later alternate the first two of Adam and Adadelta,
/// weight by weight; all others come one kind after another.
std::vector<Tensor> slots_in_keras_order(const Model& model, const std::vector<Tensor>& weights, bool alternates);

/// How many of the variables come before the slots.
std::size_t count_counters(const std::vector<Tensor>& variables);

/// Whether the variables hold a value for each of the slots.
bool fits_slots(const std::vector<Tensor>& variables, const std::vector<Tensor>& slots);

/// For variables that fit.
void restore_optimizer(const Model& model, const std::vector<Tensor>& variables, const std::vector<Tensor>& slots);

}  // namespace oribi::keras::detail
