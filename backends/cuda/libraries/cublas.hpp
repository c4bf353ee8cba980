#pragma once

#include <mutex>
#include <string>

#include "runtime.hpp"

struct cublasContext;

namespace oribi::cuda {

/// One device's use of cuBLAS, which is loaded when first needed.
class CublasProvider {
 public:
  /// Such as "cuBLAS 13.1.0", or why there is none.
  static std::string describe();

  /// The kernel for a matmul node.
  Kernel matmul(ProgramBuilder& builder, const Node& node);

 private:
  std::mutex mutex_;  ///< The handle holds the stream and the workspace of one call at a time.
  cublasContext* handle_ = nullptr;
};

}  // namespace oribi::cuda
