// Users' own GPU kernels, compiled at run time. docs/custom-kernels.md describes them.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "oribi/export.h"
#include "oribi/tensor.hpp"

namespace oribi {

namespace backend {
struct CustomSource;
}

namespace detail {
/// Any number, kept exactly.
struct KernelScalar {
  template <class T>
    requires std::is_arithmetic_v<T>
  KernelScalar(T number) {
    using Integer = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    value = static_cast<std::conditional_t<std::is_floating_point_v<T>, double, Integer>>(number);
  }

  std::variant<std::int64_t, std::uint64_t, double> value;
};
}  // namespace detail

/// The kernel in one language or in both.
struct KernelSources {
  std::string cuda{};
  std::string opencl{};
};

struct KernelOutput {
  Shape shape{};
  DType dtype = DType::float32;
};

struct LaunchOptions {
  /// Blocks, along up to three axes. By default one row of them, with a thread for each value of the first output.
  std::vector<std::int64_t> grid{};
  std::vector<std::int64_t> block{256};         ///< Threads in a block, along up to three axes.
  std::vector<detail::KernelScalar> scalars{};  ///< Up to 12 numbers; each is converted to its parameter's type.
  std::vector<KernelOutput> outputs{};          ///< By default one, of the first input's shape and type.
  bool zero_outputs = false;                    ///< Otherwise the kernel must write every value.
  std::int64_t shared_bytes = 0;                ///< Dynamic shared memory.
};

/// An op made from source. Its parameters are a pointer to const for each input, then a pointer for each output, then
/// the scalars. It runs where its inputs are, or on the default device if they are all on the CPU, and is compiled
/// when it first runs there. It can be traced; `custom_gradient` gives it a gradient.
class ORIBI_API CustomKernel {
 public:
  /// `name` is that of the kernel function.
  CustomKernel(const std::string& name, const KernelSources& sources);

  /// For a kernel with one output.
  Tensor operator()(TensorList inputs, const LaunchOptions& options = {}) const;
  std::vector<Tensor> launch(TensorList inputs, const LaunchOptions& options = {}) const;

 private:
  const backend::CustomSource* source_;
};

}  // namespace oribi
