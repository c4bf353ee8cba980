#pragma once

#include <vector>

#include "oribi/backend/abi.hpp"

namespace oribi::cuda {

using namespace backend;

/// A graph in which the activations and gradients around convolutions are stored as bfloat16. That applies to a
/// temporary if every op that touches it has a kernel for the type. Each gets a new buffer, after the graph's own.
class NarrowedGraph {
 public:
  explicit NarrowedGraph(const Graph& graph);
  NarrowedGraph(const NarrowedGraph&) = delete;
  NarrowedGraph& operator=(const NarrowedGraph&) = delete;
  ~NarrowedGraph() = default;

  Graph graph() const { return {list_of(buffers_), list_of(nodes_)}; }

 private:
  std::vector<Buffer> buffers_;
  std::vector<std::vector<Operand>> operands_;
  std::vector<Node> nodes_;
};

}  // namespace oribi::cuda
