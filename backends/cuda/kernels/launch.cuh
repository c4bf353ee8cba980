// What every kernel file uses: launching, grid-stride loops, vector access and fast division.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>

#include "kernels/kernels.hpp"
#include "oribi/backend/dispatch.hpp"
#include "runtime.hpp"

namespace oribi::cuda {

inline constexpr int block_threads = 256;
inline constexpr unsigned full_warp = 0xFFFFFFFFU;

/// Every kernel calls this before it touches global memory. On Hopper a kernel may start while those before it still
/// run; this waits for them, and then lets the next one start early in turn.
__device__ inline void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// The same value, worked out here and kept. The compiler would rather do that where it is used: after the wait for
/// earlier kernels, or in each turn of a loop. The whole warp calls this.
template <class T>
__device__ T settled(T value) {
  return __shfl_sync(full_warp, value, threadIdx.x % 32);
}

/// Reads a kernel's arguments ahead. The first use of each cache line of them would take as long as a load from memory.
template <class Arguments>
__device__ void await_earlier_kernels(const Arguments& arguments) {
  constexpr int line_words = 16;
  constexpr int words = sizeof(Arguments) / 4;
  const auto* first = reinterpret_cast<const unsigned*>(&arguments);
  unsigned all = first[words - 1];
#pragma unroll
  for (int word = 0; word < words; word += line_words) all ^= first[word];
  if (all == 0x9E3779B9U) __nanosleep(0);  // Any use will do.
  await_earlier_kernels();
}

template <class... Parameters, class... Arguments>
void launch_kernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream,
                   const Arguments&... arguments) {
  if (shared_bytes > 32 * 1024) {
    // The limit covers what the kernel declares too.
    cudaFuncAttributes declared{};
    check(cudaFuncGetAttributes(&declared, kernel), "to load a kernel");
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               hardware().shared_bytes - static_cast<int>(declared.sharedSizeBytes)),
          "to reserve shared memory");
  }
  cudaLaunchAttribute early_start{};
  early_start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early_start.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{grid,   block,        shared_bytes,
                                  stream, &early_start, hardware().overlaps_launches() ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "to launch a kernel");
}

inline unsigned grid_for(std::int64_t threads) {
  return static_cast<unsigned>(std::min<std::int64_t>(ceil_div(threads, block_threads), 1 << 20));
}

template <class Body>
__global__ void __launch_bounds__(block_threads)
    for_each_kernel(std::int64_t count, const __grid_constant__ Body body) {
  await_earlier_kernels();
  const std::int64_t stride = std::int64_t{gridDim.x} * block_threads;
  for (std::int64_t i = std::int64_t{blockIdx.x} * block_threads + threadIdx.x; i < count; i += stride) body(i);
}

/// Calls `body(i)` on the device for each i in [0, count).
template <class Body>
void for_each_index(std::int64_t count, const Launch& launch, const Body& body) {
  launch_kernel(for_each_kernel<Body>, grid_for(count), block_threads, 0, stream_of(launch), count, body);
}

/// V values that are loaded and stored in one access.
template <class T, int V>
struct alignas(sizeof(T) * V) Pack {
  T values[V];

  __device__ T& operator[](int i) { return values[i]; }
  __device__ T operator[](int i) const { return values[i]; }
  __device__ Pack operator+(Pack other) const {
    for (int i = 0; i < V; ++i) other[i] += values[i];
    return other;
  }
};

template <int V, class T>
__device__ Pack<T, V> load(const T* from) {
  return *reinterpret_cast<const Pack<T, V>*>(from);
}

template <class T, int V>
__device__ void store(T* to, const Pack<T, V>& pack) {
  *reinterpret_cast<Pack<T, V>*>(to) = pack;
}

/// Calls `function.template operator()<F, V>()`. Only float32 comes in packs.
template <class Function>
void dispatch_packs(Type type, bool packed, Function&& function) {
  if (type == Type::float64) return function.template operator()<double, 1>();
  if (packed) return function.template operator()<float, 4>();
  function.template operator()<float, 1>();
}

/// Division of numbers in [0, 2^31) by a constant, as a multiplication.
struct Divisor {
  int value = 1;
  unsigned multiplier = 1;
  unsigned shift = 0;

  Divisor() = default;
  Divisor(std::int64_t divisor) : value(static_cast<int>(divisor)) {
    while ((std::int64_t{1} << shift) < divisor) ++shift;
    multiplier =
        static_cast<unsigned>((std::uint64_t{1} << 32U) * ((std::uint64_t{1} << shift) - divisor) / divisor + 1);
  }

  __device__ int divide(int n) const {
    return static_cast<int>((__umulhi(n, multiplier) + static_cast<unsigned>(n)) >> shift);
  }
  /// Divides `n` in place and returns the remainder.
  __device__ int split(int& n) const {
    const int whole = n;
    n = divide(n);
    return whole - n * value;
  }
  /// For any number that is not negative.
  __device__ int remainder(std::int64_t n) const {
    if (n > INT32_MAX) return static_cast<int>(n % value);
    int small = static_cast<int>(n);
    return split(small);
  }
};

/// A moving average's next value, rounded alike wherever it is worked out.
template <class F>
__device__ F blend(F average, F momentum, F value, F rest) {
  return fma(average, momentum, value * rest);
}

template <class T, class Merge>
__device__ T warp_fold(T value, Merge merge) {
  for (int distance = 16; distance > 0; distance /= 2)
    value = merge(value, __shfl_xor_sync(full_warp, value, distance));
  return value;
}

template <class T>
__device__ T warp_sum(T value) {
  return warp_fold(value, [](T a, T b) { return a + b; });
}

}  // namespace oribi::cuda
