#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "convolution.hpp"

struct cudnnContext;

namespace oribi::cuda {

/// One way in which cuDNN computes a convolution. Its filter is (filters, height, width, channels), unlike ours,
/// and each pointer is a multiple of 16. In bf16 all three arrays have that type.
struct CudnnPlan {
  std::int64_t workspace_bytes = 0;
  std::function<void(void* x, void* filter, void* y, void* workspace, cudaStream_t stream)> run;
};

/// One device's use of cuDNN's graph API. Nothing loads the library until one of these is called.
class CudnnProvider {
 public:
  /// Why cuDNN cannot be used, or "".
  static std::string problem();
  /// Such as "9.14.0".
  static std::string version();

  /// Up to `count` plans that suit the options, in the order of cuDNN's heuristics. The padding must be even.
  std::vector<CudnnPlan> plans(const Convolution& conv, const Options& options, std::size_t count);

 private:
  std::mutex mutex_;  ///< The handle holds the stream of one call at a time.
  cudnnContext* handle_ = nullptr;
  std::map<std::string, std::vector<CudnnPlan>> built_;
};

}  // namespace oribi::cuda
