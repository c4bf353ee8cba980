#include <algorithm>
#include <cmath>
#include <exception>
#include <sstream>

#include "oribi/autograd.hpp"
#include "oribi/detail/debug.hpp"
#include "oribi/graph.hpp"
#include "oribi/ops.hpp"
#include "random_graph.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

using Role = RandomGraph::Role;

Tensor weighted_sum(const Tensors& parts, const Tensors& weights) {
  Tensor total = sum(parts[0] * weights[0]);
  for (std::size_t i = 1; i < parts.size(); ++i) total = total + sum(parts[i] * weights[i]);
  return total;
}

/// The leaves of a graph on one device, and the function of them that is checked.
class GraphInstance {
 public:
  GraphInstance(const RandomGraph& graph, const Device& device, DType dtype, bool is_perturbed = false)
      : graph_(&graph), device_(device), dtype_(dtype), start_{SeedGenerator(graph.seed, device), is_perturbed} {
    for (const RandomGraph::Step& step : graph.steps) {
      if (step.role == Role::computed) continue;
      (step.is_captured ? captured_ : given_).push_back(placed(step.data));
      if (step.role == Role::variable && graph.order > 1) gradient_weights_.push_back(placed(step.weights));
    }
    for (const std::size_t result : graph.results) result_weights_.push_back(placed(graph.steps[result].weights));
  }

  Tensors eager() const { return with_state(compute(given_)); }

  Tensors traced(std::string& kernels) const {
    const Graph graph = trace([&](const Tensors& given) { return compute(given); }, given_, device_);
    for (const std::string& name : graph.kernels()) kernels += "  " + name + "\n";
    return with_state(graph(given_));
  }

 private:
  Tensor placed(const Tensor& x) const { return (is_floating(x.dtype()) ? cast(x, dtype_) : x).clone().to(device_); }

  Tensors with_state(Tensors results) const {
    results.insert(results.end(), captured_.begin(), captured_.end());
    return results;
  }

  /// The results, their gradients, and the gradients of those. Captured variables then take a step.
  Tensors compute(const Tensors& given) const {
    RandomGraph::Run run = start_;
    Tensors variables;
    std::vector<bool> is_updated;
    auto next_given = given.begin();
    auto next_captured = captured_.begin();
    for (const RandomGraph::Step& step : graph_->steps) {
      run.values.push_back(step.role == Role::computed ? run.evaluate(graph_->steps)
                                                       : *(step.is_captured ? next_captured++ : next_given++));
      if (step.role != Role::variable) continue;
      variables.push_back(run.values.back().set_requires_grad());
      is_updated.push_back(step.is_captured);
    }
    Tensors latest;
    for (const std::size_t result : graph_->results) latest.push_back(run.values[result]);
    Tensors all = latest;
    Tensors losses;  // A second derivative needs the first's loss alive.
    for (int order = 0; order < graph_->order; ++order) {
      latest = gradients(losses.emplace_back(weighted_sum(latest, order == 0 ? result_weights_ : gradient_weights_)),
                         variables);
      all.insert(all.end(), latest.begin(), latest.end());
    }
    const NoGrad no_grad;
    for (std::size_t i = 0; graph_->order > 0 && i < variables.size(); ++i) {
      if (is_updated[i]) variables[i].assign(variables[i] - latest[i] * 0.125);
    }
    return all;
  }

  const RandomGraph* graph_;
  Device device_;
  DType dtype_;
  RandomGraph::Run start_;
  Tensors given_, captured_, result_weights_, gradient_weights_;
};

/// What is wrong with `actual`, or "". One value may err by 20 tolerances.
std::string fault_of(const Tensor& actual, const Tensor& expected, double tolerance) {
  if (actual.shape() != expected.shape()) return "has shape " + actual.shape().to_string();
  const std::vector<double> got = actual.values();
  const std::vector<double> wanted = expected.values();
  double squares = 0;
  for (const double value : wanted) squares += value * value;
  const auto count = static_cast<double>(wanted.size());
  // A few values can all be small by chance.
  const double scale = std::max(std::sqrt(squares / count), wanted.size() < 16 ? 0.5 : 1e-2);
  double errors = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const double error = std::abs(got[i] - wanted[i]);
    errors += error * error;
    if (error <= 20 * tolerance * (scale + std::abs(wanted[i]))) continue;
    std::ostringstream text;
    text << actual.shape() << ": value " << i << " is " << got[i] << ", not " << wanted[i];
    return text.str();
  }
  const double error = std::sqrt(errors / count) / scale;
  return error <= tolerance ? "" : actual.shape().to_string() + ": relative error " + std::to_string(error);
}

class PoisonedMemory {
 public:
  PoisonedMemory() { detail::poison_new_memory(true); }
  PoisonedMemory(const PoisonedMemory&) = delete;
  PoisonedMemory& operator=(const PoisonedMemory&) = delete;
  ~PoisonedMemory() { detail::poison_new_memory(false); }
};

}  // namespace

Tensor RandomGraph::Run::evaluate(const std::vector<Step>& steps) const {
  const Step& step = steps[values.size()];
  Tensors operands;
  for (const std::size_t operand : step.operands) {
    Tensor x = values[operand];
    // Each use has noise of its own, so that the two halves of x / x do not cancel.
    const auto use = static_cast<double>((values.size() * 32) + operands.size());
    if (is_perturbed && is_floating(x.dtype()) && steps[operand].role != Role::state)
      x = x * affine(sin(affine(stop_gradient(x), 1000 + use, use)), 1.2e-7, 1);
    operands.push_back(x);
  }
  return step.function(operands, generator);
}

std::string RandomGraph::to_string() const {
  std::ostringstream text;
  text << "seed " << seed << ", derivatives up to order " << order << "\n";
  for (std::size_t i = 0; i < steps.size(); ++i) {
    text << "  v" << i << " = " << steps[i].text << (steps[i].is_captured ? ", captured" : "");
    for (const std::size_t operand : steps[i].operands) text << " v" << operand;
    text << (std::ranges::count(results, i) > 0 ? ", a result\n" : "\n");
  }
  return text.str();
}

Tensors run_graph(const RandomGraph& graph, const Device& device) {
  const PoisonedMemory poisoned;
  std::string kernels;
  return GraphInstance(graph, device, DType::float32).traced(kernels);
}

Tensors check_graph(const RandomGraph& graph, const Device& device) {
  const PoisonedMemory poisoned;
  std::string kernels;
  std::string faults;
  Tensors actual;
  try {
    const Tensors expected = GraphInstance(graph, Device(), DType::float64).eager();
    actual = GraphInstance(graph, device, DType::float32).traced(kernels);
    Tensors perturbed;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const std::string fault = fault_of(actual.at(i), expected[i], graph_tolerance);
      if (fault.empty()) continue;
      if (perturbed.empty()) perturbed = GraphInstance(graph, Device(), DType::float64, true).eager();
      // A derivative may be a small difference of large terms. If float64 itself shows that, no float32 is right.
      const bool is_derivative = i >= graph.results.size() && graph.order > 0;
      const bool is_ill_conditioned =
          is_derivative && !fault_of(perturbed[i], expected[i], graph_tolerance / 8).empty();
      if (is_ill_conditioned && std::isfinite(sum(actual[i]).item())) {
        MESSAGE("seed ", graph.seed, ": output ", i, " is ill-conditioned and was not compared");
      } else {
        faults += "  output " + std::to_string(i) + " " + fault + "\n";
      }
    }
  } catch (const std::exception& error) {
    faults += std::string("  threw: ") + error.what() + "\n";
  }
  CHECK_MESSAGE(faults.empty(), graph.to_string(), "kernels on ", device.name(), ":\n", kernels, "faults:\n", faults);
  return actual;
}

void for_each_seed(std::uint64_t first, std::uint64_t stride, std::uint64_t usual_count,
                   const std::function<void(std::uint64_t)>& test) {
  const auto chosen = detail::environment("ORIBI_TEST_GRAPHS");
  const std::uint64_t count = chosen ? std::stoull(*chosen) : usual_count;
  for (std::uint64_t seed = first; seed < count; seed += stride) {
    SUBCASE(("seed " + std::to_string(seed)).c_str()) { test(seed); }
  }
}

}  // namespace oribi::testing
