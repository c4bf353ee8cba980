#include "passes/autocast.hpp"

#include <algorithm>

#include "oribi/backend/patterns.hpp"

namespace oribi::detail {
namespace {

using backend::BufferView;
using backend::Op;
using backend::OpClass;

bool is_attention(Op op) { return op == Op::attention || op == Op::attention_grad; }

/// A convolution of 1x1 images is a small dense layer.
bool rounds_factors(const TracedNode& node) {
  if (is_attention(node.op)) return true;
  if (node.op == Op::matmul) return backend::is_large_product(node.view()) || backend::has_many_rows(node.view());
  if (!backend::is_convolution(node.op)) return false;
  const auto window = node.attributes.as<backend::Window>();
  const BufferView& images =
      backend::is_input_gradient(node.op) ? node.outputs[0] : node.inputs[backend::is_filter_gradient(node.op) ? 1 : 0];
  return images.dims[1] * images.dims[2] * window.height * window.width > 1;
}

bool is_pointwise(Op op) { return class_of(op) == OpClass::map || class_of(op) == OpClass::movement; }

/// Statistics, losses, filters and their gradients keep all of their digits.
bool may_read(const TracedNode& node, std::size_t input) {
  if (is_attention(node.op)) {
    const std::size_t back = node.inputs.size() - input;
    return input < 3 || (node.op == Op::attention_grad && (back == 1 || back == 3));
  }
  if (class_of(node.op) == OpClass::product)
    return rounds_factors(node) && (input == 0 || node.op == Op::matmul || backend::is_filter_gradient(node.op));
  return is_pointwise(node.op) || backend::is_pool(node.op) || node.op == Op::moments || node.op == Op::reduce;
}

bool may_write(const TracedNode& node) {
  return is_pointwise(node.op) || backend::is_pool(node.op) ||
         (rounds_factors(node) && !backend::is_filter_gradient(node.op));
}

/// What is known of a buffer.
struct Precision {
  bool is_allowed = false;
  bool is_wanted = false;
  bool is_rounded = false;  ///< Its values went through a product, which has rounded their sources already.
};

bool is_sum(const TracedNode& node) {
  return node.op == Op::binary && node.attributes.as<backend::Binary>() == backend::Binary::add;
}

void note_results(const TracedNode& node, std::vector<Precision>& known) {
  const BufferView& result = node.outputs[0];
  if (result.type != backend::Type::float32 || !may_write(node)) {
    for (const BufferView& output : node.outputs) known[output.buffer].is_allowed = false;
    return;
  }
  if (is_attention(node.op)) {
    for (const BufferView& output : node.outputs) {
      Precision& own = known[output.buffer];
      own = {own.is_allowed && output.rank == result.rank, true, true};
    }
    return;
  }
  const auto is_broadcast = [&](const BufferView& input) {
    return class_of(node.op) == OpClass::map && input.size() < result.size();
  };
  const auto all = [&](bool Precision::* fact) {
    return std::ranges::all_of(
               node.inputs,
               [&](const BufferView& input) { return is_broadcast(input) || known[input.buffer].*fact; }) &&
           !std::ranges::all_of(node.inputs, is_broadcast);
  };
  const bool any_rounded = std::ranges::any_of(
      node.inputs, [&](const BufferView& input) { return !is_broadcast(input) && known[input.buffer].is_rounded; });
  // A small change to data, such as a shift of coordinates, must not cost the data its digits.
  known[result.buffer].is_rounded = rounds_factors(node) || (is_sum(node) ? all(&Precision::is_rounded) : any_rounded);
  known[result.buffer].is_wanted =
      known[result.buffer].is_rounded && (!is_pointwise(node.op) || (is_sum(node) && all(&Precision::is_wanted)));
}

void note_inputs(const TracedNode& node, std::vector<Precision>& known) {
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    Precision& input = known[node.inputs[i].buffer];
    // Arithmetic may take a large part away from data or coordinates, and needs the digits that are left.
    const bool is_mask = node.op == Op::relu_grad && i == 1;
    const bool may_cancel = (is_pointwise(node.op) && !is_mask) || node.op == Op::moments;
    if (!may_read(node, i) || (may_cancel && !input.is_rounded)) input.is_allowed = false;
    // Activations are narrow, and so are the gradients that a bias or a batch normalization sums over all pixels.
    const bool sums_pixels = node.op == Op::moments || (node.op == Op::reduce && node.inputs[0].dims[0] == 1 &&
                                                        node.inputs[0].dims[1] > 1 && node.inputs[0].dims[2] > 1);
    if (rounds_factors(node) || (input.is_rounded && (backend::is_pool(node.op) || sums_pixels)))
      input.is_wanted = true;
  }
}

}  // namespace

void autocast(std::vector<TracedBuffer>& buffers, std::vector<TracedNode>& nodes) {
  std::vector<Precision> known;
  known.reserve(buffers.size());
  for (const TracedBuffer& buffer : buffers) known.push_back({buffer.role == TracedBuffer::Role::temporary});
  for (const TracedNode& node : nodes) {
    note_inputs(node, known);
    note_results(node, known);
  }
  const auto is_narrow = [&](std::size_t buffer) { return known[buffer].is_allowed && known[buffer].is_wanted; };
  for (TracedNode& node : nodes) {
    for (std::vector<BufferView>* operands : {&node.inputs, &node.outputs}) {
      for (BufferView& operand : *operands) {
        if (!is_narrow(operand.buffer) || operand.type != backend::Type::float32) continue;
        operand.type = backend::Type::bfloat16;
        operand.offset /= 2;
        if (operands == &node.outputs) buffers[operand.buffer].bytes /= 2;
      }
    }
  }
}

}  // namespace oribi::detail
