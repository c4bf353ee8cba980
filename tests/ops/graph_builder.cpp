#include "graph_builder.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "oribi/ops.hpp"

namespace oribi::testing {

using Id = GraphBuilder::Id;

GraphBuilder::GraphBuilder(std::uint64_t seed)
    : random(seed),
      graph_{seed},
      exact_{SeedGenerator(seed, Device())},
      perturbed_{SeedGenerator(seed, Device()), true},
      is_aligned_(one_in(2)) {
  const Shape shape = first_shape();
  largest_ = std::max<std::int64_t>(shape.size() * 3 / 2, 3000);
  wanted_ = is_large() ? random.integer(2, 6) : one_of({2, 4, 6, 8, 12, 20});
  graph_.order = static_cast<int>(is_large() ? one_of({0, 1, 1, 1, 2}) : one_of({0, 1, 2, 2}));
  kept_.push_back(variable(shape));
}

// The large ones lie on both sides of the sizes at which rows are split, values are computed again, and maps join long
// reductions.
Shape GraphBuilder::first_shape() {
  const auto among = [&](const std::vector<Shape>& shapes) { return shapes[random.integer(0, std::ssize(shapes))]; };
  if (one_in(24)) {
    if (!is_aligned_) return among({{257, 259}, {3, 22001}, {22003, 3}, {3, 47, 45, 11}, {523, 509}, {131, 5, 103}});
    return among({{8, 32, 32, 8}, {4, 16388}, {16400, 4}, {1028, 256}, {16, 32, 32, 16}, {4100, 68}, {16388, 64}});
  }
  if (one_in(6)) {
    if (!is_aligned_) return among({{5, 301}, {515, 3}, {2, 13, 11, 9}, {3, 259, 5}, {4099}, {67, 65}});
    return among({{4, 1028}, {520, 8}, {2, 12, 12, 16}, {2, 264, 8}, {8200}, {64, 72}});
  }
  std::vector<std::int64_t> lengths(one_of({1, 2, 2, 3, 4, 4}));
  for (std::int64_t& own : lengths) own = length();
  if (lengths.size() == 4) lengths = {one_of({1, 2}), std::min<std::int64_t>(lengths[1], 8), lengths[2], lengths[3]};
  return Shape(lengths);
}

std::int64_t GraphBuilder::one_of(std::initializer_list<std::int64_t> choices) {
  return choices.begin()[random.integer(0, std::ssize(choices))];
}

std::int64_t GraphBuilder::length() {
  return is_aligned_ ? one_of({4, 4, 8, 8, 12, 16}) : one_of({1, 2, 3, 5, 7, 9, 13});
}

Id GraphBuilder::leaf(const Tensor& data, Role role) {
  const char* name = role == Role::variable ? "variable " : "constant ";
  if (role == Role::state) name = "state ";
  graph_.steps.push_back({.text = name + data.shape().to_string(),
                          .role = role,
                          .data = data,
                          .is_captured = role == Role::state || (!kept_.empty() && one_in(3))});
  for (RandomGraph::Run* run : {&exact_, &perturbed_})
    run->values.push_back(role == Role::indices ? data : cast(data, DType::float64));
  return graph_.steps.size() - 1;
}

Id GraphBuilder::variable(const Shape& shape, double limit) {
  return leaf(random.uniform_tensor(shape, -limit, limit),
              kept_.empty() || !one_in(4) ? Role::variable : Role::constant);
}

Id GraphBuilder::indices(const Shape& shape, std::int64_t count) {
  std::vector<std::int32_t> values(shape.size());
  for (std::int32_t& index : values) index = static_cast<std::int32_t>(random.integer(0, count));
  return leaf(Tensor(shape, values), Role::indices);
}

Id GraphBuilder::state(const Shape& shape) {
  const auto found = std::ranges::find(states_, shape, [&](Id id) { return this->shape(id); });
  if (found != states_.end() && !one_in(6)) return *found;
  return states_.emplace_back(leaf(random.uniform_tensor(shape, -2, 2), Role::state));
}

Id GraphBuilder::pick() { return one_in(3) ? kept_[random.integer(0, std::ssize(kept_))] : kept_.back(); }

Id GraphBuilder::partner(const Shape& shape) {
  std::vector<Id> alike;
  std::ranges::copy_if(kept_, std::back_inserter(alike), [&](Id id) { return this->shape(id) == shape; });
  return alike.empty() || one_in(4) ? variable(shape) : alike[random.integer(0, std::ssize(alike))];
}

Id GraphBuilder::broadcast_partner(Shape shape) {
  if (one_in(2)) return partner(shape);
  for (int axis = 0; axis < shape.rank(); ++axis) shape[axis] = one_in(2) ? 1 : shape[axis];
  while (shape.rank() > 0 && shape[0] == 1 && !one_in(3)) shape = shape.erase(0);
  return partner(shape);
}

Id GraphBuilder::add(std::string text, std::vector<Id> operands, RandomGraph::Function function) {
  RandomGraph::Step& step =
      graph_.steps.emplace_back(RandomGraph::Step{std::move(text), std::move(operands), std::move(function)});
  for (RandomGraph::Run* run : {&exact_, &perturbed_}) run->values.push_back(run->evaluate(graph_.steps));
  step.text += " " + exact_.values.back().shape().to_string();
  return graph_.steps.size() - 1;
}

Id GraphBuilder::masked(Id x, const Tensor& is_safe) {
  if (min(is_safe).item() > 0) return x;
  return add("mask", {x, leaf(cast(is_safe, DType::float32), Role::constant)},
             [](const Tensors& both, const SeedGenerator& /*generator*/) { return both[0] * both[1]; });
}

void GraphBuilder::keep(Id x) {
  const std::vector<double> exact = value(x).values();
  const std::vector<double> perturbed = perturbed_.values[x].values();
  double squares = 0;
  double errors = 0;
  double worst = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    squares += exact[i] * exact[i];
    errors += (exact[i] - perturbed[i]) * (exact[i] - perturbed[i]);
    worst = std::max(worst, std::abs(exact[i] - perturbed[i]));
  }
  const double size = std::sqrt(squares / static_cast<double>(exact.size()));
  const double factor = size > 0.2 && size < 2.5 ? 1 : std::exp2(-std::round(std::log2(size)));
  const auto [lowest, highest] = std::ranges::minmax(exact);
  const bool is_sound = size > 1e-4 && std::sqrt(errors / squares) < graph_tolerance / 16 &&
                        worst * factor < margin / 16 && std::max(-lowest, highest) * factor < 24;
  if (!is_sound || !fits(value(x).size()) || (exact.size() > 1 && highest - lowest < size / 100)) return;
  const auto scale = [factor](const Tensors& own, const SeedGenerator& /*generator*/) { return own[0] * factor; };
  kept_.push_back(factor == 1 ? x : add("scale", {x}, scale));
}

RandomGraph GraphBuilder::finish() {
  std::vector<bool> is_used(graph_.steps.size());
  for (std::size_t i = kept_.size(); i-- > 1;) {
    if (is_used[kept_[i]] && !one_in(8)) continue;
    graph_.results.push_back(kept_[i]);
    is_used[kept_[i]] = true;
    for (Id id = kept_[i] + 1; id-- > 0;) {
      for (const Id operand : graph_.steps[id].operands) is_used[operand] = is_used[operand] || is_used[id];
    }
  }
  for (Id id = 0; id < graph_.steps.size(); ++id) {
    const bool is_weighed = graph_.steps[id].role == Role::variable || std::ranges::count(graph_.results, id) > 0;
    // Off centre, so that their sums do not cancel.
    if (is_weighed) graph_.steps[id].weights = random.uniform_tensor(shape(id), -1, 1.5);
  }
  return std::move(graph_);
}

}  // namespace oribi::testing
