// cuDNN's graph API, loaded at run time, and an owner for its descriptors.
#pragma once

#include <cudnn_graph.h>
#include <cudnn_version.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace oribi::cuda {

struct CudnnApi {
  CudnnApi();
  /// Throws if the library cannot be loaded.
  static const CudnnApi& get();
  void check(cudnnStatus_t status) const;

  decltype(&cudnnGetVersion) get_version = nullptr;
  decltype(&cudnnGetErrorString) status_text = nullptr;
  decltype(&cudnnGetLastErrorString) last_error = nullptr;
  decltype(&cudnnCreate) create = nullptr;
  decltype(&cudnnSetStream) set_stream = nullptr;
  decltype(&cudnnBackendCreateDescriptor) create_descriptor = nullptr;
  decltype(&cudnnBackendDestroyDescriptor) destroy_descriptor = nullptr;
  decltype(&cudnnBackendSetAttribute) set_attribute = nullptr;
  decltype(&cudnnBackendGetAttribute) get_attribute = nullptr;
  decltype(&cudnnBackendFinalize) finalize = nullptr;
  decltype(&cudnnBackendExecute) execute = nullptr;
};

/// Copies share the descriptor. It keeps alive those that it was given, which cuDNN may still refer to.
class Descriptor {
 public:
  explicit Descriptor(cudnnBackendDescriptorType_t type);

  cudnnBackendDescriptor_t get() const { return handle_.get(); }

  template <class T>
  Descriptor& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, const T* values,
                  std::size_t count) {
    CudnnApi::get().check(CudnnApi::get().set_attribute(get(), name, type, static_cast<std::int64_t>(count),
                                                        static_cast<const void*>(values)));
    return *this;
  }
  template <class T>
  Descriptor& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, T value) {
    return set(name, type, &value, 1);
  }
  Descriptor& set(cudnnBackendAttributeName_t name, std::initializer_list<std::int64_t> values) {
    return set(name, CUDNN_TYPE_INT64, values.begin(), values.size());
  }
  Descriptor& set(cudnnBackendAttributeName_t name, const Descriptor& part);

  /// False if cuDNN does not support what it describes.
  bool try_finalize() const;
  Descriptor finalized() const;

  /// Fills the first of `values`, and returns how many there are in all.
  template <class T>
  std::int64_t read(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, T* values,
                    std::int64_t room) const {
    std::int64_t count = 0;
    CudnnApi::get().check(CudnnApi::get().get_attribute(get(), name, type, room, &count, static_cast<void*>(values)));
    return count;
  }
  std::vector<Descriptor> read_descriptors(cudnnBackendAttributeName_t name, cudnnBackendDescriptorType_t type,
                                           std::int64_t most) const;

 private:
  std::vector<Descriptor> parts_;
  std::shared_ptr<void> handle_;
};

}  // namespace oribi::cuda
