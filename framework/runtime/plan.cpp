#include "plan.hpp"

#include <algorithm>
#include <utility>

#include "decompose.hpp"
#include "oribi/detail/mapped.hpp"
#include "passes/autocast.hpp"
#include "settings_state.hpp"

namespace oribi::detail {

bool rounds_to_bfloat16(const DeviceState& device) {
  return compute_settings().options.precision == backend::Precision::bf16 &&
         device.table().has_bfloat16(device.handle());
}

Plan::Plan(TracedGraph graph, const PackedMemory& packed_memory, bool is_serial) : graph_(std::move(graph)) {
  compile(is_serial);
  plan_memory(packed_memory);
}

void Plan::compile(bool is_serial) {
  const backend::Table& table = device().table();
  backend::Options options = compute_settings().options;
  options.spare_bytes = device().pool().spare_bytes();
  if (is_serial) options.threads = 1;
  std::vector<TracedNode> decomposed = decomposed_nodes(graph_, options.precision);
  if (rounds_to_bfloat16(device())) autocast(graph_.buffers, decomposed);

  const auto buffers = mapped(graph_.buffers, [](const TracedBuffer& buffer) {
    return backend::Buffer{buffer.bytes, buffer.role != TracedBuffer::Role::temporary, buffer.is_constant};
  });
  const std::vector<backend::Node> nodes = mapped(decomposed, &TracedNode::view);
  const backend::Graph graph{backend::list_of(buffers), backend::list_of(nodes)};
  void* program = nullptr;
  device().check(table.compile(device().handle(), &graph, &options, &program, &info_));
  program_ = {program, {table.destroy_program, device().handle()}};
}

// After fusion, so that what was fused away takes no memory.
void Plan::plan_memory(const PackedMemory& packed_memory) {
  std::vector<Lifetime> lifetimes;
  lifetimes.reserve(graph_.buffers.size() + info_.scratch_bytes.count);
  for (const TracedBuffer& buffer : graph_.buffers) lifetimes.push_back({buffer.bytes});
  for (const std::int64_t bytes : info_.scratch_bytes) lifetimes.push_back({bytes});

  for (std::int64_t position = 0; position < info_.kernels.count; ++position) {
    for (const auto& buffers : {info_.kernels[position].reads, info_.kernels[position].writes}) {
      for (const std::int32_t buffer : buffers) {
        if (buffer < std::ssize(graph_.buffers) && !graph_.is_temporary({.buffer = buffer})) continue;
        Lifetime& lifetime = lifetimes[buffer];
        if (lifetime.last < 0) lifetime.first = position;
        lifetime.last = position;
      }
    }
  }
  for (const backend::KernelInfo& kernel : info_.kernels) {
    if (!kernel.once) continue;
    const std::int32_t buffer = kernel.writes[0];
    packed_[buffer] = packed_memory(graph_, kernel, std::exchange(lifetimes[buffer], {}).bytes);
  }
  prolong(lifetimes, info_.overlap);
  arena_ = plan_arena(lifetimes);
}

std::vector<backend::Address> Plan::addresses(void* arena) const {
  auto all = mapped(arena_.offsets, [=](std::int64_t offset) { return backend::Address{arena, offset}; });
  for (std::size_t i = 0; i < graph_.buffers.size(); ++i) {
    if (const auto& storage = graph_.buffers[i].storage) all[i] = {storage->memory};
  }
  for (const auto& [buffer, storage] : packed_) all[buffer] = {storage->memory};
  return all;
}

std::int64_t Replay::bound_bytes(const Plan& plan) {
  std::int64_t bytes = 0;
  for (const TracedBuffer& buffer : plan.graph().buffers) {
    if (buffer.role == TracedBuffer::Role::bound) bytes += aligned_bytes(buffer.bytes);
  }
  return bytes;
}

Replay::Replay(std::shared_ptr<const Plan> plan, const std::shared_ptr<Storage>& shared_arena,
               const std::shared_ptr<Storage>& bound)
    : plan_(std::move(plan)), arena_(shared_arena) {
  const std::int64_t bytes = plan_->arena_bytes() + (bound ? 0 : bound_bytes(*plan_));
  if (!arena_ || arena_->bytes < bytes) arena_ = allocate_storage(plan_->device(), bytes);
  addresses_ = plan_->addresses(arena_->memory);
  const TracedGraph& graph = plan_->graph();
  const std::shared_ptr<Storage>& home = bound ? bound : arena_;
  std::int64_t end = bound ? 0 : plan_->arena_bytes();
  for (std::size_t i = 0; i < graph.buffers.size(); ++i) {
    if (graph.buffers[i].role != TracedBuffer::Role::bound) continue;
    addresses_[i] = {home->memory, end};
    end += aligned_bytes(graph.buffers[i].bytes);
  }
  const auto tensor_of = [&](const backend::BufferView& operand) {
    const std::shared_ptr<Storage>& captured = graph.buffers[operand.buffer].storage;
    return view_of(captured ? captured : home, addresses_[operand.buffer].offset + operand.offset, shape_of(operand),
                   dtype_of(operand));
  };
  for (const backend::BufferView& input : graph.inputs) inputs_.push_back(tensor_of(input));
  for (const backend::BufferView& result : graph.results) results_.push_back(tensor_of(result));
  for (const TracedNode& node : graph.nodes) {
    for (const backend::BufferView& output : node.outputs) {
      if (const auto& captured = graph.buffers[output.buffer].storage) state_.push_back(captured);
    }
  }
}

void Replay::replace(const std::shared_ptr<Storage>& captured, const std::shared_ptr<Storage>& own) {
  const std::vector<TracedBuffer>& buffers = plan_->graph().buffers;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].storage == captured) addresses_[i] = {own->memory};
  }
  for (Tensor& result : results_) {
    if (result.impl()->storage == captured)
      result = view_of(own, result.impl()->offset, result.shape(), result.dtype());
  }
  std::ranges::replace(state_, captured, own);
}

double Replay::time_kernel(std::int64_t kernel) const {
  const DeviceState& device = plan_->device();
  device.wait(device.main_stream());
  double seconds = 0;
  device.check(device.table().time_kernel(device.handle(), plan_->program(), kernel, addresses_.data(), &seconds));
  return seconds;
}

void Replay::run(void* stream, std::int64_t times) {
  const DeviceState& device = plan_->device();
  const backend::Table& table = device.table();
  if (!is_prepared_) {
    void* prepared = nullptr;
    device.check(table.capture(device.handle(), stream, plan_->program(), addresses_.data(), &prepared));
    prepared_ = {prepared, {table.destroy_capture, device.handle()}};
    is_prepared_ = true;
  }
  for (const auto& storage : state_) ++storage->version;
  if (prepared_) return device.check(table.replay(device.handle(), stream, prepared_.get(), times));
  for (std::int64_t i = 0; i < times; ++i) {
    device.check(table.run(device.handle(), stream, plan_->program(), addresses_.data()));
  }
}

}  // namespace oribi::detail
