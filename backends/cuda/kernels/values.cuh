// Arrays that are stored in bfloat16 and computed with in float.
#pragma once

#include <type_traits>

#include "kernels/launch.cuh"

namespace oribi::cuda {

struct Bfloat16 {
  std::uint16_t bits;
};

template <class Stored>
using Computed = std::conditional_t<std::is_same_v<Stored, Bfloat16>, float, Stored>;

using Quad = Pack<float, 4>;

/// Two values, each rounded to the nearest bfloat16. Only cards with tensor cores are given that type.
__device__ inline unsigned bfloat16_pair([[maybe_unused]] float first, [[maybe_unused]] float second) {
  unsigned pair = 0;
#if __CUDA_ARCH__ >= 800
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
#endif
  return pair;
}

__device__ inline float half_of_pair(unsigned pair, int half) {
  return __uint_as_float(half == 0 ? pair << 16U : pair & 0xFFFF0000U);
}

/// To five digits.
__device__ inline float rough_exp(float x) {
  x *= 1.44269504F;
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

/// V is 1 or 4.
template <int V, class Stored>
__device__ Pack<Computed<Stored>, V> load_computed(const Stored* from) {
  if constexpr (!std::is_same_v<Stored, Bfloat16>) {
    return load<V>(from);
  } else if constexpr (V == 1) {
    return {half_of_pair(from->bits, 0)};
  } else {
    const auto pairs = load<2>(reinterpret_cast<const unsigned*>(from));
    return {half_of_pair(pairs[0], 0), half_of_pair(pairs[0], 1), half_of_pair(pairs[1], 0), half_of_pair(pairs[1], 1)};
  }
}

template <int V, class Stored>
__device__ void store_rounded(Stored* to, const Pack<Computed<Stored>, V>& pack) {
  if constexpr (!std::is_same_v<Stored, Bfloat16>) {
    store(to, pack);
  } else if constexpr (V == 1) {
    to->bits = static_cast<std::uint16_t>(bfloat16_pair(pack[0], 0));
  } else {
    Pack<unsigned, V / 2> pairs;
#pragma unroll
    for (int i = 0; i < V / 2; ++i) pairs[i] = bfloat16_pair(pack[2 * i], pack[2 * i + 1]);
    store(reinterpret_cast<unsigned*>(to), pairs);
  }
}

/// An array of F or, where F is float, perhaps of bfloat16.
template <class F>
class Values {
 public:
#ifndef __CUDACC_RTC__
  Values(const BufferView& operand, const Launch& launch)
      : data_(launch.data<void>(operand)), narrow_(operand.type == Type::bfloat16) {}
#endif

  __device__ bool present() const { return data_ != nullptr; }

  /// For a caller that knows the type.
  template <class Stored>
  __device__ Stored* as() const {
    return static_cast<Stored*>(data_);
  }

  /// Calls `function` with a pointer of the stored type. A loop belongs inside it, so that its accesses can overlap.
  template <class Function>
  __device__ decltype(auto) visit(Function function) const {
    if constexpr (std::is_same_v<F, float>) {
      if (narrow_) return function(static_cast<Bfloat16*>(data_));
    }
    return function(static_cast<F*>(data_));
  }

  template <int V>
  __device__ Pack<F, V> at(std::int64_t index) const {
    return visit([&](const auto* data) { return load_computed<V>(data + index); });
  }

  template <int V>
  __device__ void put(std::int64_t index, const Pack<F, V>& pack) const {
    visit([&](auto* data) { store_rounded<V>(data + index, pack); });
  }

 private:
  void* data_;
  bool narrow_;
};

}  // namespace oribi::cuda
