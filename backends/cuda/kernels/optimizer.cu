#include "kernels/optimizer.hpp"
#include "kernels/partial_sums.cuh"
#include "oribi/backend/optimizer_math.hpp"

namespace oribi::cuda {
namespace {

template <class F>
struct Segment {
  F* weight;
  F* slots[max_slots];
  const F* parts;
  std::int64_t size, part_stride;
  int part_count, lanes;
  bool packed;
  unsigned end_block;
};

template <class F>
struct UpdateTable {
  Update update;
  const std::int64_t* step;
  const double* rate;
  Segment<F> segments[UpdateArguments::most_weights];
};

template <Rule rule, int V, class F>
__device__ void update_pack(const UpdateTable<F>& table, const Segment<F>& segment, std::int64_t thread) {
  constexpr int most_slots = Update{.rule = rule, .momentum = 1}.slot_count();
  const PartLanes place(thread, segment.lanes);
  const std::int64_t index = place.pack * V;
  const bool updates = index < segment.size && place.lane == 0;
  const std::int64_t step_number = *table.step;
  const double rate = *table.rate;
  Pack<F, V> weight{};
  Pack<F, V> slots[max_slots]{};
  if (updates) {
    weight = load<V>(segment.weight + index);
    for (int s = 0; s < most_slots; ++s) {
      if (segment.slots[s] != nullptr) slots[s] = load<V>(segment.slots[s] + index);
    }
  }
  const Pack<F, V> gradient = sum_parts<V>(segment.parts + index, index < segment.size ? segment.part_count : 0,
                                           segment.part_stride, place.lane, segment.lanes);
  if (!updates) return;
  const UpdateStep<F> step(table.update, step_number, rate);
  for (int i = 0; i < V; ++i) step.template apply<rule>(gradient[i], weight[i], slots[0][i], slots[1][i], slots[2][i]);
  store(segment.weight + index, weight);
  for (int s = 0; s < most_slots; ++s) {
    if (segment.slots[s] != nullptr) store(segment.slots[s] + index, slots[s]);
  }
}

template <Rule rule, class F>
__global__ void __launch_bounds__(block_threads) update_kernel(const __grid_constant__ UpdateTable<F> table) {
  int number = 0;
  while (blockIdx.x >= table.segments[number].end_block) ++number;
  const Segment<F>& segment = table.segments[number];
  const unsigned first_block = number == 0 ? 0 : table.segments[number - 1].end_block;
  const std::int64_t thread = std::int64_t{blockIdx.x - first_block} * block_threads + threadIdx.x;
  await_earlier_kernels();
  if constexpr (std::is_same_v<F, float>) {
    if (segment.packed) return update_pack<rule, 4>(table, segment, thread);
  }
  update_pack<rule, 1>(table, segment, thread);
}

template <class F>
void launch_update_as(const UpdateArguments& arguments, const Launch& launch) {
  UpdateTable<F> table{
      arguments.update, launch.data<std::int64_t>(arguments.step), launch.data<double>(arguments.rate), {}};
  unsigned blocks = 0;
  Segment<F>* segment = table.segments;
  for (const auto& [weight, slots, gradient] : arguments.weights) {
    const bool packed = std::is_same_v<F, float> && gradient.stride % 4 == 0 &&
                        packs_of_four(weight.size(), {weight, slots[0], slots[1], slots[2], gradient.values});
    const int lanes = lanes_for_parts(gradient.count);
    blocks += static_cast<unsigned>(ceil_div(weight.size() / (packed ? 4 : 1) * lanes, block_threads));
    *segment++ = {launch.data<F>(weight),
                  {launch.data<F>(slots[0]), launch.data<F>(slots[1]), launch.data<F>(slots[2])},
                  launch.data<F>(gradient.values),
                  weight.size(),
                  gradient.stride,
                  static_cast<int>(gradient.count),
                  lanes,
                  packed,
                  blocks};
  }
  dispatch_rule(arguments.update.rule, [&]<Rule rule>() {
    launch_kernel(update_kernel<rule, F>, blocks, block_threads, 0, stream_of(launch), table);
  });
}

}  // namespace

void launch_update(const UpdateArguments& arguments, const Launch& launch) {
  dispatch_float(arguments.weights.front().weight.type, [&]<class F>() { launch_update_as<F>(arguments, launch); });
}

}  // namespace oribi::cuda
