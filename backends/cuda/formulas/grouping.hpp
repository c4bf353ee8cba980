#pragma once

#include <deque>
#include <vector>

#include "formulas/formula.hpp"

namespace oribi::cuda {

/// A graph in which formulas have taken the place of the elementwise ops, except those that the kernel before them can
/// do. Any new buffers come after the graph's own.
class GroupedGraph {
 public:
  explicit GroupedGraph(const Graph& graph);
  GroupedGraph(const GroupedGraph&) = delete;
  GroupedGraph& operator=(const GroupedGraph&) = delete;
  ~GroupedGraph() = default;

  Graph graph() const { return {list_of(buffers_), list_of(nodes_)}; }

 private:
  std::vector<Buffer> buffers_;
  std::deque<Formula> formulas_;
  std::vector<Node> nodes_;
};

}  // namespace oribi::cuda
