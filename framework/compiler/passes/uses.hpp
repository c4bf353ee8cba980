#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "passes/recording.hpp"

namespace oribi::detail {

/// Who reads each buffer. In program order, as long as nodes change only in place and through `rewrite`.
class Uses {
 public:
  explicit Uses(Recording& recording) : recording_(&recording), readers_(recording.buffers.size()) {
    for (RecordedNode& node : recording.nodes) {
      for (const backend::Operand& input : node.inputs) readers_[input.buffer].push_back(&node);
    }
  }

  /// The node of type `op` that has all of `value` as input number `input`, or null.
  RecordedNode* reader(const backend::Operand& value, backend::Op op, std::size_t input) const {
    const auto found = std::ranges::find_if(readers_[value.buffer], [&](const RecordedNode* node) {
      return node->op == op && node->inputs[input].buffer == value.buffer && node->inputs[input].size() == value.size();
    });
    return found == readers_[value.buffer].end() ? nullptr : *found;
  }

  /// Whether `value` is a temporary with exactly `count` uses.
  bool is_private(const backend::Operand& value, std::size_t count) const {
    return recording_->is_temporary(value) && readers_[value.buffer].size() == count;
  }

  const std::vector<RecordedNode*>& readers(const backend::Operand& value) const { return readers_[value.buffer]; }

  /// Runs `change`, which may alter these nodes and add buffers.
  template <class Change>
  void rewrite(std::initializer_list<RecordedNode*> nodes, Change change) {
    for_each_use(nodes, [](auto& readers, RecordedNode* node) { std::erase(readers, node); });
    change();
    readers_.resize(recording_->buffers.size());
    for_each_use(nodes, [](auto& readers, RecordedNode* node) {
      readers.insert(std::ranges::upper_bound(readers, node), node);
    });
  }

 private:
  template <class Action>
  void for_each_use(std::initializer_list<RecordedNode*> nodes, Action action) {
    for (RecordedNode* node : nodes) {
      for (const backend::Operand& input : node->inputs) action(readers_[input.buffer], node);
    }
  }

  Recording* recording_;
  std::vector<std::vector<RecordedNode*>> readers_;
};

}  // namespace oribi::detail
