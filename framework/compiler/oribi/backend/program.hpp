// What a backend's `compile` makes, and the questions that it asks about the graph on the way.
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
  T* data(const BufferView& operand) const {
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
  std::vector<BufferView> reads;   ///< Absent operands are ignored.
  std::vector<BufferView> writes;  ///< Outputs, state and scratch.
  std::function<void(const Launch&)> run;
  double flops = 0;
  bool once = false;  ///< See KernelInfo. It reads only constant buffers, and writes one of scratch.
  std::string layout{};
};

/// The arithmetic of a convolution, one of its gradients or a matrix product; 0 for any other node.
double flops_of(const Node& node);

inline bool same_values(const BufferView& a, const BufferView& b) {
  return a.buffer == b.buffer && a.offset == b.offset && a.size() == b.size() && a.type == b.type;
}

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
  ProgramBuilder(const Graph& graph, const Options& options);

  const Options& options() const { return options_; }
  const List<Node>& nodes() const { return graph_.nodes; }

  std::int64_t buffer_count() const { return graph_.buffers.count; }
  /// The nodes that read a buffer, in program order, once for each operand.
  const std::vector<const Node*>& readers(const BufferView& operand) const { return readers_[operand.buffer]; }
  const std::vector<const Node*>& writers(const BufferView& operand) const { return writers_[operand.buffer]; }
  /// Whether nothing outside the program sees this operand's buffer.
  bool is_internal(const BufferView& operand) const { return !graph_.buffers[operand.buffer].external; }
  bool is_constant(const BufferView& operand) const { return graph_.buffers[operand.buffer].constant; }
  /// The one unclaimed node that reads all of an internal result, or null. Fusing it removes the result from memory.
  const Node* sole_reader(const BufferView& result) const;
  /// Whether `node` computes the same if it runs at `place`: nothing in between writes what it reads or touches what
  /// it writes. The two ends are not looked at, nor are the nodes of `group`, which move together with it.
  bool can_move(const Node& node, const Node& place, const std::vector<const Node*>& group = {}) const;

  bool is_claimed(const Node& node) const { return claimed_[position(node)]; }
  void claim(const Node& node) { claimed_[position(node)] = true; }

  /// A new buffer of the backend's own; it lives from the first kernel that names it to the last.
  BufferView scratch(Type type, std::int64_t count);
  /// Of the same type and shape.
  BufferView scratch_like(BufferView model);
  /// The layer whose name goes in front of those of the next kernels.
  void set_scope(std::string scope) { scope_ = std::move(scope); }
  void emit(Kernel kernel);
  /// Those emitted so far, in running order.
  std::vector<Kernel>& kernels() { return kernels_; }
  std::unique_ptr<Program> finish(std::int32_t overlap = 0);

 private:
  std::size_t position(const Node& node) const { return static_cast<std::size_t>(&node - graph_.nodes.items); }

  Graph graph_;
  Options options_;
  std::vector<std::vector<const Node*>> readers_, writers_;
  std::vector<const BufferView*> last_reads_;
  std::vector<bool> claimed_;
  std::string scope_;
  std::vector<Kernel> kernels_;
  std::vector<std::int64_t> scratch_bytes_;
};

}  // namespace oribi::backend
