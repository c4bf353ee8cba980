// Seeded graphs of random ops, for holding what a device computes after fusion to float64, run op by op on the CPU.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "oribi/random.hpp"
#include "oribi/tensor.hpp"

namespace oribi::testing {

using Tensors = std::vector<Tensor>;

/// Of the root mean square error, relative to the expected values'. As in the harness.
inline constexpr double graph_tolerance = 2e-5;

struct RandomGraph {
  enum class Role : std::uint8_t {
    computed,
    variable,  ///< A leaf that is differentiated by.
    constant,
    indices,
    state  ///< A leaf that steps assign to.
  };
  using Function = std::function<Tensor(const Tensors& x, const SeedGenerator& generator)>;

  struct Step {
    std::string text;
    std::vector<std::size_t> operands{};
    Function function{};
    Role role = Role::computed;
    Tensor data{};  ///< Of a leaf, on the CPU.
    bool is_captured = false;
    Tensor weights{};  ///< Of a result or a variable's gradient, in the sum that is differentiated.
  };

  /// One evaluation, with a value for each step so far.
  struct Run {
    SeedGenerator generator;
    /// Moves each operand, and so its gradient, as rounding to float32 might. What that changes much is
    /// ill-conditioned.
    bool is_perturbed = false;
    Tensors values{};

    /// The next step.
    Tensor evaluate(const std::vector<Step>& steps) const;
  };

  std::uint64_t seed = 0;
  std::vector<Step> steps{};
  std::vector<std::size_t> results{};
  /// How many times it is differentiated.
  int order = 0;

  std::string to_string() const;
};

/// No value in it lies near a kink, unless a mask removes it, and none is ill-conditioned.
RandomGraph random_graph(std::uint64_t seed);

/// Traces the graph and its derivatives on the device, and compares. Gives the results, and what it assigned to.
Tensors check_graph(const RandomGraph& graph, const Device& device);
/// The same without the comparison.
Tensors run_graph(const RandomGraph& graph, const Device& device);

/// Makes a subcase "seed N" of every `stride`th seed from `first` on, below ORIBI_TEST_GRAPHS or else `usual_count`.
void for_each_seed(std::uint64_t first, std::uint64_t stride, std::uint64_t usual_count,
                   const std::function<void(std::uint64_t)>& test);

}  // namespace oribi::testing
