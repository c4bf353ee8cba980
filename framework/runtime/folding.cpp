#include "folding.hpp"

#include <algorithm>
#include <utility>

#include "oribi/backend/ops.hpp"
#include "passes/uses.hpp"
#include "storage.hpp"

namespace oribi::detail {
namespace {

class ConstantFolder {
 public:
  explicit ConstantFolder(TracedGraph& graph) : graph_(&graph) {}

  std::vector<TracedNode> fold() {
    mark_captured();
    move_constant_nodes();
    find_writers();
    const Uses uses(*graph_);
    for (TracedNode& node : graph_->nodes) {
      if (node.op == backend::Op::batch_norm) fold_batch_norm(uses, node);
    }
    std::erase_if(graph_->nodes, [](const TracedNode& node) { return node.outputs.empty(); });
    return std::move(folded_);
  }

 private:
  using BufferView = backend::BufferView;
  using Role = TracedBuffer::Role;

  bool is_constant(const BufferView& operand) const { return graph_->buffers[operand.buffer].is_constant; }

  void mark_captured() {
    for (TracedBuffer& buffer : graph_->buffers)
      buffer.is_constant = buffer.storage && !buffer.storage->may_change_unseen();
    for (const TracedNode& node : graph_->nodes) {
      for (const BufferView& output : node.outputs) graph_->buffers[output.buffer].is_constant = false;
    }
  }

  void move_constant_nodes() {
    for (TracedNode& node : std::exchange(graph_->nodes, {})) {
      const bool folds =
          std::ranges::all_of(node.inputs, [&](const BufferView& input) { return is_constant(input); }) &&
          std::ranges::all_of(node.outputs, [&](const BufferView& out) { return graph_->is_temporary(out); });
      for (const BufferView& output : node.outputs) graph_->buffers[output.buffer].is_constant = folds;
      (folds ? folded_ : graph_->nodes).push_back(std::move(node));
    }
  }

  void find_writers() {
    writers_.resize(graph_->buffers.size());
    for (TracedNode& node : graph_->nodes) writers_[node.outputs[0].buffer] = &node;
  }

  /// The node that computes `value`, with the same channels and for no other reader; or null.
  TracedNode* private_writer(const Uses& uses, const BufferView& value) const {
    TracedNode* const writer = writers_[value.buffer];
    const bool is_private = writer != nullptr && uses.is_private(value, 1);
    return is_private && writer->outputs[0].size() == value.size() && writer->outputs[0].last_dim() == value.last_dim()
               ? writer
               : nullptr;
  }

  bool adds_bias(const TracedNode* node) const {
    return node != nullptr && node->op == backend::Op::binary &&
           node->attributes.as<backend::Binary>() == backend::Binary::add && is_constant(node->inputs[1]) &&
           node->inputs[1].rank == 1 && node->inputs[1].size() == node->outputs[0].last_dim() &&
           node->inputs[0].size() == node->outputs[0].size();
  }

  /// Whether each channel of its result comes from one column of a constant kernel.
  bool has_kernel(const TracedNode* node) const {
    if (node == nullptr) return false;
    const bool is_dense = node->op == backend::Op::matmul && node->attributes.as<backend::Matmul>().transpose_b == 0;
    return (is_dense || node->op == backend::Op::conv2d || node->op == backend::Op::grouped_conv2d) &&
           is_constant(node->inputs[1]);
  }

  BufferView add_constant(const BufferView& like) {
    const BufferView operand = graph_->add_buffer(shape_of(like), dtype_of(like), Role::temporary);
    graph_->buffers.back().is_constant = true;
    return operand;
  }

  BufferView zeros_like(const BufferView& like) {
    const BufferView operand = add_constant(like);
    graph_->buffers.back().role = Role::captured;
    graph_->buffers.back().storage = zeros(shape_of(like), dtype_of(like), Device(*graph_->device)).impl()->storage;
    return operand;
  }

  /// `norm` of a constant, with this mean and beta.
  BufferView normalized(const TracedNode& norm, BufferView x, const BufferView& mean, const BufferView& beta) {
    const BufferView result = add_constant(x);
    x = make_operand(x.buffer, x.offset, {x.size() / x.last_dim(), x.last_dim()}, dtype_of(x));
    const BufferView rows = make_operand(result.buffer, 0, shape_of(x), dtype_of(x));
    folded_.push_back({norm.op,
                       norm.scope,
                       {x, mean, norm.inputs[2], norm.inputs[3], beta},
                       {rows},
                       norm.attributes,
                       norm.decomposition});
    return result;
  }

  /// norm(x * kernel + bias) = x * scaled(kernel) + norm(bias).
  void fold_batch_norm(const Uses& uses, TracedNode& norm) {
    if (!std::all_of(norm.inputs.begin() + 1, norm.inputs.end(), [&](const BufferView& in) { return is_constant(in); }))
      return;
    TracedNode* const before = private_writer(uses, norm.inputs[0]);
    TracedNode* const add = adds_bias(before) ? before : nullptr;
    TracedNode* const product = add != nullptr ? private_writer(uses, add->inputs[0]) : before;
    if (!has_kernel(product)) return;

    const BufferView zero = zeros_like(norm.inputs[1]);
    product->inputs[1] = normalized(norm, product->inputs[1], zero, zero);
    const BufferView bias = normalized(norm, add != nullptr ? add->inputs[1] : zero, norm.inputs[1], norm.inputs[4]);
    BufferView x = norm.inputs[0];
    x.buffer = product->outputs[0].buffer;
    if (add != nullptr) add->outputs.clear();
    norm = {backend::Op::binary, norm.scope, {x, bias}, norm.outputs, backend::Attributes::of(backend::Binary::add)};
  }

  TracedGraph* graph_;
  std::vector<TracedNode> folded_;
  std::vector<TracedNode*> writers_;
};

}  // namespace

std::vector<TracedNode> fold_constants(TracedGraph& graph) { return ConstantFolder(graph).fold(); }

}  // namespace oribi::detail
