#include "replay_graph.hpp"

#include <algorithm>
#include <bitset>
#include <limits>
#include <map>
#include <optional>

namespace oribi::cuda {
namespace {

/// Who has touched each stretch of memory since it was last written.
class Accesses {
 public:
  /// Notes an access of kernel `own`, and adds those that it must follow.
  void add(std::intptr_t begin, std::intptr_t end, bool writes, std::size_t own, std::vector<std::size_t>& earlier) {
    const auto first = cut_at(begin);
    const auto last = cut_at(end);
    for (auto stretch = first; stretch != last; ++stretch) {
      auto& [writer, readers] = stretch->second;
      if (writer) earlier.push_back(*writer);
      if (writes) earlier.insert(earlier.end(), readers.begin(), readers.end());
      readers.push_back(own);
    }
    if (!writes) return;
    first->second = {own, {}};
    stretches_.erase(std::next(first), last);
  }

 private:
  struct Users {
    std::optional<std::size_t> writer;
    std::vector<std::size_t> readers;
  };

  std::map<std::intptr_t, Users>::iterator cut_at(std::intptr_t address) {
    return stretches_.try_emplace(address, std::prev(stretches_.upper_bound(address))->second).first;
  }

  std::map<std::intptr_t, Users> stretches_{{std::numeric_limits<std::intptr_t>::min(), {}}};  ///< By their starts.
};

/// For each of `repeats` runs of the kernels, the earlier ones that it must wait for. It leaves out those that another
/// of them waits for, as far back as it looks.
std::vector<std::vector<std::size_t>> dependencies(const std::vector<Kernel>& kernels, const Launch& at, int repeats) {
  constexpr std::size_t window = 4096;
  std::vector<std::vector<std::size_t>> direct(kernels.size() * repeats);
  std::vector<std::bitset<window>> ancestors(std::min(window, direct.size()));  // Bit d is the kernel d before.
  Accesses accesses;
  for (std::size_t own = 0; own < direct.size(); ++own) {
    const Kernel& kernel = kernels[own % kernels.size()];
    std::vector<std::size_t> earlier;
    for (const bool writes : {false, true}) {
      for (const BufferView& operand : writes ? kernel.writes : kernel.reads) {
        const auto start = reinterpret_cast<std::intptr_t>(at.data<char>(operand));
        if (operand.buffer >= 0) accesses.add(start, start + operand.bytes(), writes, own, earlier);
      }
    }
    std::ranges::sort(earlier, std::greater());
    earlier.erase(std::ranges::unique(earlier).begin(), earlier.end());
    std::bitset<window>& implied = ancestors[own % window] = 1;
    for (const std::size_t other : earlier) {
      if (own - other < window && implied[own - other]) continue;
      direct[own].push_back(other);
      if (own - other < window) implied |= ancestors[other % window] << (own - other);
    }
  }
  return direct;
}

double rough_microseconds(const Kernel& kernel) {
  std::int64_t bytes = 0;
  for (const BufferView& read : kernel.reads) bytes += read.bytes();
  for (const BufferView& written : kernel.writes) bytes += written.bytes();
  return 2 + (static_cast<double>(bytes) / 3e6) + (kernel.flops / 1e8);
}

/// Whether each run of a kernel lies on the longest chain of those that wait for each other, or very nearly.
std::vector<bool> critical_path(const std::vector<Kernel>& kernels,
                                const std::vector<std::vector<std::size_t>>& waits) {
  const auto length = [&](std::size_t run) { return rough_microseconds(kernels[run % kernels.size()]); };
  std::vector<double> ends(waits.size());
  std::vector<double> rests(waits.size());
  for (std::size_t run = 0; run < waits.size(); ++run) {
    for (const std::size_t earlier : waits[run]) ends[run] = std::max(ends[run], ends[earlier]);
    ends[run] += length(run);
  }
  const double longest = waits.empty() ? 0 : std::ranges::max(ends);
  std::vector<bool> is_critical(waits.size());
  for (std::size_t run = waits.size(); run-- > 0;) {
    is_critical[run] = ends[run] + rests[run] > longest - 2;
    for (const std::size_t earlier : waits[run]) rests[earlier] = std::max(rests[earlier], rests[run] + length(run));
  }
  return is_critical;
}

/// Its blocks then go before those of the kernels beside it.
void prioritize(cudaGraphNode_t node) {
  cudaGraphNodeType type{};
  check(cudaGraphNodeGetType(node, &type), "to examine a graph");
  cudaLaunchAttributeValue value{};
  value.priority = -1;
  if (type == cudaGraphNodeTypeKernel)
    check(cudaGraphKernelNodeSetAttribute(node, cudaLaunchAttributePriority, &value), "to set a priority");
}

void launch_in_dependency_order(const std::vector<Kernel>& kernels, const Launch& launch, int repeats) {
  std::vector<std::vector<cudaGraphNode_t>> last_nodes;
  const std::vector<std::vector<std::size_t>> waits = dependencies(kernels, launch, repeats);
  const std::vector<bool> is_critical = critical_path(kernels, waits);
  for (const std::vector<std::size_t>& waits_for : waits) {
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
    if (is_critical[last_nodes.size()]) std::for_each_n(nodes, node_count, prioritize);
    last_nodes.emplace_back(nodes, nodes + node_count);
  }
  // A capture may only end when every branch has joined its stream again.
  std::vector<cudaGraphNode_t> all;
  for (const auto& nodes : last_nodes) all.insert(all.end(), nodes.begin(), nodes.end());
  check(cudaStreamUpdateCaptureDependencies(stream_of(launch), all.data(), nullptr, all.size(),
                                            cudaStreamSetCaptureDependencies),
        "to join a graph");
}

std::vector<Kernel> each_run_of(const Program& program) {
  std::vector<Kernel> kernels = program.kernels();
  std::erase_if(kernels, [](const Kernel& kernel) { return kernel.once; });
  return kernels;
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
  check(cudaGraphInstantiate(&executable, graph.get(), cudaGraphInstantiateFlagUseNodePriority),
        "to instantiate a graph");
  return OwnedGraph(executable);
}

ReplayGraph::ReplayGraph(const Program& program, const Address* addresses)
    : program_(&program), addresses_(addresses), single_(capture(each_run_of(program), addresses, 1)) {
  // Capturing many runs of a long program would take longer than their overlap saves.
  constexpr double short_microseconds = 10000;
  double microseconds = 0;
  for (const Kernel& kernel : program.kernels()) microseconds += rough_microseconds(kernel);
  is_short_ = microseconds < short_microseconds;
}

void ReplayGraph::launch(cudaStream_t stream, std::int64_t times) {
  constexpr int together = 16;
  if (times >= together && is_short_ && !several_) several_ = capture(each_run_of(*program_), addresses_, together);
  for (; is_short_ && times >= together; times -= together)
    check(cudaGraphLaunch(several_.get(), stream), "to launch a graph");
  for (; times > 0; --times) check(cudaGraphLaunch(single_.get(), stream), "to launch a graph");
}

}  // namespace oribi::cuda
