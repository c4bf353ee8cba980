#include "kernels/partial_sums.cuh"
#include "kernels/update.cuh"

namespace oribi::cuda {
namespace {

template <class F>
struct Segment {
  WeightState<F> state;
  const F* parts;
  std::int64_t size, part_stride;
  int part_count, lanes;
  bool packed;
  unsigned end_block;
};

template <class F>
struct UpdateTable {
  DeviceUpdate<F> update;
  Segment<F> segments[UpdateArguments::most_weights];
};

/// A thread sums and updates one pack.
template <int V, class F>
__device__ void update_packs(const DeviceUpdate<F>& update, const Segment<F>& segment, std::int64_t block) {
  const std::int64_t index = (block * block_threads + threadIdx.x) * V;
  await_earlier_kernels(update);
  if (index >= segment.size) return;
  const auto moment = update.now();
  auto state = segment.state.template fetch<V>(index);
  const Pack<F, V> gradient = sum_parts<V>(segment.parts + index, segment.part_count, segment.part_stride, 0, 1);
  update.template apply<V>(update.step_at(moment), gradient, state);
  segment.state.put(index, state);
}

/// Several threads each sum some parts of a pack, and then one thread updates each of its values.
template <int V, class F>
__device__ void update_from_many_parts(const DeviceUpdate<F>& update, const Segment<F>& segment, std::int64_t block,
                                       F* sums) {
  const int packs = block_threads / segment.lanes;
  const std::int64_t first = block * packs * V;
  const std::int64_t summed = first + (threadIdx.x & (packs - 1)) * V;
  const int lane = threadIdx.x / packs;
  const bool updates = threadIdx.x < packs * V && first + threadIdx.x < segment.size;
  await_earlier_kernels(update);
  const auto moment = update.now();
  auto state = segment.state.template fetch<1>(updates ? first + threadIdx.x : 0);
  store(sums + threadIdx.x * V, sum_parts<V>(segment.parts + summed, summed < segment.size ? segment.part_count : 0,
                                             segment.part_stride, lane, segment.lanes));
  const UpdateStep<F> step = update.step_at(moment);
  __syncthreads();
  if (!updates) return;
  Pack<F, 1> gradient{};
#pragma unroll 2
  for (const F* term = sums + threadIdx.x; term < sums + block_threads * V; term += 4 * packs * V)
    gradient[0] += (term[0] + term[packs * V]) + (term[2 * packs * V] + term[3 * packs * V]);
  update.template apply<1>(step, gradient, state);
  segment.state.put(first + threadIdx.x, state);
}

template <class F>
__global__ void __launch_bounds__(block_threads) update_kernel(const __grid_constant__ UpdateTable<F> table) {
  constexpr int widest = std::is_same_v<F, float> ? 4 : 1;
  __shared__ Pack<F, widest> sums[block_threads];
  int number = 0;
  while (blockIdx.x >= table.segments[number].end_block) ++number;
  const Segment<F>& segment = table.segments[number];
  const std::int64_t block = blockIdx.x - (number == 0 ? 0 : table.segments[number - 1].end_block);
  const auto run = [&]<int V>() {
    if (segment.lanes == 1) return update_packs<V>(table.update, segment, block);
    update_from_many_parts<V>(table.update, segment, block, sums[0].values);
  };
  if (widest > 1 && segment.packed) return run.template operator()<widest>();
  run.template operator()<1>();
}

template <class F>
void launch_update_as(const UpdateArguments& arguments, const Launch& launch) {
  UpdateTable<F> table{{arguments, launch}, {}};
  unsigned blocks = 0;
  Segment<F>* segment = table.segments;
  for (const WeightUpdate& entry : arguments.weights) {
    const auto& [weight, slots, gradient] = entry;
    const bool packed = std::is_same_v<F, float> && gradient.stride % 4 == 0 &&
                        packs_of_four(weight.size(), {weight, slots[0], slots[1], slots[2], gradient.values});
    const int lanes = gradient.count <= parts_in_flight ? 1 : std::max(lanes_for_parts(gradient.count), 4);
    blocks += static_cast<unsigned>(ceil_div(weight.size() / (packed ? 4 : 1) * lanes, block_threads));
    *segment++ = {{entry, launch},
                  launch.data<F>(gradient.values),
                  weight.size(),
                  gradient.stride,
                  static_cast<int>(gradient.count),
                  lanes,
                  packed,
                  blocks};
  }
  launch_kernel(update_kernel<F>, blocks, block_threads, 0, stream_of(launch), table);
}

}  // namespace

void launch_update(const UpdateArguments& arguments, const Launch& launch) {
  dispatch_float(arguments.weights.front().weight.type, [&]<class F>() { launch_update_as<F>(arguments, launch); });
}

}  // namespace oribi::cuda
