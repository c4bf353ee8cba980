// Copies from global to shared memory that run beside the thread, on GPUs that can.
#pragma once

#include "kernels/launch.cuh"

namespace oribi::cuda {

__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// Starts a copy of 16 bytes, or of zeros. Only for kernels that need tensor cores.
__device__ inline void copy_chunk_async([[maybe_unused]] unsigned to, [[maybe_unused]] const void* from,
                                        [[maybe_unused]] bool is_there) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(is_there ? 16 : 0));
#endif
}

/// Starts a copy of V floats, or of zeros if `index` is negative.
template <int V>
__device__ void copy_async(float* to, const float* source, int index) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(shared_address(to)), "l"(source + max(index, 0)),
               "n"(4 * V), "r"(index < 0 ? 0 : 4 * V));
#else
  store(to, index < 0 ? Pack<float, V>{} : load<V>(source + index));
#endif
}

__device__ inline void end_copy_group() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits until at most `Pending` of this thread's groups are unfinished.
template <int Pending>
__device__ void await_copy_groups() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

}  // namespace oribi::cuda
