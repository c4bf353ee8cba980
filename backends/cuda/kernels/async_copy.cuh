// Shared memory by address, and copies into it that run beside the thread, on GPUs that can.
#pragma once

#include "kernels/launch.cuh"

namespace oribi::cuda {

__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

using Words = Pack<unsigned, 4>;

__device__ inline Words load_shared(unsigned address) {
  Words words;
  asm volatile("ld.shared.v4.b32 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(address));
  return words;
}

__device__ inline void store_shared(unsigned address, const Words& words) {
  asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(address), "r"(words[0]), "r"(words[1]), "r"(words[2]),
               "r"(words[3]));
}

__device__ inline void store_shared_word(unsigned address, unsigned word) {
  asm volatile("st.shared.b32 [%0], %1;" ::"r"(address), "r"(word));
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

/// Starts a copy of 4, 8 or 16 bytes.
template <int Bytes>
__device__ void copy_bytes_async(unsigned to, const void* from) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(from), "n"(Bytes));
#else
  const auto words = load<Bytes / 4>(static_cast<const unsigned*>(from));
  for (int i = 0; i < Bytes / 4; ++i) store_shared_word(to + 4 * i, words[i]);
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
