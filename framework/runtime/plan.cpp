#include "plan.hpp"

#include <utility>

#include "decompose.hpp"
#include "oribi/detail/mapped.hpp"
#include "passes/autocast.hpp"
#include "settings_state.hpp"

namespace oribi::detail {

Plan::Plan(Recording recording, const PackedMemory& packed_memory) : recording_(std::move(recording)) {
  compile();
  plan_memory(packed_memory);
}

void Plan::compile() {
  const backend::Table& table = device().table();
  backend::Options options = compute_settings().options;
  options.spare_bytes = device().pool().spare_bytes();
  std::vector<RecordedNode> decomposed = decomposed_nodes(recording_);
  if (options.precision == backend::Precision::bf16 && table.has_bfloat16(device().handle()))
    autocast(recording_.buffers, decomposed);

  const auto buffers = mapped(recording_.buffers, [](const RecordedBuffer& buffer) {
    return backend::Buffer{buffer.bytes, buffer.role != RecordedBuffer::Role::temporary, buffer.is_constant};
  });
  const std::vector<backend::Node> nodes = mapped(decomposed, &RecordedNode::view);
  const backend::Graph graph{backend::list_of(buffers), backend::list_of(nodes)};
  void* program = nullptr;
  device().check(table.compile(device().handle(), &graph, &options, &program, &info_));
  program_ = {program, {table.destroy_program, device().handle()}};
}

// After fusion, so that what was fused away takes no memory.
void Plan::plan_memory(const PackedMemory& packed_memory) {
  std::vector<Lifetime> lifetimes;
  lifetimes.reserve(recording_.buffers.size() + info_.scratch_bytes.count);
  for (const RecordedBuffer& buffer : recording_.buffers) lifetimes.push_back({buffer.bytes});
  for (const std::int64_t bytes : info_.scratch_bytes) lifetimes.push_back({bytes});

  for (std::int64_t position = 0; position < info_.kernels.count; ++position) {
    for (const auto& buffers : {info_.kernels[position].reads, info_.kernels[position].writes}) {
      for (const std::int32_t buffer : buffers) {
        if (buffer < std::ssize(recording_.buffers) && !recording_.is_temporary({.buffer = buffer})) continue;
        Lifetime& lifetime = lifetimes[buffer];
        if (lifetime.last < 0) lifetime.first = position;
        lifetime.last = position + info_.overlap;
      }
    }
  }
  for (const backend::KernelInfo& kernel : info_.kernels) {
    if (!kernel.once) continue;
    const std::int32_t buffer = kernel.writes[0];
    packed_[buffer] = packed_memory(recording_, kernel, std::exchange(lifetimes[buffer], {}).bytes);
  }
  arena_ = plan_arena(lifetimes);
}

std::vector<backend::Address> Plan::addresses(void* arena) const {
  auto all = mapped(arena_.offsets, [=](std::int64_t offset) { return backend::Address{arena, offset}; });
  for (std::size_t i = 0; i < recording_.buffers.size(); ++i) {
    if (const auto& storage = recording_.buffers[i].storage) all[i] = {storage->memory};
  }
  for (const auto& [buffer, storage] : packed_) all[buffer] = {storage->memory};
  return all;
}

std::int64_t Replay::bytes_for(const Plan& plan) {
  std::int64_t bytes = plan.arena_bytes();
  for (const RecordedBuffer& buffer : plan.recording().buffers) {
    if (buffer.role == RecordedBuffer::Role::bound) bytes += aligned_bytes(buffer.bytes);
  }
  return bytes;
}

Replay::Replay(std::shared_ptr<const Plan> plan, const std::shared_ptr<Storage>& shared_arena)
    : plan_(std::move(plan)),
      arena_(shared_arena && shared_arena->bytes >= bytes_for(*plan_)
                 ? shared_arena
                 : allocate_storage(plan_->device(), bytes_for(*plan_))),
      addresses_(plan_->addresses(arena_->memory)) {
  const Recording& recording = plan_->recording();
  std::int64_t end = plan_->arena_bytes();
  for (std::size_t i = 0; i < recording.buffers.size(); ++i) {
    if (recording.buffers[i].role != RecordedBuffer::Role::bound) continue;
    addresses_[i] = {arena_->memory, end};
    end += aligned_bytes(recording.buffers[i].bytes);
  }
  const auto tensor_of = [&](const backend::Operand& operand) {
    const std::shared_ptr<Storage>& captured = recording.buffers[operand.buffer].storage;
    return view_of(captured ? captured : arena_, addresses_[operand.buffer].offset + operand.offset, shape_of(operand),
                   dtype_of(operand));
  };
  for (const backend::Operand& input : recording.inputs) inputs_.push_back(tensor_of(input));
  for (const backend::Operand& result : recording.results) results_.push_back(tensor_of(result));
  for (const RecordedNode& node : recording.nodes) {
    for (const backend::Operand& output : node.outputs) {
      if (const auto& captured = recording.buffers[output.buffer].storage) state_.push_back(captured);
    }
  }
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
    device.check(table.record(device.handle(), stream, plan_->program(), addresses_.data(), &prepared));
    prepared_ = {prepared, {table.destroy_recording, device.handle()}};
    is_prepared_ = true;
  }
  for (const auto& storage : state_) ++storage->version;
  if (prepared_) return device.check(table.replay(device.handle(), stream, prepared_.get(), times));
  for (std::int64_t i = 0; i < times; ++i) {
    device.check(table.run(device.handle(), stream, plan_->program(), addresses_.data()));
  }
}

}  // namespace oribi::detail
