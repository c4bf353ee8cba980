#include "kernels/partial_sums.cuh"
#include "kernels/tail.cuh"

namespace oribi::cuda {
namespace {

template <class F, int V>
struct FinishOne {
  const F* values;
  DeviceTail<F> tail;

  __device__ void operator()(std::int64_t i) const { tail.finish(i * V, load<V>(values + i * V)); }
};

template <class F, int V>
struct FinishParts {
  const F* parts;
  std::int64_t size, stride;
  int count, lanes;
  DeviceTail<F> tail;

  __device__ void operator()(std::int64_t thread) const {
    const PartLanes place(thread, lanes);
    const std::int64_t index = place.pack * V;
    const bool finishes = index < size && place.lane == 0;
    const auto loaded = tail.template fetch<V>(finishes ? index : 0);
    const Pack<F, V> total = sum_parts<V>(parts + index, index < size ? count : 0, stride, place.lane, lanes);
    if (finishes) tail.finish(index, total, loaded);
  }
};

}  // namespace

void launch_finish(const Operand& parts, std::int64_t count, std::int64_t stride, const Tail& tail,
                   const Launch& launch) {
  const std::int64_t size = tail.stages.output.size();
  dispatch_packs(parts.type, takes_packs(tail) && packs_of_four(stride, {parts}), [&]<class F, int V>() {
    if (count == 1) return for_each_index(size / V, launch, FinishOne<F, V>{launch.data<F>(parts), {tail, launch}});
    const int lanes = lanes_for_parts(count);
    for_each_index(
        ceil_div(size / V * lanes, 32) * 32, launch,
        FinishParts<F, V>{launch.data<F>(parts), size, stride, static_cast<int>(count), lanes, {tail, launch}});
  });
}

}  // namespace oribi::cuda
