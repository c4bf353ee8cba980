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
  explicit ConstantFolder(Recording& recording) : recording_(&recording) {}

  std::vector<RecordedNode> fold() {
    mark_captured();
    move_constant_nodes();
    find_writers();
    const Uses uses(*recording_);
    for (RecordedNode& node : recording_->nodes) {
      if (node.op == backend::Op::batch_norm) fold_batch_norm(uses, node);
    }
    std::erase_if(recording_->nodes, [](const RecordedNode& node) { return node.outputs.empty(); });
    return std::move(folded_);
  }

 private:
  using Operand = backend::Operand;
  using Role = RecordedBuffer::Role;

  bool is_constant(const Operand& operand) const { return recording_->buffers[operand.buffer].is_constant; }

  void mark_captured() {
    for (RecordedBuffer& buffer : recording_->buffers)
      buffer.is_constant = buffer.storage && !buffer.storage->may_change_unseen();
    for (const RecordedNode& node : recording_->nodes) {
      for (const Operand& output : node.outputs) recording_->buffers[output.buffer].is_constant = false;
    }
  }

  void move_constant_nodes() {
    for (RecordedNode& node : std::exchange(recording_->nodes, {})) {
      const bool folds =
          std::ranges::all_of(node.inputs, [&](const Operand& input) { return is_constant(input); }) &&
          std::ranges::all_of(node.outputs, [&](const Operand& out) { return recording_->is_temporary(out); });
      for (const Operand& output : node.outputs) recording_->buffers[output.buffer].is_constant = folds;
      (folds ? folded_ : recording_->nodes).push_back(std::move(node));
    }
  }

  void find_writers() {
    writers_.resize(recording_->buffers.size());
    for (RecordedNode& node : recording_->nodes) writers_[node.outputs[0].buffer] = &node;
  }

  /// The node that computes `value`, with the same channels and for no other reader; or null.
  RecordedNode* private_writer(const Uses& uses, const Operand& value) const {
    RecordedNode* const writer = writers_[value.buffer];
    const bool is_private = writer != nullptr && uses.is_private(value, 1);
    return is_private && writer->outputs[0].size() == value.size() && writer->outputs[0].last_dim() == value.last_dim()
               ? writer
               : nullptr;
  }

  bool adds_bias(const RecordedNode* node) const {
    return node != nullptr && node->op == backend::Op::binary &&
           node->attributes.as<backend::Binary>() == backend::Binary::add && is_constant(node->inputs[1]) &&
           node->inputs[1].rank == 1 && node->inputs[1].size() == node->outputs[0].last_dim() &&
           node->inputs[0].size() == node->outputs[0].size();
  }

  /// Whether each channel of its result comes from one column of a constant kernel.
  bool has_kernel(const RecordedNode* node) const {
    if (node == nullptr) return false;
    const bool is_dense = node->op == backend::Op::matmul && node->attributes.as<backend::Matmul>().transpose_b == 0;
    return (is_dense || node->op == backend::Op::conv2d || node->op == backend::Op::grouped_conv2d) &&
           is_constant(node->inputs[1]);
  }

  Operand add_constant(const Operand& like) {
    const Operand operand = recording_->add_buffer(shape_of(like), dtype_of(like), Role::temporary);
    recording_->buffers.back().is_constant = true;
    return operand;
  }

  Operand zeros_like(const Operand& like) {
    const Operand operand = add_constant(like);
    recording_->buffers.back().role = Role::captured;
    recording_->buffers.back().storage =
        zeros(shape_of(like), dtype_of(like), Device(*recording_->device)).impl()->storage;
    return operand;
  }

  /// `norm` of a constant, with this mean and beta.
  Operand normalized(const RecordedNode& norm, Operand x, const Operand& mean, const Operand& beta) {
    const Operand result = add_constant(x);
    x = make_operand(x.buffer, x.offset, {x.size() / x.last_dim(), x.last_dim()}, dtype_of(x));
    const Operand rows = make_operand(result.buffer, 0, shape_of(x), dtype_of(x));
    folded_.push_back({norm.op, norm.scope, {x, mean, norm.inputs[2], norm.inputs[3], beta}, {rows}, norm.attributes, norm.decomposition});
    return result;
  }

  /// norm(x * kernel + bias) = x * scaled(kernel) + norm(bias).
  void fold_batch_norm(const Uses& uses, RecordedNode& norm) {
    if (!std::all_of(norm.inputs.begin() + 1, norm.inputs.end(), [&](const Operand& in) { return is_constant(in); }))
      return;
    RecordedNode* const before = private_writer(uses, norm.inputs[0]);
    RecordedNode* const add = adds_bias(before) ? before : nullptr;
    RecordedNode* const product = add != nullptr ? private_writer(uses, add->inputs[0]) : before;
    if (!has_kernel(product)) return;

    const Operand zero = zeros_like(norm.inputs[1]);
    product->inputs[1] = normalized(norm, product->inputs[1], zero, zero);
    const Operand bias = normalized(norm, add != nullptr ? add->inputs[1] : zero, norm.inputs[1], norm.inputs[4]);
    Operand x = norm.inputs[0];
    x.buffer = product->outputs[0].buffer;
    if (add != nullptr) add->outputs.clear();
    norm = {backend::Op::binary, norm.scope, {x, bias}, norm.outputs, backend::Attributes::of(backend::Binary::add)};
  }

  Recording* recording_;
  std::vector<RecordedNode> folded_;
  std::vector<RecordedNode*> writers_;
};

}  // namespace

std::vector<RecordedNode> fold_constants(Recording& recording) { return ConstantFolder(recording).fold(); }

}  // namespace oribi::detail
