#include "weights/optimizer_variables.hpp"

#include <algorithm>

#include "oribi/detail/model_access.hpp"
#include "vocabulary.hpp"

namespace oribi::keras::detail {

std::vector<Tensor> slots_in_keras_order(const Model& model, const std::vector<Tensor>& weights, bool alternates) {
  const auto by_weight =
      mapped(weights, [&](const Tensor& weight) { return oribi::detail::optimizer_slots(model, weight); });
  const bool has_pairs = is_among(model.optimizer().config()["class_name"].as_string(), {"Adadelta", "Adam", "AdamW"});
  const std::size_t paired = alternates && has_pairs ? 2 : 0;
  std::vector<Tensor> slots;
  for (const std::vector<Tensor>& own : by_weight) slots.insert(slots.end(), own.data(), own.data() + paired);
  for (std::size_t kind = paired; !by_weight.empty() && kind < by_weight.front().size(); ++kind) {
    for (const std::vector<Tensor>& own : by_weight) slots.push_back(own[kind]);
  }
  return slots;
}

std::size_t count_counters(const std::vector<Tensor>& variables) {
  std::size_t count = 0;
  while (count < std::min<std::size_t>(variables.size(), 2) && variables[count].rank() == 0) ++count;
  return count;
}

bool fits_slots(const std::vector<Tensor>& variables, const std::vector<Tensor>& slots) {
  const std::size_t first = count_counters(variables);
  if (variables.size() < first + slots.size()) return false;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (variables[first + i].shape() != slots[i].shape()) return false;
  }
  // Keras 2 also stores what it does not use: SGD's momenta without a momentum, and one number for each of amsgrad's.
  return slots.empty() || std::all_of(variables.data() + first + slots.size(), variables.data() + variables.size(),
                                      [](const Tensor& unused) { return unused.size() == 1; });
}

void restore_optimizer(const Model& model, const std::vector<Tensor>& variables, const std::vector<Tensor>& slots) {
  const std::size_t first = count_counters(variables);
  if (first > 0) {
    constexpr double most = 1e18;
    const double steps = variables[0].item();
    if (!(steps >= 0 && steps < most)) fail("its count of steps is ", steps);
    oribi::detail::set_optimizer_iterations(model, static_cast<std::int64_t>(steps));
  }
  // The config has the first rate if the optimizer was given by name.
  if (first > 1 && model.optimizer().config()["config"]["learning_rate"].is_number()) {
    model.optimizer().set_learning_rate(variables[1].item());
  }
  for (std::size_t i = 0; i < slots.size(); ++i) slots[i].assign(variables[first + i]);
}

}  // namespace oribi::keras::detail
