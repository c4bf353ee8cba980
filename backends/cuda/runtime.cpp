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

cudaLaunchAttribute in_clusters(const void* kernel, unsigned blocks) {
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1), "to allow large clusters");
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {blocks, 1, 1};
  return attribute;
}

int clusters_at_once(unsigned blocks, int shared_bytes) {
  check(cudaFuncSetAttribute(any_kernel(), cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes),
        "to reserve shared memory");
  cudaLaunchAttribute attribute = in_clusters(any_kernel(), blocks);
  const cudaLaunchConfig_t config{blocks, 256, static_cast<std::size_t>(shared_bytes), nullptr, &attribute, 1};
  int count = 0;
  // A size that the card lacks is an error.
  if (cudaOccupancyMaxActiveClusters(&count, any_kernel(), &config) == cudaSuccess) return count;
  cudaGetLastError();
  return 0;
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
                     const void* const* arguments, unsigned cluster) {
  if (shared_bytes > std::size_t{32} << 10U) allow_shared_memory(kernel);
  std::array<cudaLaunchAttribute, 2> attributes{};
  attributes[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attributes[0].val.programmaticStreamSerializationAllowed = 1;
  if (cluster > 1) attributes[1] = in_clusters(kernel, cluster);
  const unsigned count = hardware().overlaps_launches() ? 1 + (cluster > 1 ? 1 : 0) : 0;
  const cudaLaunchConfig_t config{grid, block, shared_bytes, stream, attributes.data(), count};
  check(cudaLaunchKernelExC(&config, kernel, const_cast<void**>(arguments)), "to launch a kernel");
}

const Hardware& hardware() {
  static std::mutex mutex;
  static auto& known = *new std::map<int, Hardware>;
  int device = 0;
  check(cudaGetDevice(&device), "to name its device");
  const std::scoped_lock lock(mutex);
  if (!known.contains(device)) {
    cudaFuncAttributes compiled{};
    check(cudaFuncGetAttributes(&compiled, any_kernel()), "to load its kernels");
    Hardware card{device_attribute(cudaDevAttrMultiProcessorCount),
                  device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin), card_architecture(), compiled.ptxVersion};
    card.clusters[1] = card.multiprocessors;
    for (const unsigned blocks : {2, 3, 4, 5, 6, 7, 8, 16})
      card.clusters.at(blocks) = card.overlaps_launches() ? clusters_at_once(blocks, card.shared_bytes) : 0;
    known[device] = card;
  }
  return known[device];
}

}  // namespace oribi::cuda
