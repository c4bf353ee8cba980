#include <cuda_runtime_api.h>
#ifdef ORIBI_HAS_CUDNN
#include <cudnn_version.h>
#endif

#include "libraries/loading.hpp"

namespace oribi::cuda {

const Toolkit& built_with() {
#ifdef ORIBI_HAS_CUDNN
  constexpr int cudnn_version = CUDNN_VERSION;
#else
  constexpr int cudnn_version = 0;
#endif
  static const auto& toolkit =
      *new Toolkit{CUDART_VERSION, cudnn_version, ORIBI_CUDA_LIBRARY_DIR, ORIBI_CUDA_BUILT_FOR};
  return toolkit;
}

}  // namespace oribi::cuda
