#ifdef ORIBI_HAS_CUDNN
#include "libraries/cudnn_api.hpp"

#include <algorithm>
#include <array>

#include "libraries/diagnoses.hpp"
#include "libraries/loading.hpp"
#include "oribi/backend/device.hpp"

namespace oribi::cuda {

CudnnApi::CudnnApi() {
  const backend::SharedLibrary library = load_cudnn();
  library.bind("cudnnGetVersion", get_version);
  library.bind("cudnnGetErrorString", status_text);
  library.bind("cudnnGetLastErrorString", last_error);
  library.bind("cudnnCreate", create);
  library.bind("cudnnSetStream", set_stream);
  library.bind("cudnnBackendCreateDescriptor", create_descriptor);
  library.bind("cudnnBackendDestroyDescriptor", destroy_descriptor);
  library.bind("cudnnBackendSetAttribute", set_attribute);
  library.bind("cudnnBackendGetAttribute", get_attribute);
  library.bind("cudnnBackendFinalize", finalize);
  library.bind("cudnnBackendExecute", execute);
}

const CudnnApi& CudnnApi::get() {
  const auto& loaded = Loaded<CudnnApi>::instance();
  if (loaded.get() == nullptr) throw std::runtime_error(loaded.problem());
  return *loaded.get();
}

void CudnnApi::check(cudnnStatus_t status) const {
  if (status == CUDNN_STATUS_SUCCESS) return;
  std::array<char, 512> detail{};
  last_error(detail.data(), detail.size());
  const std::string message = std::string("cuDNN failed with ") + status_text(status) + ": " + detail.data();
  if (status == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED) throw backend::OutOfMemory(message);
  throw std::runtime_error(message);
}

Descriptor::Descriptor(cudnnBackendDescriptorType_t type) {
  const CudnnApi& api = CudnnApi::get();
  cudnnBackendDescriptor_t handle = nullptr;
  api.check(api.create_descriptor(type, &handle));
  handle_.reset(handle, api.destroy_descriptor);
}

Descriptor& Descriptor::set(cudnnBackendAttributeName_t name, const Descriptor& part) {
  parts_.push_back(part);
  return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, part.get());
}

bool Descriptor::try_finalize() const {
  const cudnnStatus_t status = CudnnApi::get().finalize(get());
  const bool lacks_a_library =
      status == CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED || status == CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH;
  if (lacks_a_library) CudnnApi::get().check(status);
  return status == CUDNN_STATUS_SUCCESS;
}

Descriptor Descriptor::finalized() const {
  CudnnApi::get().check(CudnnApi::get().finalize(get()));
  return *this;
}

std::vector<Descriptor> Descriptor::read_descriptors(cudnnBackendAttributeName_t name,
                                                     cudnnBackendDescriptorType_t type, std::int64_t most) const {
  std::vector<Descriptor> results;
  std::vector<cudnnBackendDescriptor_t> handles;
  for (std::int64_t i = 0; i < most; ++i) {
    handles.push_back(results.emplace_back(type).get());
    results.back().parts_.push_back(*this);
  }
  const std::int64_t count = std::min(most, read(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, handles.data(), most));
  results.erase(results.begin() + count, results.end());
  return results;
}

}  // namespace oribi::cuda
#endif
