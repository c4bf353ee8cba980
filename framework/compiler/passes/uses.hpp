#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "passes/traced_graph.hpp"

namespace oribi::detail {

inline bool is_relu(const TracedNode& node) {
  return node.op == backend::Op::unary && node.attributes.as<backend::Unary>() == backend::Unary::relu;
}

inline backend::BufferView temporary_like(TracedGraph& graph, const backend::BufferView& model) {
  return graph.add_buffer(shape_of(model), dtype_of(model), TracedBuffer::Role::temporary);
}

/// Who reads each buffer. In program order, as long as nodes change only in place and through `rewrite`.
class Uses {
 public:
  explicit Uses(TracedGraph& graph) : graph_(&graph), readers_(graph.buffers.size()) {
    for (TracedNode& node : graph.nodes) {
      for (const backend::BufferView& input : node.inputs) readers_[input.buffer].push_back(&node);
    }
  }

  /// The node of type `op` that has all of `value` as input number `input`, or null.
  TracedNode* reader(const backend::BufferView& value, backend::Op op, std::size_t input) const {
    const auto found = std::ranges::find_if(readers_[value.buffer], [&](const TracedNode* node) {
      return node->op == op && node->inputs[input].buffer == value.buffer && node->inputs[input].size() == value.size();
    });
    return found == readers_[value.buffer].end() ? nullptr : *found;
  }

  /// Whether `value` is a temporary with exactly `count` uses.
  bool is_private(const backend::BufferView& value, std::size_t count) const {
    return graph_->is_temporary(value) && readers_[value.buffer].size() == count;
  }

  const std::vector<TracedNode*>& readers(const backend::BufferView& value) const { return readers_[value.buffer]; }

  /// Runs `change`, which may alter these nodes and add buffers.
  template <class Change>
  void rewrite(std::initializer_list<TracedNode*> nodes, Change change) {
    for_each_use(nodes, [](auto& readers, TracedNode* node) { std::erase(readers, node); });
    change();
    readers_.resize(graph_->buffers.size());
    for_each_use(
        nodes, [](auto& readers, TracedNode* node) { readers.insert(std::ranges::upper_bound(readers, node), node); });
  }

 private:
  template <class Action>
  void for_each_use(std::initializer_list<TracedNode*> nodes, Action action) {
    for (TracedNode* node : nodes) {
      for (const backend::BufferView& input : node->inputs) action(readers_[input.buffer], node);
    }
  }

  TracedGraph* graph_;
  std::vector<std::vector<TracedNode*>> readers_;
};

}  // namespace oribi::detail
