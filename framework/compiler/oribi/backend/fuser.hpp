// From a graph to kernels. A backend claims the nodes that it has kernels of its own for, and the fuser groups all
// others into expressions: kernels of their own, or the epilogues of claimed ones.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "oribi/backend/definitions.hpp"
#include "oribi/backend/program.hpp"

namespace oribi::backend {

/// Nodes that a backend computes itself.
struct Claim {
  std::vector<const Node*> nodes;
  const Node* place;  ///< Where all of them can run.
  /// Emits the kernels, in running order with all others. It gets the epilogue, if it takes one.
  std::function<void(const Expression& epilogue)> lower{};
  /// If present, an output that it does not store, but passes through the epilogue, element by element.
  BufferView result{};

  explicit Claim(const Node& node) : nodes{&node}, place(&node) {}
  /// Without an epilogue.
  Claim(const Node& node, std::function<void()> emit)
      : nodes{&node}, place(&node), lower([emit = std::move(emit)](const Expression& /*none*/) { emit(); }) {}

  /// Takes in a later node, and then runs there, if that is not null and all of the others can wait for it.
  bool extend(const ProgramBuilder& builder, const Node* next);
  const BufferView& last_output() const { return place->outputs[0]; }
};

struct Target {
  /// Asked about each node that no earlier answer has taken.
  std::function<std::optional<Claim>(const Node&)> claim;
  /// Emits the kernel for an expression.
  std::function<void(const Expression&)> lower;
  /// Whether arithmetic is cheap beside memory, so that several kernels should compute a value rather than one store
  /// it. Where caches hold what was stored, it is not.
  bool recomputes = true;
};

/// Has the target emit kernels for all of the builder's nodes. The cost is linear in the graph.
void lower_graph(ProgramBuilder& builder, const Target& target);

}  // namespace oribi::backend
