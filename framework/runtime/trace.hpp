#pragma once

#include <memory>
#include <vector>

#include "oribi/graph.hpp"
#include "plan.hpp"

namespace oribi::detail {

struct TensorSpec {
  Shape shape;
  DType dtype = DType::float32;
  friend bool operator==(const TensorSpec&, const TensorSpec&) = default;
};

inline TensorSpec spec_of(const Tensor& tensor) { return {tensor.shape(), tensor.dtype()}; }
std::vector<TensorSpec> specs_of(const std::vector<Tensor>& tensors);

/// Traces, simplifies and compiles `function`.
TracedGraph trace_graph(const TensorFunction& function, const std::vector<TensorSpec>& inputs, const Device& device);
/// The same, compiled.
std::shared_ptr<const Plan> make_plan(const TensorFunction& function, const std::vector<TensorSpec>& inputs,
                                      const Device& device);

}  // namespace oribi::detail
