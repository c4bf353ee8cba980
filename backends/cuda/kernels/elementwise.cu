#include "kernels/kernels.hpp"
#include "kernels/walk.cuh"
#include "oribi/backend/elementwise_math.hpp"
#include "oribi/backend/random_bits.hpp"

namespace oribi::cuda {
namespace {

template <class From, class To>
struct CastBody {
  const From* x;
  To* y;
  __device__ void operator()(std::int64_t i) const { y[i] = convert<To>(x[i]); }
};

template <class T, class F>
struct AffineBody {
  const T* x;
  F* y;
  F scale, offset;
  __device__ void operator()(std::int64_t i) const { y[i] = static_cast<F>(x[i]) * scale + offset; }
};

template <class F>
struct UnaryBody {
  const F* x;
  F* y;
  Unary kind;
  __device__ void operator()(std::int64_t i) const { y[i] = evaluate(kind, x[i]); }
};

/// A side without an array is the number.
template <class T>
struct BinaryBody {
  const T* a;
  const T* b;
  T* y;
  Walk walk_a, walk_b;
  Binary kind;
  T number;
  __device__ void operator()(std::int64_t i) const {
    y[i] = evaluate(kind, a != nullptr ? a[walk_a(i)] : number, b != nullptr ? b[walk_b(i)] : number);
  }
};

template <class T>
struct WhereBody {
  const T* condition;
  const T* a;
  const T* b;
  T* y;
  __device__ void operator()(std::int64_t i) const { y[i] = condition[i] != 0 ? a[i] : b[i]; }
};

struct NoiseBody {
  std::uint32_t* y;
  /// Each half has a random sign and mantissa, and an exponent from -4 to -1.
  __device__ void operator()(std::int64_t i) const {
    y[i] = (random_bits(1, static_cast<std::uint32_t>(i)) & 0x81FF81FFU) + 0x3D803D80U;
  }
};

void launch_sides(const Operand& a, const Operand& b, const Operand& y, Binary kind, double number,
                  const Launch& launch) {
  dispatch(y.type, [&]<class T>() {
    for_each_index(y.size(), launch,
                   BinaryBody<T>{launch.data<T>(a), launch.data<T>(b), launch.data<T>(y), Path::broadcast(y, a),
                                 Path::broadcast(y, b), kind, convert<T>(number)});
  });
}

}  // namespace

void launch_cast(const OpArguments& op, const Launch& launch) {
  const Operand& x = op.inputs[0];
  const Operand& y = op.outputs[0];
  dispatch(x.type, [&]<class From>() {
    dispatch(y.type, [&]<class To>() {
      for_each_index(y.size(), launch, CastBody<From, To>{launch.data<From>(x), launch.data<To>(y)});
    });
  });
}

void launch_affine(const OpArguments& op, const Launch& launch) {
  const Operand& x = op.inputs[0];
  const Operand& y = op.outputs[0];
  const auto line = op.attributes.as<Affine>();
  dispatch(x.type, [&]<class T>() {
    dispatch_float(y.type, [&]<class F>() {
      for_each_index(y.size(), launch,
                     AffineBody<T, F>{launch.data<T>(x), launch.data<F>(y), static_cast<F>(line.scale),
                                      static_cast<F>(line.offset)});
    });
  });
}

void launch_unary(const OpArguments& op, const Launch& launch) {
  const Operand& y = op.outputs[0];
  dispatch_float(y.type, [&]<class F>() {
    for_each_index(y.size(), launch,
                   UnaryBody<F>{launch.data<F>(op.inputs[0]), launch.data<F>(y), op.attributes.as<Unary>()});
  });
}

void launch_binary(const OpArguments& op, const Launch& launch) {
  launch_sides(op.inputs[0], op.inputs[1], op.outputs[0], op.attributes.as<Binary>(), 0, launch);
}

void launch_binary_scalar(const OpArguments& op, const Launch& launch) {
  const auto [kind, number, reversed] = op.attributes.as<BinaryScalar>();
  const Operand& x = op.inputs[0];
  launch_sides(reversed != 0 ? Operand() : x, reversed != 0 ? x : Operand(), op.outputs[0], kind, number, launch);
}

void launch_where(const OpArguments& op, const Launch& launch) {
  const Operand& y = op.outputs[0];
  dispatch(y.type, [&]<class T>() {
    for_each_index(y.size(), launch,
                   WhereBody<T>{launch.data<T>(op.inputs[0]), launch.data<T>(op.inputs[1]),
                                launch.data<T>(op.inputs[2]), launch.data<T>(y)});
  });
}

void launch_fill_noise(void* memory, std::int64_t count, cudaStream_t stream) {
  for_each_index(count, {nullptr, stream}, NoiseBody{static_cast<std::uint32_t*>(memory)});
}

int compiled_architecture() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, for_each_kernel<NoiseBody>), "to load its kernels");
  return attributes.ptxVersion;
}

}  // namespace oribi::cuda
