// What printed source needs; see printer.hpp.
#include "kernels/values.cuh"
#include "oribi/backend/random_bits.hpp"

namespace oribi::cuda::printed {

using backend::derive_key;
using backend::random_bits;
using u8 = std::uint8_t;
using u32 = unsigned;
using i64 = std::int64_t;
using u64 = std::uint64_t;
using bfloat16 = Bfloat16;

#define ARGUMENTS const Args& a
#define LANES 256
#define LANE ((int)threadIdx.x)
#define SYNC __syncthreads()
#define local
#define INLINE __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define AWAIT await_earlier_kernels(a)
#define PACK(type, width) Loaded<type, width>
#define LOAD(type, width, from) (*reinterpret_cast<const Loaded<type, width>*>(from))
#define UNPACK(pack, lane) (pack)[lane]
#define STORE(type, width, to, values) store_lanes<width>(to, values)
#define MULTIPLY multiply
#define MAD fma
#define MAXIMUM maximum
#define MINIMUM minimum
#define MULTIPLY_HIGH __umulhi
#define SHUFFLE(value, mask) __shfl_xor_sync(full_warp, value, mask)
#define as_float __int_as_float
#define as_double __longlong_as_double

template <class Stored, int V>
struct Loaded : Pack<Stored, V> {};

template <int V>
  requires(V > 1)
struct Loaded<Bfloat16, V> {
  Pack<unsigned, V / 2> pairs;
  __device__ float operator[](int i) const { return half_of_pair(pairs[i / 2], i % 2); }
};

template <>
struct Loaded<Bfloat16, 1> {
  std::uint16_t bits;
  __device__ float operator[](int) const { return half_of_pair(bits, 0); }
};

template <int V, class Stored, class T>
INLINE void store_lanes(Stored* to, const T (&values)[V]) {
  Pack<T, V> pack;
  UNROLL for (int i = 0; i < V; ++i) pack[i] = values[i];
  store_rounded<V>(to, pack);
}

INLINE float multiply(float x, float y) { return __fmul_rn(x, y); }
INLINE double multiply(double x, double y) { return __dmul_rn(x, y); }
INLINE float reciprocal(float x) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
INLINE double reciprocal(double x) { return 1 / x; }
INLINE float to_bfloat16(float x) { return __uint_as_float(bfloat16_pair(0, x)); }

template <class T>
INLINE T maximum(T x, T y) {
  return x > y || x != x ? x : y;
}
template <class T>
INLINE T minimum(T x, T y) {
  return x < y || x != x ? x : y;
}
#if __CUDA_ARCH__ >= 800
INLINE float maximum(float x, float y) {
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
  return x;
}
INLINE float minimum(float x, float y) {
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
  return x;
}
#endif

/// For kernels whose values are rounded anyway, and whose arithmetic takes as long as memory. `exp` has five digits,
/// and the others as many as tf32.
namespace rough {
INLINE float exp(float x) { return rough_exp(x); }
INLINE float tanh(float x) {
  asm("tanh.approx.f32 %0, %0;" : "+f"(x));
  return x;
}
/// The polynomial is a fit to atanh(erf(x)) / x, which leaves erf within 4e-5.
INLINE float erf(float x) {
  const float square = fminf(x * x, 16);
  return tanh(x * fmaf(fmaf(-0.00179404F, square, 0.104097922F), square, 1.12813803F));
}
INLINE double exp(double x) { return ::exp(x); }
INLINE double tanh(double x) { return ::tanh(x); }
INLINE double erf(double x) { return ::erf(x); }
}  // namespace rough

/// For the whole block, which then sees what the others wrote. The counter is 0 again afterwards.
INLINE bool is_last_to_arrive(int* counter, unsigned blocks) {
  __syncthreads();
  unsigned earlier = blocks;
  if (threadIdx.x == 0)
    asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;" : "=r"(earlier) : "l"(counter), "r"(blocks - 1) : "memory");
  return __syncthreads_or(earlier == blocks - 1) != 0;
}

}  // namespace oribi::cuda::printed
