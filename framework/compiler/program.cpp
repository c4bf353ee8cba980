#include "oribi/backend/program.hpp"

#include <algorithm>
#include <utility>

#include "oribi/backend/ops.hpp"

namespace oribi::backend {
namespace {

std::vector<std::int32_t> buffers_of(const std::vector<BufferView>& operands) {
  std::vector<std::int32_t> buffers;
  for (const BufferView& operand : operands) {
    if (operand.buffer >= 0) buffers.push_back(operand.buffer);
  }
  return buffers;
}

std::int64_t bytes_of(const std::vector<BufferView>& operands) {
  std::int64_t bytes = 0;
  for (const BufferView& operand : operands) bytes += operand.buffer >= 0 ? operand.bytes() : 0;
  return bytes;
}

}  // namespace

double flops_of(const Node& node) {
  const auto product = [](const BufferView& result, std::int64_t depth) {
    return 2 * static_cast<double>(result.size()) * static_cast<double>(depth);
  };
  const auto taps = [](const BufferView& filter) { return filter.size() / filter.last_dim(); };
  if (class_of(node.op) != OpClass::product) return 0;
  if (is_input_gradient(node.op)) return product(node.inputs[0], taps(node.inputs[1]));
  if (is_filter_gradient(node.op)) return product(node.inputs[0], taps(node.outputs[0]));
  if (is_convolution(node.op)) return product(node.outputs[0], taps(node.inputs[1]));
  const BufferView& a = node.inputs[0];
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

ProgramBuilder::ProgramBuilder(const Graph& graph, const Options& options)
    : graph_(graph),
      options_(options),
      readers_(graph.buffers.count),
      writers_(graph.buffers.count),
      last_reads_(graph.buffers.count),
      claimed_(graph.nodes.count) {
  for (const Node& node : graph.nodes) {
    for (const BufferView& input : node.inputs) readers_[input.buffer].push_back(&node);
    for (const BufferView& input : node.inputs) last_reads_[input.buffer] = &input;
    for (const BufferView& output : node.outputs) writers_[output.buffer].push_back(&node);
  }
}

const Node* ProgramBuilder::sole_reader(const BufferView& result) const {
  if (!is_internal(result) || readers(result).size() != 1) return nullptr;
  const Node* reader = readers(result).front();
  return last_reads_[result.buffer]->size() == result.size() && !is_claimed(*reader) ? reader : nullptr;
}

bool ProgramBuilder::can_move(const Node& node, const Node& place, const std::vector<const Node*>& group) const {
  const auto meets = [&](const std::vector<const Node*>& users) {
    auto user = std::ranges::upper_bound(users, std::min(&node, &place));
    while (user != users.end() && std::ranges::count(group, *user) > 0) ++user;
    return user != users.end() && *user < std::max(&node, &place);
  };
  return std::ranges::none_of(node.inputs, [&](const BufferView& input) { return meets(writers(input)); }) &&
         std::ranges::none_of(
             node.outputs, [&](const BufferView& output) { return meets(writers(output)) || meets(readers(output)); });
}

BufferView ProgramBuilder::scratch(Type type, std::int64_t count) {
  const auto buffer = static_cast<std::int32_t>(buffer_count() + std::ssize(scratch_bytes_));
  const BufferView operand{.buffer = buffer, .type = type, .rank = 1, .dims = {std::max<std::int64_t>(count, 1)}};
  scratch_bytes_.push_back(operand.bytes());
  return operand;
}

BufferView ProgramBuilder::scratch_like(BufferView model) {
  model.buffer = scratch(model.type, model.size()).buffer;
  model.offset = 0;
  return model;
}

void ProgramBuilder::emit(Kernel kernel) {
  if (!scope_.empty()) kernel.name = scope_ + ": " + kernel.name;
  kernels_.push_back(std::move(kernel));
}

std::unique_ptr<Program> ProgramBuilder::finish(std::int32_t overlap) {
  return std::make_unique<Program>(std::move(kernels_), std::move(scratch_bytes_), overlap);
}

}  // namespace oribi::backend
