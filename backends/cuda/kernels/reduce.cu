#include "kernels/fold.cuh"
#include "kernels/kernels.hpp"
#include "kernels/values.cuh"
#include "oribi/backend/elementwise_math.hpp"

namespace oribi::cuda {
namespace {

template <class T>
struct Folded {
  const T* x;
  std::int64_t length, width;

  __device__ T at(std::int64_t outer, std::int64_t position, std::int64_t inner) const {
    return x[(outer * length + position) * width + inner];
  }
};

template <class T>
struct SumRule : Folded<T> {
  using Sum = Wrapping<T>;
  T* y;
  bool is_mean;

  __device__ Sum identity() const { return 0; }
  __device__ Sum read(std::int64_t outer, std::int64_t position, std::int64_t inner) const {
    return static_cast<Sum>(this->at(outer, position, inner));
  }
  __device__ Sum merge(Sum a, Sum b) const { return a + b; }
  __device__ void write(std::int64_t outer, std::int64_t inner, Sum sum) const {
    if constexpr (std::is_floating_point_v<T>) {
      if (is_mean) sum /= static_cast<T>(this->length);
    }
    y[outer * this->width + inner] = static_cast<T>(sum);
  }
};

/// A sum of bfloat16, such as a bias gradient.
template <int V>
struct NarrowSumRule {
  using Sum = Pack<float, V>;
  static constexpr int in_flight = 8;
  const Bfloat16* x;
  float* y;
  std::int64_t length, width;
  float divisor;

  __device__ Sum identity() const { return {}; }
  __device__ Sum read(std::int64_t outer, std::int64_t position, std::int64_t pack) const {
    return load_computed<V>(x + (outer * length + position) * width + pack * V);
  }
  __device__ Sum merge(const Sum& a, const Sum& b) const { return a + b; }
  __device__ void write(std::int64_t outer, std::int64_t pack, const Sum& sum) const {
    for (int i = 0; i < V; ++i) y[outer * width + pack * V + i] = sum[i] / divisor;
  }
};

template <int V>
void launch_narrow_sum(const OpArguments& op, const Launch& launch) {
  const Operand& x = op.inputs[0];
  const auto divisor = static_cast<float>(op.attributes.as<Reduce>() == Reduce::mean ? x.dims[1] : 1);
  fold(NarrowSumRule<V>{launch.data<Bfloat16>(x), launch.data<float>(op.outputs[0]), x.dims[1], x.dims[2], divisor},
       x.dims[0], x.dims[1], x.dims[2] / V, op.scratch, launch);
}

template <class T>
struct ExtremeRule : Folded<T> {
  struct Sum {
    T value;
    std::int64_t position;  ///< Negative for none.
  };
  void* y;
  Reduce kind;

  __device__ Sum identity() const { return {0, -1}; }
  __device__ Sum read(std::int64_t outer, std::int64_t position, std::int64_t inner) const {
    return {this->at(outer, position, inner), position};
  }
  __device__ Sum merge(Sum a, Sum b) const {
    if (a.position < 0 || b.position < 0) return a.position < 0 ? b : a;
    const Sum first = a.position < b.position ? a : b;
    const Sum second = a.position < b.position ? b : a;
    const bool second_wins =
        kind == Reduce::min ? !(second.value >= first.value) && !is_nan(first.value) : beats(second.value, first.value);
    return second_wins ? second : first;
  }
  __device__ void write(std::int64_t outer, std::int64_t inner, Sum best) const {
    if (kind == Reduce::argmax) {
      static_cast<std::int32_t*>(y)[outer * this->width + inner] = static_cast<std::int32_t>(best.position);
    } else {
      static_cast<T*>(y)[outer * this->width + inner] = best.value;
    }
  }
};

}  // namespace

std::int64_t fold_scratch_bytes(std::int64_t outer, std::int64_t length, std::int64_t inner) {
  std::int64_t bytes = 0;
  // A rule may take the inner axis in packs.
  for (const std::int64_t width : {inner, ceil_div(inner, 4)}) {
    for (const int in_flight : {2, 4, 8}) {
      const std::int64_t splits = FoldShape(outer, length, width, in_flight, true).splits;
      if (splits > 1) bytes = std::max(bytes, outer * splits * width * largest_sum);
    }
  }
  return bytes;
}

void launch_reduce(const OpArguments& op, const Launch& launch) {
  const Operand& x = op.inputs[0];
  const auto kind = op.attributes.as<Reduce>();
  if (x.type == Type::bfloat16)
    return (packs_of_four(x.dims[2], {x}) ? launch_narrow_sum<4> : launch_narrow_sum<1>)(op, launch);
  dispatch(x.type, [&]<class T>() {
    const Folded<T> folded{launch.data<T>(x), x.dims[1], x.dims[2]};
    const auto run = [&](const auto& rule) { fold(rule, x.dims[0], x.dims[1], x.dims[2], op.scratch, launch); };
    if (kind == Reduce::sum || kind == Reduce::mean) {
      run(SumRule<T>{folded, launch.data<T>(op.outputs[0]), kind == Reduce::mean});
    } else {
      run(ExtremeRule<T>{folded, launch.data<void>(op.outputs[0]), kind});
    }
  });
}

}  // namespace oribi::cuda
