#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "oribi/detail/scoped_value.hpp"
#include "oribi/tensor.hpp"
#include "passes/traced_graph.hpp"
#include "storage.hpp"

namespace oribi::detail {

/// While one exists, the ops of its thread are recorded and not run, and their results are stand-ins.
class Tracer {
 public:
  explicit Tracer(const Device& device);

  /// The innermost on this thread, or null.
  static Tracer* current();

  std::uint64_t id() const { return id_; }
  Device device() const { return Device(*graph_.device); }

  /// A stand-in for the graph's next input.
  Tensor add_input(const Shape& shape, DType dtype);
  /// A stand-in for an op's result.
  Tensor add_temporary(const Shape& shape, DType dtype);
  /// The tensors, all on this device, become its operands.
  void add_node(TracedNode node, const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs);

  TracedGraph finish(const std::vector<Tensor>& results);

 private:
  Tensor stand_in(const backend::BufferView& operand);
  backend::BufferView operand_of(const Tensor& tensor);

  std::uint64_t id_;
  ScopedValue<Tracer*> as_innermost_;
  TracedGraph graph_;
  std::unordered_map<const Storage*, std::int32_t> captured_;
};

/// Runs ops eagerly until the end of the scope, for work that happens once, such as making weights.
struct SuspendTracing : ScopedValue<Tracer*> {
  SuspendTracing();
};

/// Labels the ops of this thread until the end of the scope, for printed graphs and kernel names.
struct OpScope : ScopedValue<std::string> {
  explicit OpScope(std::string name);
  static const std::string& current();
};

}  // namespace oribi::detail
