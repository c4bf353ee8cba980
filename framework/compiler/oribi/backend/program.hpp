// A backend's side of `compile`: walk the graph, claim groups of nodes, and emit one kernel for each group.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "oribi/backend/ops.hpp"

namespace oribi::backend {

/// What a kernel gets each time it runs.
struct Launch {
  const Address* addresses = nullptr;
  void* stream = nullptr;

  /// For backends whose memory handles are pointers. An absent operand (buffer -1) gives null.
  template <class T>
  T* data(const Operand& operand) const {
    if (operand.buffer < 0) return nullptr;
    const Address& address = addresses[operand.buffer];
    void* start = static_cast<char*>(address.memory) + address.offset + operand.offset;
    return static_cast<T*>(start);
  }
};

/// One program may run on several threads at once, each with its own addresses, so `run` keeps no state and works in
/// scratch buffers. It must not allocate. It must hold copies of the operands: the graph is gone when it runs.
struct Kernel {
  std::string name;
  std::vector<Operand> reads;   ///< Absent operands are ignored.
  std::vector<Operand> writes;  ///< Outputs, state and scratch.
  std::function<void(const Launch&)> run;
  double flops = 0;
  bool once = false;  ///< See KernelInfo. It reads only constant buffers, and writes one of scratch.
  std::string layout{};
};

/// The arithmetic of a convolution, one of its gradients or a matrix product; 0 for any other node.
double flops_of(const Node& node);

class Program {
 public:
  Program(std::vector<Kernel> kernels, std::vector<std::int64_t> scratch_bytes, std::int32_t overlap);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() = default;

  const std::vector<Kernel>& kernels() const { return kernels_; }
  ProgramInfo info() const { return {list_of(infos_), list_of(scratch_bytes_), overlap_}; }
  void prepare(const Launch& launch) const;
  void run(const Launch& launch) const;

 private:
  std::vector<Kernel> kernels_;
  std::vector<std::int64_t> scratch_bytes_;
  std::vector<std::vector<std::int32_t>> buffer_lists_;
  std::vector<KernelInfo> infos_;
  std::int32_t overlap_;
};

class ProgramBuilder {
 public:
  /// The graph's last `own_buffers` buffers were added by the backend, and become its first scratch.
  ProgramBuilder(const Graph& graph, const Options& options, std::int64_t own_buffers = 0);

  const Options& options() const { return options_; }
  const List<Node>& nodes() const { return graph_.nodes; }

  /// The nodes that read a buffer, in program order, once for each operand.
  const std::vector<const Node*>& readers(const Operand& operand) const { return readers_[operand.buffer]; }
  /// Whether nothing outside the program sees this operand's buffer.
  bool is_internal(const Operand& operand) const { return !graph_.buffers[operand.buffer].external; }
  bool is_constant(const Operand& operand) const { return graph_.buffers[operand.buffer].constant; }
  /// The one unclaimed node that reads all of an internal result, or null. Fusing it removes the result from memory.
  const Node* sole_reader(const Operand& result) const;
  /// Whether `node` computes the same if it runs at `place`: nothing in between writes what it reads or touches what
  /// it writes. The two ends are not looked at, nor are the nodes of `group`, which move together with it.
  bool can_move(const Node& node, const Node& place, const std::vector<const Node*>& group = {}) const;

  bool is_claimed(const Node& node) const { return claimed_[position(node)]; }
  /// Marks a node as computed by the kernel being built, so that `lower_all` skips it.
  void claim(const Node& node) { claimed_[position(node)] = true; }

  /// A new buffer of the backend's own; it lives from the first kernel that names it to the last.
  Operand scratch(Type type, std::int64_t count);
  /// Adds a kernel, to run where `place` stands in the graph. Its name gets the lowered node's scope in front.
  void emit(const Node& place, Kernel kernel);

  /// Calls `lower` on each node that is still unclaimed when its turn comes.
  void lower_all(const std::function<void(const Node&)>& lower);
  /// After `lower_all`: replaces the kernels, which `change` gets in running order.
  void rewrite(const std::function<std::vector<Kernel>(std::vector<Kernel>)>& change);
  std::unique_ptr<Program> finish(std::int32_t overlap = 0);

 private:
  std::vector<Kernel> take_kernels();
  std::size_t position(const Node& node) const { return static_cast<std::size_t>(&node - graph_.nodes.items); }

  Graph graph_;
  Options options_;
  std::vector<std::vector<const Node*>> readers_;
  std::vector<bool> claimed_;
  std::string scope_;  ///< Of the node being lowered.
  std::vector<std::vector<Kernel>> kernels_at_;
  std::int64_t first_scratch_;
  std::vector<std::int64_t> scratch_bytes_;
};

}  // namespace oribi::backend
