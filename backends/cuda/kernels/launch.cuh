// What every kernel file uses: launching, grid-stride loops, vector access and fast division.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>

#include "oribi/backend/dispatch.hpp"
#include "runtime.hpp"

namespace oribi::cuda {

inline constexpr int block_threads = 256;
inline constexpr unsigned full_warp = 0xFFFFFFFFU;

/// Every kernel calls this before it touches memory. On Hopper a kernel may start while those before it still run;
/// this waits for them, and then lets the next one start early in turn.
__device__ inline void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

template <class... Parameters, class... Arguments>
void launch_kernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream,
                   const Arguments&... arguments) {
  if (shared_bytes > 48 * 1024) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, hardware().shared_bytes),
          "to reserve shared memory");
  }
  cudaLaunchAttribute early_start{};
  early_start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early_start.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{grid,   block,        shared_bytes,
                                  stream, &early_start, hardware().overlaps_launches ? 1U : 0U};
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
};

template <int V, class T>
__device__ Pack<T, V> load(const T* from) {
  return *reinterpret_cast<const Pack<T, V>*>(from);
}

template <class T, int V>
__device__ void store(T* to, const Pack<T, V>& pack) {
  *reinterpret_cast<Pack<T, V>*>(to) = pack;
}

/// Whether rows of `width` values in each of these operands can be accessed four at a time.
inline bool packs_of_four(std::int64_t width, const std::vector<Operand>& operands) {
  return width % 4 == 0 && std::ranges::all_of(operands, [](const Operand& operand) {
           return operand.offset % (4 * size_of(operand.type)) == 0;
         });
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
