#include "timing.hpp"

#include <algorithm>
#include <limits>

#include "kernels/kernels.hpp"
#include "replay_graph.hpp"

namespace oribi::cuda {
namespace {

OwnedEvent timing_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "to create an event");
  return OwnedEvent(event);
}

/// The least of a few tries, the first of which also warms up.
double time_repeats(const std::vector<Kernel>& kernels, const Address* addresses, int repeats) {
  const OwnedGraph graph = capture(kernels, addresses, repeats);
  const OwnedStream stream = make_stream();
  const OwnedEvent start = timing_event();
  const OwnedEvent end = timing_event();
  float least = std::numeric_limits<float>::infinity();
  for (int attempt = 0; attempt < 3; ++attempt) {
    check(cudaEventRecord(start.get(), stream.get()), "to record an event");
    check(cudaGraphLaunch(graph.get(), stream.get()), "to launch a graph");
    check(cudaEventRecord(end.get(), stream.get()), "to record an event");
    check(cudaEventSynchronize(end.get()), "while timing a kernel");
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start.get(), end.get()), "to read a time");
    least = std::min(least, milliseconds);
  }
  return least / 1e3 / repeats;
}

}  // namespace

double time_kernels(const std::vector<Kernel>& kernels, const Address* addresses) {
  // Launching a graph takes some microseconds, which short kernels must share.
  constexpr double enough_seconds = 400e-6;
  const double once = time_repeats(kernels, addresses, 1);
  const int repeats = std::min(static_cast<int>(enough_seconds / once), 32);
  return repeats > 1 ? time_repeats(kernels, addresses, repeats) : once;
}

std::optional<double> time_alone(const Node& node, const Options& options,
                                 const std::function<std::unique_ptr<Program>(ProgramBuilder&, const Node&)>& compile) {
  std::vector<BufferView> operands(node.inputs.begin(), node.inputs.end());
  operands.insert(operands.end(), node.outputs.begin(), node.outputs.end());
  std::vector<Buffer> buffers;
  for (BufferView& operand : operands) {
    operand.buffer = static_cast<std::int32_t>(buffers.size());
    operand.offset %= alignment;
    buffers.push_back({operand.offset + operand.bytes(), true});
  }
  const Node copy{node.op,
                  "",
                  {operands.data(), node.inputs.count},
                  {operands.data() + node.inputs.count, node.outputs.count},
                  node.attributes};
  ProgramBuilder builder({list_of(buffers), {&copy, 1}}, options);
  const std::unique_ptr<Program> program = compile(builder, copy);
  for (const std::int64_t bytes : program->info().scratch_bytes) buffers.push_back({bytes});

  std::vector<Address> addresses;
  std::int64_t total = 0;
  for (const Buffer& buffer : buffers) {
    addresses.push_back({nullptr, total});
    total += ceil_div(buffer.bytes, alignment) * alignment;
  }
  void* memory = nullptr;
  if ((options.spare_bytes >= 0 && total > options.spare_bytes) || cudaMalloc(&memory, total) != cudaSuccess) {
    cudaGetLastError();
    return std::nullopt;
  }
  const Owned<void*, cudaFree> owner(memory);
  for (Address& address : addresses) address.memory = memory;
  const OwnedStream stream = make_stream();
  launch_fill_noise(memory, total / size_of(Type::float32), stream.get());
  check(cudaStreamSynchronize(stream.get()), "while preparing to time a kernel");
  return time_kernels(program->kernels(), addresses.data());
}

}  // namespace oribi::cuda
