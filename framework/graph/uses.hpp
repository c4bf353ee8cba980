#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "graph/recording.hpp"

namespace oribi::detail {

/// Who reads each buffer. A rewrite changes nodes in place and then takes a new one of these.
class Uses {
 public:
  explicit Uses(Recording& recording) : recording_(&recording), readers_(recording.buffers.size()) {
    for (RecordedNode& node : recording.nodes) {
      for (const backend::Operand& input : node.inputs) readers_[input.buffer].push_back(&node);
    }
  }

  /// The node of type `op` that has all of `value` as input number `input`, or null.
  RecordedNode* reader(const backend::Operand& value, std::string_view op, std::size_t input) const {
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

 private:
  Recording* recording_;
  std::vector<std::vector<RecordedNode*>> readers_;
};

}  // namespace oribi::detail
