#include "tracer.hpp"

#include <atomic>
#include <utility>

#include "oribi/detail/per_thread.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

using Role = TracedBuffer::Role;

std::atomic<std::uint64_t> traces_started{0};
thread_local Tracer* innermost_tracer = nullptr;

std::string& scope_name() {
  thread_local PerThread<std::string> name;
  return *name;
}

}  // namespace

Tracer::Tracer(const Device& device) : id_(++traces_started), as_innermost_(innermost_tracer, this) {
  graph_.device = &device.state();
}

Tracer* Tracer::current() { return innermost_tracer; }

Tensor Tracer::stand_in(const backend::BufferView& operand) {
  auto storage = std::make_shared<Storage>(*graph_.device, operand.bytes());
  storage->trace = id_;
  storage->traced_buffer = operand.buffer;
  return view_of(std::move(storage), 0, shape_of(operand), dtype_of(operand));
}

Tensor Tracer::add_input(const Shape& shape, DType dtype) {
  return stand_in(graph_.inputs.emplace_back(graph_.add_buffer(shape, dtype, Role::bound)));
}

Tensor Tracer::add_temporary(const Shape& shape, DType dtype) {
  return stand_in(graph_.add_buffer(shape, dtype, Role::temporary));
}

backend::BufferView Tracer::operand_of(const Tensor& tensor) {
  const TensorImpl& impl = *tensor.impl();
  std::int32_t buffer = impl.storage->traced_buffer;
  if (!impl.storage->is_traced()) {
    const auto [entry, is_new] = captured_.try_emplace(impl.storage.get(), graph_.buffers.size());
    if (is_new) graph_.buffers.push_back({impl.storage->bytes, Role::captured, impl.storage});
    buffer = entry->second;
  } else if (impl.storage->trace != id_) {
    fail("a traced tensor was used outside the trace that made it");
  }
  return make_operand(buffer, impl.offset, impl.shape, impl.dtype);
}

void Tracer::add_node(TracedNode node, const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs) {
  node.scope = OpScope::current();
  const auto as_operand = [this](const Tensor& tensor) { return operand_of(tensor); };
  node.inputs = mapped(inputs, as_operand);
  node.outputs = mapped(outputs, as_operand);
  graph_.nodes.push_back(std::move(node));
}

TracedGraph Tracer::finish(const std::vector<Tensor>& results) {
  for (const Tensor& result : results) {
    const backend::BufferView operand = graph_.results.emplace_back(operand_of(result.to(device())));
    if (graph_.is_temporary(operand)) graph_.buffers[operand.buffer].role = Role::bound;
  }
  return std::move(graph_);
}

SuspendTracing::SuspendTracing() : ScopedValue(innermost_tracer, nullptr) {}

OpScope::OpScope(std::string name) : ScopedValue(scope_name(), std::move(name)) {}
const std::string& OpScope::current() { return scope_name(); }

}  // namespace oribi::detail
