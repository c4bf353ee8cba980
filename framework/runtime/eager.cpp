#include "eager.hpp"

#include <string>
#include <unordered_map>

#include "oribi/detail/per_thread.hpp"
#include "oribi/detail/text.hpp"
#include "plan.hpp"
#include "settings_state.hpp"

namespace oribi::detail {
namespace {

/// Kernels choose their vector width by an operand's offset, so the plan keeps the part that decides alignment.
std::int64_t misalignment(const Tensor& tensor) { return tensor.impl()->offset % backend::alignment; }

TracedGraph single_node(TracedNode node, const std::vector<Tensor>& tensors, std::size_t input_count) {
  TracedGraph graph;
  graph.device = &tensors.back().device().state();
  for (const Tensor& tensor : tensors) {
    backend::BufferView operand = graph.add_buffer(tensor.shape(), tensor.dtype(), TracedBuffer::Role::bound);
    operand.offset = misalignment(tensor);
    graph.buffers.back().bytes += operand.offset;
    (node.inputs.size() < input_count ? node.inputs : node.outputs).push_back(operand);
  }
  graph.nodes.push_back(std::move(node));
  return graph;
}

/// One cache a thread, so that data-loading threads do not meet at a lock.
const Plan& plan_for(TracedNode node, const std::vector<Tensor>& tensors, std::size_t input_count) {
  constexpr std::size_t most_plans = 1024;
  thread_local PerThread<std::unordered_map<std::string, Plan>> plans;

  std::string key;
  append_bytes(key, node.op);
  append_bytes(key, node.attributes);
  append_bytes(key, compute_settings().generation);
  key += tensors.back().device().name();
  for (const Tensor& tensor : tensors) {
    append_bytes(key, make_operand(0, misalignment(tensor), tensor.shape(), tensor.dtype()));
  }
  if (const auto found = plans->find(key); found != plans->end()) return found->second;
  if (plans->size() >= most_plans) plans->clear();
  return plans->try_emplace(std::move(key), single_node(std::move(node), tensors, input_count)).first->second;
}

}  // namespace

void run_eagerly(TracedNode node, const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs) {
  std::vector<Tensor> tensors = inputs;
  tensors.insert(tensors.end(), outputs.begin(), outputs.end());
  for (const Tensor& tensor : tensors) {
    if (is_traced(tensor)) fail("a traced tensor was used outside the trace that made it");
  }
  const Plan& plan = plan_for(std::move(node), tensors, inputs.size());
  DeviceState& device = plan.device();
  const auto arena = allocate_storage(device, plan.arena_bytes());
  std::vector<backend::Address> addresses = plan.addresses(arena->memory);
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    addresses[i] = tensors[i].impl()->address();
    addresses[i].offset -= misalignment(tensors[i]);
  }
  device.check(device.table().run(device.handle(), device.main_stream(), plan.program(), addresses.data()));
}

}  // namespace oribi::detail
