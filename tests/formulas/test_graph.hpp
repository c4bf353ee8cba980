// Small graphs in a backend's own terms.
#pragma once

#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "oribi/backend/ops.hpp"

namespace oribi::cuda {

using namespace backend;

inline constexpr std::int64_t rows = 3;
inline constexpr std::int64_t columns = 4;

class TestGraph {
 public:
  Operand given(std::int64_t height = rows, Type type = Type::float32) { return new_array(height, type, true); }

  Operand apply(Op op, std::vector<Operand> inputs, Attributes attributes = {}, Type type = Type::float32,
                std::int64_t height = rows) {
    return write(op, std::move(inputs), attributes, new_array(height, type, false));
  }

  Operand write(Op op, std::vector<Operand> inputs, Attributes attributes, const Operand& output) {
    const auto reads = list_of(lists_.emplace_back(std::move(inputs)));
    nodes_.push_back({op, "", reads, list_of(lists_.emplace_back(1, output)), attributes});
    return output;
  }

  Operand with_number(Binary kind, const Operand& x, double number) {
    return apply(Op::binary_scalar, {x}, Attributes::of(BinaryScalar{kind, number}));
  }
  /// Stands for any kernel that no formula can take in.
  Operand softmax(const Operand& x) { return apply(Op::softmax, {x}, {}, x.type, x.dims[0]); }
  void show(const Operand& x) { buffers_[x.buffer].external = true; }

  Graph graph() const { return {list_of(buffers_), list_of(nodes_)}; }

 private:
  Operand new_array(std::int64_t height, Type type, bool external) {
    buffers_.push_back({4 * height * columns, external});
    return {static_cast<std::int32_t>(buffers_.size() - 1), type, 0, 2, {height, columns}};
  }

  std::vector<Buffer> buffers_;
  std::deque<std::vector<Operand>> lists_;
  std::vector<Node> nodes_;
};

}  // namespace oribi::cuda
