#pragma once

#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#include "oribi/export.h"
#include "oribi/tensor.hpp"

namespace oribi {

namespace detail {
class Replay;
}

struct KernelProfile {
  std::string name{};
  double seconds = 0;        ///< Run alone, back to back.
  double floor_seconds = 0;  ///< Its products or its memory traffic at the device's full rate, whichever takes longer.
};

struct ORIBI_API Profile {
  std::vector<KernelProfile> kernels{};
  double flops_per_second = 0;  ///< Of a large matrix product at the precision in force, measured with the kernels.
  double bytes_per_second = 0;  ///< Read and written by a large copy, likewise.

  /// A table.
  std::string to_string() const;
};

/// A function of tensors, recorded once, optimized, and replayed on demand. Copies share it; call it from one thread
/// at a time.
class ORIBI_API Graph {
 public:
  explicit Graph(std::shared_ptr<detail::Replay> replay) : replay_(std::move(replay)) {}

  /// Runs it on inputs of the traced shapes and types. The results are new tensors, outside autograd.
  std::vector<Tensor> operator()(const std::vector<Tensor>& inputs = {}) const;

  Device device() const;
  /// The ops, one a line, after dead code and simplification.
  std::string to_string() const;
  /// The names of the kernels that the device runs, after fusion.
  std::vector<std::string> kernels() const;
  /// Times each kernel on these inputs. What the graph assigns to, such as weights, is put back afterwards.
  Profile profile(const std::vector<Tensor>& inputs = {}) const;

 private:
  std::shared_ptr<detail::Replay> replay_;
};

ORIBI_API std::ostream& operator<<(std::ostream& stream, const Graph& graph);

using TensorFunction = std::function<std::vector<Tensor>(const std::vector<Tensor>&)>;

/// Records what `function` does to stand-ins with the shapes and types of `examples`, without computing anything.
/// Tensors that it captures on `device`, such as weights, are read and assigned afresh on every replay; all else that
/// it reads on the host is frozen. Reading a traced value throws.
ORIBI_API Graph trace(const TensorFunction& function, const std::vector<Tensor>& examples = {},
                      const Device& device = default_device());

}  // namespace oribi
