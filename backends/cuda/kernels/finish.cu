// Kernels that do little but apply a tail.
#include "kernels/partial_sums.cuh"
#include "kernels/tail.cuh"

namespace oribi::cuda {
namespace {

/// A thread takes two packs, a block's width apart, since one would not keep enough loads in flight.
template <class F, int V>
struct FinishValues {
  Values<F> values, addend;
  std::int64_t size;
  DeviceTail<F> tail;

  static std::int64_t threads(std::int64_t size) { return ceil_div(size / V, 2 * block_threads) * block_threads; }

  __device__ void operator()(std::int64_t thread) const {
    const std::int64_t first = (thread + thread / block_threads * block_threads) * V;
    if (first >= size) return;
    const std::int64_t second = first + block_threads * V < size ? first + block_threads * V : first;
    const std::int64_t indices[]{first, second == first ? -1 : second};
    Pack<F, V> packs[]{tail.template bias<V>(first), tail.template bias<V>(second)};
    const auto add = [&](const auto* terms) {
      packs[0] = packs[0] + load_computed<V>(terms + first);
      packs[1] = packs[1] + load_computed<V>(terms + second);
    };
    values.visit(add);
    if (addend.present()) addend.visit(add);
    tail.finish(indices, packs, tail.template mark<V>(indices));
  }
};

/// Threads that are 32 / lanes apart in a warp share a pack, so that neighbours still read neighbouring memory.
template <class F, int V>
struct FinishParts {
  const F* parts;
  std::int64_t size, stride;
  int count, lanes;
  DeviceTail<F> tail;

  __device__ void operator()(std::int64_t thread) const {
    const int packs_in_warp = 32 / lanes;
    const int lane = static_cast<int>(thread % 32) / packs_in_warp;
    const std::int64_t index = (thread / 32 * packs_in_warp + (thread & (packs_in_warp - 1))) * V;
    const std::int64_t indices[]{index < size && lane == 0 ? index : -1};
    const Pack<F, V> bias = tail.template bias<V>(index);
    Pack<F, V> total[]{sum_parts<V>(parts + index, index < size ? count : 0, stride, lane, lanes)};
    const auto marks = tail.template mark<V>(indices);
    for (int distance = packs_in_warp; distance < 32; distance *= 2) {
      for (int i = 0; i < V; ++i) total[0][i] += __shfl_xor_sync(full_warp, total[0][i], distance);
    }
    total[0] = total[0] + bias;
    tail.finish(indices, total, marks);
  }
};

void finish_values(const Operand& values, const Operand& addend, const Tail& tail, const Launch& launch) {
  const std::int64_t size = tail.stages.output.size();
  dispatch_packs(values.type, takes_packs(tail) && packs_of_four(0, {values, addend}), [&]<class F, int V>() {
    using Body = FinishValues<F, V>;
    for_each_index(Body::threads(size), launch, Body{{values, launch}, {addend, launch}, size, {tail, launch}});
  });
}

}  // namespace

void launch_finish(const Operand& parts, std::int64_t count, std::int64_t stride, const Tail& tail,
                   const Launch& launch) {
  if (count == 1) return finish_values(parts, {}, tail, launch);
  const std::int64_t size = tail.stages.output.size();
  dispatch_packs(parts.type, takes_packs(tail) && packs_of_four(stride, {parts}), [&]<class F, int V>() {
    const int lanes = lanes_for_parts(count);
    for_each_index(
        ceil_div(size / V * lanes, 32) * 32, launch,
        FinishParts<F, V>{launch.data<F>(parts), size, stride, static_cast<int>(count), lanes, {tail, launch}});
  });
}

void launch_add(const OpArguments& op, const Tail& tail, const Launch& launch) {
  finish_values(op.inputs[0], op.inputs[1], tail, launch);
}

}  // namespace oribi::cuda
