#include "runtime.hpp"

#include <map>
#include <mutex>
#include <string>

#include "kernels/kernels.hpp"
#include "libraries/diagnoses.hpp"
#include "oribi/backend/device.hpp"

namespace oribi::cuda {
namespace {

int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  if (cudaGetDevice(&device) == cudaSuccess) cudaDeviceGetAttribute(&value, attribute, device);
  return value;
}

/// Such as 86.
int card_architecture() {
  return 10 * device_attribute(cudaDevAttrComputeCapabilityMajor) + device_attribute(cudaDevAttrComputeCapabilityMinor);
}

/// The core diagnoses the driver's faults, since it must do so without this module too.
std::string message_for(cudaError_t result, const char* doing) {
  if (result == cudaErrorNoKernelImageForDevice) return missing_code_diagnosis(card_architecture());
  if (result == cudaErrorUnsupportedPtxVersion || result == cudaErrorJitCompilerNotFound ||
      result == cudaErrorJitCompilationDisabled) {
    return unusable_ptx_diagnosis(card_architecture(), cudaGetErrorString(result));
  }
  return std::string("CUDA failed ") + doing + ": " + cudaGetErrorString(result);
}

}  // namespace

void check(cudaError_t result, const char* doing) {
  if (result == cudaSuccess) return;
  const std::string message = message_for(result, doing);
  cudaGetLastError();  // So that an error that can be survived is not reported again.
  if (result == cudaErrorMemoryAllocation) throw OutOfMemory(message);
  throw std::runtime_error(message);
}

OwnedStream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "to create a stream");
  return OwnedStream(stream);
}

cudaFuncAttributes allow_shared_memory(const void* kernel) {
  cudaFuncAttributes needs{};
  check(cudaFuncGetAttributes(&needs, kernel), "to load a kernel");
  needs.maxDynamicSharedSizeBytes = hardware().shared_bytes - static_cast<int>(needs.sharedSizeBytes);
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, needs.maxDynamicSharedSizeBytes),
        "to reserve shared memory");
  return needs;
}

void launch_function(const void* kernel, dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream,
                     const void* const* arguments) {
  if (shared_bytes > std::size_t{32} << 10U) allow_shared_memory(kernel);
  cudaLaunchAttribute early_start{};
  early_start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early_start.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{grid,   block,        shared_bytes,
                                  stream, &early_start, hardware().overlaps_launches() ? 1U : 0U};
  check(cudaLaunchKernelExC(&config, kernel, const_cast<void**>(arguments)), "to launch a kernel");
}

const Hardware& hardware() {
  static std::mutex mutex;
  static auto& known = *new std::map<int, Hardware>;
  int device = 0;
  check(cudaGetDevice(&device), "to name its device");
  const std::scoped_lock lock(mutex);
  if (!known.contains(device)) {
    known[device] = {device_attribute(cudaDevAttrMultiProcessorCount),
                     device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin), card_architecture(),
                     compiled_architecture()};
  }
  return known[device];
}

}  // namespace oribi::cuda
