#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "oribi/backend/compile_cache.hpp"
#include "oribi/backend/custom_kernel.hpp"
#include "runtime.hpp"

namespace oribi::cuda {

/// Users' kernels on one device. Each is compiled and loaded once.
class CustomKernels {
 public:
  /// With an empty path, nothing is kept on disk.
  explicit CustomKernels(const std::filesystem::path& cache_folder)
      : cache_(cache_folder.empty() ? cache_folder : cache_folder / "kernels") {}

  /// The kernel for a custom_kernel node.
  Kernel lower(const Node& node);

 private:
  struct Function {
    cudaKernel_t handle = nullptr;
    std::vector<std::string> parameters;
    int most_threads = 0;
    int most_shared_bytes = 0;  ///< Dynamic ones.
  };

  const Function& function_of(const CustomSource& source);

  CompileCache cache_;
  std::mutex mutex_;
  std::map<const CustomSource*, Function> functions_;
};

}  // namespace oribi::cuda
