#include "oribi/backend/program.hpp"

#include <algorithm>
#include <utility>

#include "oribi/backend/ops.hpp"

namespace oribi::backend {
namespace {

std::vector<std::int32_t> buffers_of(const std::vector<Operand>& operands) {
  std::vector<std::int32_t> buffers;
  for (const Operand& operand : operands) {
    if (operand.buffer >= 0) buffers.push_back(operand.buffer);
  }
  return buffers;
}

std::int64_t bytes_of(const std::vector<Operand>& operands) {
  std::int64_t bytes = 0;
  for (const Operand& operand : operands) bytes += operand.buffer >= 0 ? operand.bytes() : 0;
  return bytes;
}

bool share_a_buffer(const List<Operand>& first, const List<Operand>& second) {
  return std::find_first_of(first.begin(), first.end(), second.begin(), second.end(),
                            [](const Operand& a, const Operand& b) { return a.buffer == b.buffer; }) != first.end();
}

}  // namespace

double flops_of(const Node& node) {
  const auto product = [](const Operand& result, std::int64_t depth) {
    return 2 * static_cast<double>(result.size()) * static_cast<double>(depth);
  };
  const auto taps = [](const Operand& filter) { return filter.size() / filter.last_dim(); };
  if (class_of(node.op) != OpClass::product) return 0;
  if (is_input_gradient(node.op)) return product(node.inputs[0], taps(node.inputs[1]));
  if (is_filter_gradient(node.op)) return product(node.inputs[0], taps(node.outputs[0]));
  if (is_convolution(node.op)) return product(node.outputs[0], taps(node.inputs[1]));
  const Operand& a = node.inputs[0];
  return product(node.outputs[0], a.dims[a.rank - (node.attributes.as<Matmul>().transpose_a != 0 ? 2 : 1)]);
}

Program::Program(std::vector<Kernel> kernels, std::vector<std::int64_t> scratch_bytes, std::int32_t overlap)
    : kernels_(std::move(kernels)), scratch_bytes_(std::move(scratch_bytes)), overlap_(overlap) {
  buffer_lists_.reserve(2 * kernels_.size());
  for (const Kernel& kernel : kernels_) {
    const auto reads = list_of(buffer_lists_.emplace_back(buffers_of(kernel.reads)));
    const auto writes = list_of(buffer_lists_.emplace_back(buffers_of(kernel.writes)));
    infos_.push_back({kernel.name.c_str(), reads, writes, kernel.flops,
                      bytes_of(kernel.reads) + bytes_of(kernel.writes), kernel.once, kernel.layout.c_str()});
  }
}

void Program::prepare(const Launch& launch) const {
  for (const Kernel& kernel : kernels_) {
    if (kernel.once && launch.addresses[kernel.writes.front().buffer].memory != nullptr) kernel.run(launch);
  }
}

void Program::run(const Launch& launch) const {
  for (const Kernel& kernel : kernels_) {
    if (!kernel.once) kernel.run(launch);
  }
}

ProgramBuilder::ProgramBuilder(const Graph& graph, const Options& options, std::int64_t own_buffers)
    : graph_(graph),
      options_(options),
      readers_(graph.buffers.count),
      claimed_(graph.nodes.count),
      kernels_at_(graph.nodes.count),
      first_scratch_(graph.buffers.count - own_buffers) {
  for (std::int64_t i = first_scratch_; i < graph.buffers.count; ++i) scratch_bytes_.push_back(graph.buffers[i].bytes);
  for (const Node& node : graph.nodes) {
    for (const Operand& input : node.inputs) readers_[input.buffer].push_back(&node);
  }
}

const Node* ProgramBuilder::sole_reader(const Operand& result) const {
  if (!is_internal(result) || readers(result).size() != 1) return nullptr;
  const Node* reader = readers(result).front();
  const bool reads_all = std::ranges::any_of(reader->inputs, [&](const Operand& input) {
    return input.buffer == result.buffer && input.size() == result.size();
  });
  return reads_all && !is_claimed(*reader) ? reader : nullptr;
}

bool ProgramBuilder::can_move(const Node& node, const Node& place, const std::vector<const Node*>& group) const {
  const Node* const last = std::max(&node, &place);
  for (const Node* other = std::min(&node, &place) + 1; other < last; ++other) {
    if (std::ranges::find(group, other) != group.end()) continue;
    if (share_a_buffer(other->outputs, node.inputs) || share_a_buffer(other->outputs, node.outputs) ||
        share_a_buffer(other->inputs, node.outputs)) {
      return false;
    }
  }
  return true;
}

Operand ProgramBuilder::scratch(Type type, std::int64_t count) {
  const auto buffer = static_cast<std::int32_t>(first_scratch_ + std::ssize(scratch_bytes_));
  const Operand operand{.buffer = buffer, .type = type, .rank = 1, .dims = {std::max<std::int64_t>(count, 1)}};
  scratch_bytes_.push_back(operand.bytes());
  return operand;
}

void ProgramBuilder::emit(const Node& place, Kernel kernel) {
  if (!scope_.empty()) kernel.name = scope_ + ": " + kernel.name;
  kernels_at_[position(place)].push_back(std::move(kernel));
}

void ProgramBuilder::lower_all(const std::function<void(const Node&)>& lower) {
  for (const Node& node : graph_.nodes) {
    if (is_claimed(node)) continue;
    claim(node);
    scope_ = node.scope;
    lower(node);
  }
}

std::vector<Kernel> ProgramBuilder::take_kernels() {
  std::vector<Kernel> kernels;
  for (std::vector<Kernel>& group : std::exchange(kernels_at_, {})) {
    for (Kernel& kernel : group) kernels.push_back(std::move(kernel));
  }
  return kernels;
}

void ProgramBuilder::rewrite(const std::function<std::vector<Kernel>(std::vector<Kernel>)>& change) {
  std::vector<Kernel> kernels = change(take_kernels());
  kernels_at_.push_back(std::move(kernels));
}

std::unique_ptr<Program> ProgramBuilder::finish(std::int32_t overlap) {
  return std::make_unique<Program>(take_kernels(), std::move(scratch_bytes_), overlap);
}

}  // namespace oribi::backend
