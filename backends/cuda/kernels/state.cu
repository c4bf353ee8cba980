#include "kernels/kernels.hpp"
#include "kernels/launch.cuh"
#include "oribi/backend/random_bits.hpp"

namespace oribi::cuda {
namespace {

struct AdvanceBody {
  std::int64_t* counter;
  std::int64_t amount;
  __device__ void operator()(std::int64_t) const { *counter += amount; }
};

struct NextKeysBody {
  std::uint64_t* keys[most_keys_at_once];
  std::uint64_t* generators[most_keys_at_once];
  int count;
  __device__ void operator()(std::int64_t) const {
    for (int i = 0; i < count; ++i) *keys[i] = derive_key(generators[i][0], generators[i][1]++);
  }
};

template <class F>
struct UniformBody {
  const std::uint64_t* key;
  F* y;
  __device__ void operator()(std::int64_t i) const { y[i] = uniform_value(*key, i); }
};

template <class F>
struct MovingAverageBody {
  const F* value;
  F* average;
  F momentum, rest;
  __device__ void operator()(std::int64_t i) const { average[i] = blend(average[i], momentum, value[i], rest); }
};

template <class F>
__global__ void __launch_bounds__(block_threads)
    accumulate_kernel(const F* values, std::int64_t count, double* totals) {
  __shared__ double warp_totals[block_threads / 32];
  await_earlier_kernels();
  double total = 0;
  for (std::int64_t i = threadIdx.x; i < count; i += block_threads) total += values[i];
  total = warp_sum(total);
  if (threadIdx.x % 32 == 0) warp_totals[threadIdx.x / 32] = total;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < block_threads / 32; ++warp) total += warp_totals[warp];
  totals[0] += total;
  totals[1] += static_cast<double>(count);
}

}  // namespace

void launch_advance(const OpArguments& op, const Launch& launch) {
  for_each_index(1, launch, AdvanceBody{launch.data<std::int64_t>(op.outputs[0]), op.attributes.as<std::int64_t>()});
}

void launch_next_keys(const OpArguments& op, const Launch& launch) {
  NextKeysBody body{};
  for (std::size_t i = 0; i < op.outputs.size(); i += 2, ++body.count) {
    body.keys[body.count] = launch.data<std::uint64_t>(op.outputs[i]);
    body.generators[body.count] = launch.data<std::uint64_t>(op.outputs[i + 1]);
  }
  for_each_index(1, launch, body);
}

void launch_uniform(const OpArguments& op, const Launch& launch) {
  const Operand& y = op.outputs[0];
  dispatch_float(y.type, [&]<class F>() {
    for_each_index(y.size(), launch, UniformBody<F>{launch.data<std::uint64_t>(op.inputs[0]), launch.data<F>(y)});
  });
}

void launch_accumulate(const OpArguments& op, const Launch& launch) {
  const Operand& values = op.inputs[0];
  dispatch_float(values.type, [&]<class F>() {
    launch_kernel(accumulate_kernel<F>, 1, block_threads, 0, stream_of(launch), launch.data<F>(values), values.size(),
                  launch.data<double>(op.outputs[0]));
  });
}

void launch_moving_average(const OpArguments& op, const Launch& launch) {
  const Operand& average = op.outputs[0];
  const auto momentum = op.attributes.as<double>();
  dispatch_float(average.type, [&]<class F>() {
    for_each_index(average.size(), launch,
                   MovingAverageBody<F>{launch.data<F>(op.inputs[0]), launch.data<F>(average), static_cast<F>(momentum),
                                        static_cast<F>(1 - momentum)});
  });
}

}  // namespace oribi::cuda
