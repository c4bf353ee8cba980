// The CUDA runtime's errors as exceptions, and owners for its objects.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstdint>
#include <memory>
#include <type_traits>

#include "oribi/backend/ops.hpp"
#include "oribi/backend/program.hpp"

namespace oribi::cuda {

using namespace backend;

/// Throws with the cause and, for set-up failures, the fix. `doing` is such as "to launch a kernel".
void check(cudaError_t result, const char* doing);

template <auto destroy>
struct Destroyer {
  template <class Handle>
  void operator()(Handle handle) const {
    destroy(handle);
  }
};
template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<destroy>>;

using OwnedStream = Owned<cudaStream_t, cudaStreamDestroy>;
using OwnedEvent = Owned<cudaEvent_t, cudaEventDestroy>;

/// One that never waits for the legacy default stream.
OwnedStream make_stream();

inline cudaStream_t stream_of(const Launch& launch) { return static_cast<cudaStream_t>(launch.stream); }

/// For the project's own kernels, which may start early because they wait for their inputs themselves.
void launch_function(const void* kernel, dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream,
                     const void* const* arguments, unsigned cluster = 1);
/// Lets a kernel have all the dynamic shared memory that is left beside its own, and gives its attributes.
cudaFuncAttributes allow_shared_memory(const void* kernel);

struct Hardware {
  int multiprocessors = 0;
  int shared_bytes = 0;  ///< The most that a block can have.
  int card = 0;          ///< Its architecture, such as 86.
  int code = 0;          ///< That which the kernels in use were compiled for. What they can do goes by this one.
  /// How many clusters of up to 8 blocks, or of 16, run at once if each block fills a multiprocessor.
  std::array<int, 17> clusters{};

  bool has_tensor_cores() const { return code >= 80; }   ///< For tf32 and bf16.
  bool overlaps_launches() const { return code >= 90; }  ///< Programmatic dependent launch.
  /// Whether the card has one of those, and the code lacks it.
  bool is_held_back() const { return (card >= 80 && !has_tensor_cores()) || (card >= 90 && !overlaps_launches()); }
};

/// Of the calling thread's device. Throws if this build has no code for it.
const Hardware& hardware();

}  // namespace oribi::cuda
