#include "kernels/fold.cuh"
#include "kernels/kernels.hpp"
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
  const auto bytes_for = [&](std::int64_t width) {
    const FoldShape shape(outer, length, width, true);
    return shape.splits == 1 ? 0 : outer * shape.splits * width * largest_sum;
  };
  // A rule may take the inner axis in packs.
  return std::max(bytes_for(inner), bytes_for(ceil_div(inner, 4)));
}

void launch_reduce(const OpArguments& op, const Launch& launch) {
  const Operand& x = op.inputs[0];
  const auto kind = op.attributes.as<Reduce>();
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
