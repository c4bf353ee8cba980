// Small dense products, where waiting for memory is all the cost. A block makes 32 x 32 results; each of its warps
// takes a share of k straight into registers, so that the whole product is one or two round trips.
#include "kernels/async_copy.cuh"
#include "kernels/tile_results.cuh"
#include "kernels/update.cuh"
#include "kernels/warp_product.cuh"

namespace oribi::cuda {

struct DenseOperand {
  const float* values;
  int entries, depth;
};

/// A lane's way through an operand. Entries beyond the last repeat an earlier one, since their results are dropped.
template <class Tile, bool Packed>
class FragmentReader {
 public:
  __device__ FragmentReader(const DenseOperand& operand, int first_entry) : operand_(operand) {
    const int g = threadIdx.x % 32 / 4;
#pragma unroll
    for (int u = 0; u < (Tile::depth_major || !Packed ? 4 : 1); ++u) {
      const int entry =
          min(first_entry + Tile::entry_of(u, g), operand.entries - (Packed && !Tile::depth_major ? 4 : 1));
      starts_[u] = settled(Tile::depth_major ? entry * operand.depth : entry);
    }
  }

  /// For k ... k + 3, with zeros beyond the depth. No branches, so that loads overlap.
  __device__ Fragment read(int k) const {
    Fragment result{};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      Quad quad{};
      if constexpr (Tile::depth_major) {
        const float* from = operand_.values + (starts_[i] + k);
        if (Packed && k < operand_.depth) quad = load<4>(from);
        for (int e = 0; !Packed && e < 4; ++e) quad[e] = k + e < operand_.depth ? from[e] : 0;
        for (int e = 0; e < 4; ++e) result.values[i][e] = quad[e];
      } else {
        const int row = (k + i) * operand_.entries;
        if (Packed && k + i < operand_.depth) quad = load<4>(operand_.values + (row + starts_[0]));
        for (int u = 0; !Packed && u < 4; ++u) quad[u] = k + i < operand_.depth ? operand_.values[row + starts_[u]] : 0;
        for (int u = 0; u < 4; ++u) result.values[u][i] = quad[u];
      }
    }
    return result;
  }

 private:
  const DenseOperand& operand_;
  int starts_[4];
};

struct DenseArguments {
  DenseOperand a, b;
  bool rows_vary_first;  ///< Blocks that share a multiprocessor then tend to share a piece of the smaller operand.
  Divisor first_blocks;
  bool sums_bias;
  ResultWriter writer;
};

constexpr int tile_floats = 32 * TileResults<32>::pitch;
constexpr int tile_quads = 32 * 8;

/// A block's place in the product. Shared memory has each warp's results, and then each warp's bias gradient.
struct DenseBlock {
  float* shared;
  int first_row, first_column;
  int warps;
  int rows;   ///< Of results, for a thread whose quad of columns exists; else 0.
  int index;  ///< Of the thread's first quad. Its others are 4 * warps rows apart.

  __device__ DenseBlock(const DenseArguments& arguments, void* memory)
      : shared(static_cast<float*>(memory)), warps(blockDim.x / 32) {
    int slow = blockIdx.x;
    const int fast = arguments.first_blocks.split(slow);
    first_row = 32 * (arguments.rows_vary_first ? fast : slow);
    first_column = 32 * (arguments.rows_vary_first ? slow : fast);
    const ResultWriter& writer = arguments.writer;
    const int column = first_column + threadIdx.x % 8 * 4;
    rows = settled(column < writer.n ? min(32, arguments.a.entries - first_row) : 0);
    index = settled<int>(blockIdx.y * writer.part_size + (first_row + threadIdx.x / 8) * writer.n + column);
  }

  __device__ TileResults<32> results() const { return {shared, warps, tile_floats}; }
  __device__ float* bias_rows() const { return shared + warps * tile_floats; }
  __device__ Quad result(int row) const { return results().at<4>(row, threadIdx.x % 8 * 4); }

  /// Calls `function(row, index)` for each of the thread's quads.
  template <class Function>
  __device__ void for_each_quad(int n, Function function) const {
#pragma unroll 1
    for (int row = threadIdx.x / 8, at = index; row < rows; row += 4 * warps, at += 4 * warps * n) function(row, at);
  }

  /// Leaves the results in shared memory. `meanwhile` runs while the first loads are on their way, and `afterwards`
  /// once the factors have freed their registers.
  template <class TileA, class TileB, bool Packed, class Arguments, class Meanwhile, class Afterwards>
  __device__ void multiply(const Arguments& arguments, Meanwhile meanwhile, Afterwards afterwards) const {
    constexpr bool is_weight_gradient = !TileA::depth_major;
    const FragmentReader<TileA, Packed> a_reader(arguments.a, first_row);
    const FragmentReader<TileB, Packed> b_reader(arguments.b, first_column);
    const int warp = threadIdx.x / 32;
    const int k_step = gridDim.y * warps * 16;
    const int own_k = threadIdx.x % 4 * 4;
    int k = settled<int>((blockIdx.y * warps + warp) * 16 + own_k);
    await_earlier_kernels(arguments);
    Fragment a[]{a_reader.read(k), a_reader.read(k + k_step)};
    Fragment b[]{b_reader.read(k), b_reader.read(k + k_step)};
    meanwhile();
    Accumulator sums{};
    Quad bias{};
#pragma unroll 1
    for (bool goes_on = true; goes_on; k += 2 * k_step) {
      goes_on = k - own_k + 2 * k_step < arguments.a.depth;
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        multiply_tf32(sums, a[half], b[half]);
        for (int i = 0; is_weight_gradient && i < 16; ++i) bias[i / 4] += b[half].values[i / 4][i % 4];
        if (!goes_on) continue;
        a[half] = a_reader.read(k + (2 + half) * k_step);
        b[half] = b_reader.read(k + (2 + half) * k_step);
      }
    }
    afterwards();
    spill<TileA, TileB>(sums, shared + warp * tile_floats, TileResults<32>::pitch);
    if (is_weight_gradient && sums_bias(arguments)) spill_bias(bias, bias_rows() + 32 * warp);
    __syncthreads();
  }

  __device__ bool sums_bias(const DenseArguments& arguments) const { return arguments.sums_bias && first_row == 0; }
};

/// Packed: the operands and the results can all be accessed four at a time.
template <Pass pass, class Epilogue, bool Packed = Epilogue::width == 4>
__global__ void __launch_bounds__(32 * most_dense_warps)
    dense_kernel(const __grid_constant__ DenseArguments arguments, const __grid_constant__ Epilogue epilogue) {
  using TileA = std::conditional_t<pass == Pass::grad_filter, EntryMajorTile<32>, DepthMajorTile<32>>;
  using TileB = std::conditional_t<pass == Pass::grad_input, DepthMajorTile<32>, EntryMajorTile<32>>;
  extern __shared__ Words shared_words[];
  const ResultWriter& writer = arguments.writer;
  const DenseBlock block(arguments, shared_words);
  if constexpr (pass != Pass::grad_filter) read_ahead(epilogue);
  if constexpr (Packed && pass != Pass::grad_filter) {
    constexpr int own_quads = tile_quads / (32 * fewest_dense_warps);
    const auto row_of = [&](int i) { return static_cast<int>(threadIdx.x) / 8 + i * 4 * block.warps; };
    int indices[own_quads];
    Fetches<Epilogue, own_quads> fetches;
    Quad bias{};
    const auto read_bias = [&] {
      if (row_of(0) < block.rows) bias = writer.bias_at<4>(block.first_column + threadIdx.x % 8 * 4);
    };
    block.multiply<TileA, TileB, Packed>(arguments, read_bias, [&] {
      for (int i = 0; i < own_quads; ++i)
        indices[i] = row_of(i) < block.rows ? block.index + i * 4 * block.warps * writer.n : -1;
      if (row_of(0) < block.rows) fetches.fetch(epilogue, indices);
    });
    if (row_of(0) >= block.rows) return;
    Quad quads[own_quads]{};
#pragma unroll
    for (int i = 0; i < own_quads; ++i) {
      if (indices[i] >= 0) quads[i] = block.result(row_of(i)) + bias;
    }
    fetches.finish(epilogue, indices, quads);
  } else {
    block.multiply<TileA, TileB, Packed>(arguments, [] {}, [] {});
    const int m = arguments.a.entries;
    if (pass == Pass::grad_filter && block.sums_bias(arguments))
      writer.write_bias_row<32>(block.bias_rows(), block.warps, blockIdx.y, m, block.first_column);
    writer.write(epilogue, block.results(), blockIdx.y, block.first_row, min(32, m - block.first_row),
                 block.first_column);
  }
}

#ifndef __CUDACC_RTC__
struct UpdatingArguments : DenseArguments {
  DeviceUpdate<float> update;
  WeightState<float> weights, bias;
};

/// A weight gradient that goes straight into the optimizer. The weights and their slots come to shared memory
/// meanwhile.
__global__ void __launch_bounds__(32 * most_dense_warps)
    updating_dense_kernel(const __grid_constant__ UpdatingArguments arguments) {
  extern __shared__ Words shared_words[];
  const DenseBlock block(arguments, shared_words);
  const WeightState<float>& weights = arguments.weights;
  const int n = arguments.writer.n;
  const Quad* fetched = reinterpret_cast<const Quad*>(block.bias_rows() + 32 * block.warps) + threadIdx.x % 8;
  DeviceUpdate<float>::Moment moment{};
  block.multiply<EntryMajorTile<32>, EntryMajorTile<32>, true>(
      arguments,
      [&] {
        block.for_each_quad(n, [&](int row, int index) {
          const unsigned to = shared_address(fetched + 8 * row);
          copy_chunk_async(to, weights.weight + index, true);
#pragma unroll
          for (int s = 0; s < max_slots; ++s) {
            if (weights.slots[s] != nullptr)
              copy_chunk_async(to + (1 + s) * tile_quads * sizeof(Quad), weights.slots[s] + index, true);
          }
        });
        end_copy_group();
        moment = arguments.update.now();
      },
      [] {});

  const UpdateStep<float> step = arguments.update.step_at(moment);
  await_copy_groups<0>();
  arguments.update.with_rule([&]<Rule rule>() {
    constexpr int most_slots = Update{.rule = rule, .momentum = 1}.slot_count();
    block.for_each_quad(n, [&](int row, int index) {
      WeightState<float>::Loaded<4> state{fetched[8 * row], {}};
#pragma unroll
      for (int s = 0; s < most_slots; ++s) {
        if (weights.slots[s] != nullptr) state.slots[s] = fetched[(1 + s) * tile_quads + 8 * row];
      }
      state.apply<rule>(step, block.result(row));
      weights.put<4, most_slots>(index, state);
    });
  });
  const int column = block.first_column + threadIdx.x;
  if (!block.sums_bias(arguments) || threadIdx.x >= 32 || column >= n) return;
  auto state = arguments.bias.fetch<1>(column);
  arguments.update.apply<1>(step, TileResults<32>{block.bias_rows(), block.warps, 32}.at<1>(0, threadIdx.x), state);
  arguments.bias.put(column, state);
}

bool has_packed_operands(const Convolution& conv) {
  return packs_of_four(conv.left().dims[3], {conv.left()}) && packs_of_four(conv.right().dims[3], {conv.right()});
}

bool may_update_weights(const Product& product) {
  return product.method == Method::dense && product.splits == 1 && has_packed_operands(product.conv);
}

bool can_update_weights(const Product& product, const UpdateArguments& update) {
  const WeightUpdate& entry = update.weights.front();
  return may_update_weights(product) &&
         packs_of_four(0, {entry.weight, entry.slots[0], entry.slots[1], entry.slots[2]});
}

void launch_dense_product(const Product& product, const Launch& launch) {
  const Convolution& conv = product.conv;
  const auto [m, n, k] = product.size();
  const DenseArguments arguments{.a = {launch.data<float>(conv.left()), static_cast<int>(m), static_cast<int>(k)},
                                 .b = {launch.data<float>(conv.right()), static_cast<int>(n), static_cast<int>(k)},
                                 .rows_vary_first = m < n,
                                 .first_blocks = ceil_div(std::min(m, n), 32),
                                 .sums_bias = product.sums_bias,
                                 .writer = {product, launch}};
  const dim3 grid(ceil_div(m, 32) * ceil_div(n, 32), product.splits);
  const std::size_t shared_bytes = sizeof(float) * product.groups * (tile_floats + 32);
  const std::vector<WeightUpdate>& updated = product.update.weights;
  if (!updated.empty()) {
    const WeightState<float> bias =
        product.sums_bias ? WeightState<float>(updated.at(1), launch) : WeightState<float>();
    return launch_kernel(updating_dense_kernel, grid, 32 * product.groups,
                         shared_bytes + sizeof(Quad) * tile_quads * (1 + product.update.update.slot_count()),
                         stream_of(launch),
                         UpdatingArguments{arguments, {product.update, launch}, {updated[0], launch}, bias});
  }
  if (conv.pass != Pass::grad_filter)
    return product.kernel.launch(grid, 32 * product.groups, shared_bytes, launch, &arguments);
  if (has_packed_operands(conv) && product.writes_packs())
    return launch_kernel(dense_kernel<Pass::grad_filter, NoEpilogue<4>>, grid, 32 * product.groups, shared_bytes,
                         stream_of(launch), arguments, {});
  launch_kernel(dense_kernel<Pass::grad_filter, NoEpilogue<1>>, grid, 32 * product.groups, shared_bytes,
                stream_of(launch), arguments, {});
}
#endif

}  // namespace oribi::cuda
