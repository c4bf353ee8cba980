#include "passes/recompute.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "passes/uses.hpp"

namespace oribi::detail {
namespace {

/// The nodes that write each buffer.
using Writers = std::multimap<std::int32_t, const TracedNode*>;
/// New nodes, by the node that they go in front of.
using Insertions = std::multimap<const TracedNode*, TracedNode>;

bool is_cheap_to_repeat(const TracedNode& node) {
  if (node.op != backend::Op::conv2d) return node.op == backend::Op::batch_norm;
  constexpr std::int64_t most_window_values = 16;
  constexpr std::int64_t cached_values = 128 * 1024;
  const backend::BufferView& kernel = node.inputs[1];
  const backend::BufferView& y = node.outputs[0];
  // It gains where a sample's results stay in the second-level cache, and the batch's do not.
  return kernel.dims[2] == node.inputs[0].last_dim() && kernel.size() <= most_window_values * kernel.last_dim() &&
         y.size() <= cached_values * y.dims[0] && y.size() > 4 * cached_values;
}

/// From `first` to the ReLU that follows it, or its bias. Empty if there is none.
std::vector<const TracedNode*> path_to_relu(const Uses& uses, const TracedNode& first) {
  std::vector<const TracedNode*> path{&first};
  while (uses.is_private(path.back()->outputs[0], 1)) {
    const backend::BufferView& value = path.back()->outputs[0];
    const TracedNode* const next = uses.readers(value).front();
    if (next->inputs[0].buffer != value.buffer || next->outputs[0].size() != value.size()) break;
    path.push_back(next);
    if (is_relu(*next)) return path;
    const bool is_bias = next->op == backend::Op::binary && next->inputs[1].size() == value.last_dim();
    if (!is_bias || path.size() > 2 || first.op != backend::Op::conv2d) break;
  }
  return {};
}

void recompute(TracedGraph& graph, const Uses& uses, const Writers& writers, const std::vector<const TracedNode*>& path,
               Insertions& insertions) {
  const backend::BufferView y = path.back()->outputs[0];
  const std::vector<TracedNode*>& readers = uses.readers(y);
  const auto late = std::ranges::find_if(readers, [](const TracedNode* node) {
    return node->op == backend::Op::relu_grad || backend::is_filter_gradient(node->op);
  });
  if (!graph.is_temporary(y) || late == readers.begin() || late == readers.end()) return;
  for (const TracedNode* node : path) {
    for (const backend::BufferView& input : node->inputs) {
      const auto [first, last] = writers.equal_range(input.buffer);
      if (std::any_of(first, last, [&](const auto& entry) { return node <= entry.second && entry.second < *late; }))
        return;
    }
  }

  std::int32_t again = path.front()->inputs[0].buffer;
  for (const TracedNode* node : path) {
    TracedNode& copy = insertions.emplace(*late, *node)->second;
    copy.inputs[0].buffer = again;
    copy.outputs[0].buffer = again = temporary_like(graph, y).buffer;
  }
  for (auto reader = late; reader != readers.end(); ++reader) {
    for (backend::BufferView& input : (*reader)->inputs) input.buffer = input.buffer == y.buffer ? again : input.buffer;
  }
}

}  // namespace

void recompute_activations(TracedGraph& graph) {
  const Uses uses(graph);
  Writers writers;
  for (const TracedNode& node : graph.nodes) {
    for (const backend::BufferView& output : node.outputs) writers.emplace(output.buffer, &node);
  }
  Insertions insertions;
  for (const TracedNode& node : graph.nodes) {
    const auto path = is_cheap_to_repeat(node) ? path_to_relu(uses, node) : std::vector<const TracedNode*>();
    if (!path.empty()) recompute(graph, uses, writers, path, insertions);
  }
  std::vector<TracedNode> nodes;
  nodes.reserve(graph.nodes.size() + insertions.size());
  auto next = insertions.begin();
  for (TracedNode& node : graph.nodes) {
    for (; next != insertions.end() && next->first == &node; ++next) nodes.push_back(std::move(next->second));
    nodes.push_back(std::move(node));
  }
  graph.nodes = std::move(nodes);
}

}  // namespace oribi::detail
