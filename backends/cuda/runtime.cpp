#include "runtime.hpp"

#include <cstdlib>
#include <map>
#include <mutex>
#include <string>

#include "kernels/kernels.hpp"
#include "oribi/backend/device.hpp"

namespace oribi::cuda {
namespace {

int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  if (cudaGetDevice(&device) == cudaSuccess) cudaDeviceGetAttribute(&value, attribute, device);
  return value;
}

std::string old_driver_diagnosis() {
  int version = 0;
  cudaDriverGetVersion(&version);
  if (version == 0) return "no NVIDIA driver is installed (libcuda.so.1 does not load)";
  return "the NVIDIA driver supports CUDA " + std::to_string(version / 1000) + "." +
         std::to_string(version % 1000 / 10) + ", and CUDA 13 needs driver 580 or later";
}

/// The cause of a set-up failure, or "" for any other error.
std::string diagnosis(cudaError_t result) {
  switch (result) {
    case cudaErrorInsufficientDriver:
      return old_driver_diagnosis();
    case cudaErrorStubLibrary:
      return "the toolkit's stub libcuda was loaded in place of the driver; remove its folder from LD_LIBRARY_PATH";
    case cudaErrorSystemDriverMismatch:
      return "the NVIDIA kernel module and libcuda differ in version; reboot, or reinstall the driver";
    case cudaErrorNoDevice:
      if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
        return std::string("no GPU is visible with CUDA_VISIBLE_DEVICES set to '") + visible + "'";
      }
      return "the NVIDIA driver finds no GPU";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
      return "this build has code for " ORIBI_CUDA_BUILT_FOR
             ", not for this GPU; build with -DORIBI_CUDA_ARCHITECTURES=" +
             std::to_string(10 * device_attribute(cudaDevAttrComputeCapabilityMajor) +
                            device_attribute(cudaDevAttrComputeCapabilityMinor)) +
             " (CUDA 13 needs 75 or more)";
    default:
      return "";
  }
}

}  // namespace

void check(cudaError_t result, const char* doing) {
  if (result == cudaSuccess) return;
  std::string message = diagnosis(result);
  if (message.empty()) message = std::string("CUDA failed ") + doing + ": " + cudaGetErrorString(result);
  cudaGetLastError();  // So that an error that can be survived is not reported again.
  if (result == cudaErrorMemoryAllocation) throw OutOfMemory(message);
  throw std::runtime_error(message);
}

OwnedStream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "to create a stream");
  return OwnedStream(stream);
}

const Hardware& hardware() {
  static std::mutex mutex;
  static auto& known = *new std::map<int, Hardware>;
  int device = 0;
  check(cudaGetDevice(&device), "to name its device");
  const std::scoped_lock lock(mutex);
  if (!known.contains(device)) {
    const int architecture = compiled_architecture();
    known[device] = {device_attribute(cudaDevAttrMultiProcessorCount),
                     device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin), architecture >= 80, architecture >= 90};
  }
  return known[device];
}

}  // namespace oribi::cuda
