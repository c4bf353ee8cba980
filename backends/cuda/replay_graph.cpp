#include "replay_graph.hpp"

#include <algorithm>

namespace oribi::cuda {
namespace {

bool overlap(const std::vector<Operand>& first, const std::vector<Operand>& second, const Launch& at) {
  const auto meet = [&](const Operand& a, const Operand& b) {
    if (a.buffer < 0 || b.buffer < 0) return false;
    const auto start = [&](const Operand& operand) { return reinterpret_cast<std::intptr_t>(at.data<char>(operand)); };
    return start(a) < start(b) + b.bytes() && start(b) < start(a) + a.bytes();
  };
  return std::ranges::find_first_of(first, second, meet) != first.end();
}

/// For each of `repeats` runs of the kernels, the earlier ones that it must wait for directly.
std::vector<std::vector<std::size_t>> dependencies(const std::vector<Kernel>& kernels, const Launch& at, int repeats) {
  const std::size_t count = kernels.size();
  std::vector<std::vector<bool>> conflicts(count, std::vector<bool>(count));
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const Kernel& a = kernels[i];
      const Kernel& b = kernels[j];
      conflicts[i][j] = conflicts[j][i] =
          overlap(a.writes, b.writes, at) || overlap(a.writes, b.reads, at) || overlap(a.reads, b.writes, at);
    }
  }
  std::vector<std::vector<std::size_t>> direct(count * repeats);
  for (std::size_t later = 0; later < direct.size(); ++later) {
    // Each kernel conflicts with its own previous run, so one run back is far enough to look.
    const std::size_t oldest = later > count ? later - count : 0;
    std::vector<bool> implied(later);
    for (std::size_t earlier = later; earlier-- > oldest;) {
      if (!implied[earlier] && !conflicts[later % count][earlier % count]) continue;
      if (!implied[earlier]) direct[later].push_back(earlier);
      for (const std::size_t ancestor : direct[earlier]) implied[ancestor] = true;
    }
  }
  return direct;
}

void launch_in_dependency_order(const std::vector<Kernel>& kernels, const Launch& launch, int repeats) {
  std::vector<std::vector<cudaGraphNode_t>> last_nodes;
  for (const std::vector<std::size_t>& waits_for : dependencies(kernels, launch, repeats)) {
    std::vector<cudaGraphNode_t> before;
    for (const std::size_t earlier : waits_for)
      before.insert(before.end(), last_nodes[earlier].begin(), last_nodes[earlier].end());
    check(cudaStreamUpdateCaptureDependencies(stream_of(launch), before.data(), nullptr, before.size(),
                                              cudaStreamSetCaptureDependencies),
          "to order a graph");
    kernels[last_nodes.size() % kernels.size()].run(launch);

    cudaStreamCaptureStatus status{};
    const cudaGraphNode_t* nodes = nullptr;
    const cudaGraphEdgeData* edges = nullptr;
    std::size_t node_count = 0;
    check(cudaStreamGetCaptureInfo(stream_of(launch), &status, nullptr, nullptr, &nodes, &edges, &node_count),
          "to follow a capture");
    last_nodes.emplace_back(nodes, nodes + node_count);
  }
  // A capture may only end when every branch has joined its stream again.
  std::vector<cudaGraphNode_t> all;
  for (const auto& nodes : last_nodes) all.insert(all.end(), nodes.begin(), nodes.end());
  check(cudaStreamUpdateCaptureDependencies(stream_of(launch), all.data(), nullptr, all.size(),
                                            cudaStreamSetCaptureDependencies),
        "to join a graph");
}

}  // namespace

OwnedGraph capture(const std::vector<Kernel>& kernels, const Address* addresses, int repeats) {
  // A stream of its own, so that other threads' work is never swept in. Relaxed, because libraries set themselves up
  // on first use.
  const OwnedStream stream = make_stream();
  check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeRelaxed), "to start a capture");
  cudaGraph_t captured = nullptr;
  try {
    launch_in_dependency_order(kernels, {addresses, stream.get()}, repeats);
  } catch (...) {
    if (cudaStreamEndCapture(stream.get(), &captured) == cudaSuccess) cudaGraphDestroy(captured);
    cudaGetLastError();
    throw;
  }
  check(cudaStreamEndCapture(stream.get(), &captured), "to end a capture");
  const Owned<cudaGraph_t, cudaGraphDestroy> graph(captured);
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, graph.get()), "to instantiate a graph");
  return OwnedGraph(executable);
}

ReplayGraph::ReplayGraph(const Program& program, const Address* addresses)
    : program_(&program), addresses_(addresses), single_(capture(program.kernels(), addresses, 1)) {}

void ReplayGraph::launch(cudaStream_t stream, std::int64_t times) {
  constexpr int together = 16;
  if (times >= together && !several_) several_ = capture(program_->kernels(), addresses_, together);
  for (; times >= together; times -= together) check(cudaGraphLaunch(several_.get(), stream), "to launch a graph");
  for (; times > 0; --times) check(cudaGraphLaunch(single_.get(), stream), "to launch a graph");
}

}  // namespace oribi::cuda
