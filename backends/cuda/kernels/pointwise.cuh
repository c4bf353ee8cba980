// A 1x1 convolution or one of its gradients. These are bound by memory, so both operands come through prologues. Blocks
// stay on the card and take turns at the pixels, with their copies running ahead from one tile into the next.
#include "kernels/warpgroup.cuh"

namespace oribi::cuda {

/// A tile in shared memory: panels of 64 columns. The product sums over its rows or else over its columns.
template <int Rows, int Columns, bool SumsRows, int Slots, bool IsPlain, bool Stays>
struct Panels {
  static constexpr int rows = Rows, columns = Columns, slots = Slots;
  static constexpr bool sums_rows = SumsRows, is_plain = IsPlain;
  static constexpr bool stays = Stays;  ///< The slots hold all that a block ever needs.
  static constexpr int depth = SumsRows ? Rows : Columns, entries = SumsRows ? Columns : Rows;
  static constexpr int panel_bytes = Rows * 128, bytes = (Columns + 63) / 64 * panel_bytes;

  __device__ static unsigned at(unsigned row, unsigned chunk) {
    return chunk / 8 * panel_bytes + swizzled<128>(row, chunk % 8);
  }
  __device__ static MatrixRegion region(int entry, int k, int all_rows, int all_columns) {
    return {SumsRows ? k : entry, SumsRows ? entry : k, all_rows, all_columns};
  }
  /// The lane names a row of the 8 x 8 matrix with these entries and terms, both in eights.
  __device__ static Words matrices(unsigned tile, int entry, int k) {
    const int row = threadIdx.x % 8;
    return SumsRows ? load_transposed_matrices(tile + at(8 * k + row, entry))
                    : load_matrices(tile + at(8 * entry + row, k));
  }
  /// 16 terms from `k` on, of the entries from `entry` on.
  __device__ static std::uint64_t descriptor(unsigned tile, int entry, int k) {
    if constexpr (SumsRows) return describe<128>(tile + entry / 64 * panel_bytes + k * 128, panel_bytes, 1024);
    return describe<128>(tile + k / 64 * panel_bytes + entry * 128 + k % 64 * 2, 16, 1024);
  }
};

template <class LeftTile, class RightTile, class Wgmma>
__device__ void multiply_panels(WarpSums<RightTile::entries>& results, unsigned left, unsigned right) {
  float* const sums = results.sums;
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  results.pin();
  begin_products();
#pragma unroll
  for (int k = 0; k < LeftTile::depth; k += 16)
    Wgmma::multiply(sums, LeftTile::descriptor(left, threadIdx.x / 128 * 64, k), RightTile::descriptor(right, 0, k));
  end_products();
#else
  constexpr int eights = RightTile::entries / 8;
  const int matrix = threadIdx.x % 32 / 8;
#pragma unroll
  for (int k = 0; k < LeftTile::depth / 8; k += 2) {
    const Words a = LeftTile::matrices(left, threadIdx.x / 32 * 2 + matrix % 2, k + matrix / 2);
    Words b;
#pragma unroll
    for (int i = 0; i < eights; ++i) {
      if (i % 2 == 0) b = RightTile::matrices(right, min(i + matrix / 2, eights - 1), k + matrix % 2);
      multiply_tile<Bfloat16>(sums + 4 * i, a, b[i % 2 * 2], b[i % 2 * 2 + 1]);
    }
  }
#endif
}

/// A block's steps: the slices of its tiles of pixels, or in a filter gradient its slices of the pixels.
template <class Shape, class LeftTile, class RightTile, class Wgmma, class Left, class Right>
class PointwiseBlock {
 public:
  using All = Team<Shape::threads>;
  static constexpr bool sums_pixels = LeftTile::sums_rows;
  static constexpr int operand_bytes = LeftTile::slots * LeftTile::bytes + RightTile::slots * RightTile::bytes;

  int group, first_row, first_column;
  WarpSums<RightTile::entries> results;

  __device__ PointwiseBlock(const PointwiseArguments& arguments, const Left& left, const Right& right)
      : arguments_(arguments),
        left_(left, shared_address(aligned_shared)),
        right_(right, shared_address(aligned_shared) + LeftTile::slots * LeftTile::bytes) {
    // Blocks that read the same pixels are neighbours, and so find them in the cache.
    const int rest = blockIdx.x / arguments.tiles_n;
    first_column = blockIdx.x % arguments.tiles_n * RightTile::entries;
    group = sums_pixels ? rest / arguments.tiles_m : rest;
    first_row = sums_pixels ? rest % arguments.tiles_m * LeftTile::entries : 0;
    copied_ = fetched_ = {0, group, 0};
    await_earlier_kernels(arguments);
    start<false>(fetched_);
#pragma unroll 1
    for (int stage = 1; stage < Shape::stages; ++stage) start<true>(copied_);
  }

  /// Starts to add up the next so many steps.
  __device__ void multiply(int steps) {
    results = {};
#pragma unroll 1
    for (int own = 0; own < steps; ++own, ++step_) {
      left_.finish(step_);
      right_.finish(step_);
      await_copy_groups<Shape::stages - 2>();
      publish_shared();
      await_products();
      __syncthreads();
      start<false>(fetched_);
      start<true>(copied_);
      multiply_panels<LeftTile, RightTile, Wgmma>(results, left_.slot(step_), right_.slot(step_));
    }
  }

 private:
  struct Cursor {
    int step, turn, slice;
  };

  template <bool Plain>
  __device__ void start(Cursor& at) {
    if (at.turn < (sums_pixels ? arguments_.slices : arguments_.tiles_m)) {
      const int k = (sums_pixels ? at.turn : at.slice) * LeftTile::depth;
      const int entry = sums_pixels ? first_row : at.turn * LeftTile::entries;
      if (LeftTile::is_plain == Plain)
        left_.start(at.step, LeftTile::region(entry, k, arguments_.left_rows, arguments_.left_columns));
      if (RightTile::is_plain == Plain && (!RightTile::stays || at.step < RightTile::slots))
        right_.start(at.step, RightTile::region(first_column, k, arguments_.right_rows, arguments_.right_columns));
    }
    if constexpr (Plain) end_copy_group();
    ++at.step;
    if (sums_pixels || ++at.slice == arguments_.slices) at = {at.step, at.turn + arguments_.groups, 0};
  }

  const PointwiseArguments& arguments_;
  TileLoader<LeftTile, MatrixRegion, Left, All> left_;
  TileLoader<RightTile, MatrixRegion, Right, All> right_;
  Cursor copied_, fetched_;
  int step_ = 0;
};

template <class Shape, class LeftTile, class RightTile, class Wgmma, class Left, class Right, class Epilogue>
__global__ void __launch_bounds__(Shape::threads, Shape::resident)
    pointwise_kernel(const __grid_constant__ PointwiseArguments arguments, const __grid_constant__ Left left,
                     const __grid_constant__ Right right, const __grid_constant__ Epilogue epilogue) {
  using Block = PointwiseBlock<Shape, LeftTile, RightTile, Wgmma, Left, Right>;
  Block block(arguments, left, right);
  TileWriter<Epilogue, LeftTile::entries, RightTile::entries, Shape::in_flight, typename Block::All> writer(
      epilogue, shared_address(aligned_shared) + Block::operand_bytes);
#pragma unroll 1
  for (int tile = block.group; tile < arguments.tiles_m; tile += arguments.groups) {
    block.multiply(arguments.slices);
    writer.write(block.results, MatrixRegion{tile * LeftTile::entries, block.first_column, arguments.m, arguments.n});
  }
  writer.leave_totals(aligned_shared, arguments.parts, block.group, block.first_column, arguments.n);
}

template <class Shape, class LeftTile, class RightTile, class Wgmma, class Left, class Right>
__global__ void __launch_bounds__(Shape::threads, Shape::resident)
    pointwise_filter_kernel(const __grid_constant__ PointwiseArguments arguments, const __grid_constant__ Left left,
                            const __grid_constant__ Right right) {
  using Block = PointwiseBlock<Shape, LeftTile, RightTile, Wgmma, Left, Right>;
  Block block(arguments, left, right);
  block.multiply((arguments.slices - block.group + arguments.groups - 1) / arguments.groups);
  await_products();
  block.results.pin();
  float* const part = arguments.parts + std::int64_t{block.group} * arguments.m * arguments.n;
  block.results.template for_each_pair<typename Block::All>([&](int row, int column, float first, float second) {
    const int m = block.first_row + row;
    const int n = block.first_column + column;
    if (row >= LeftTile::entries || m >= arguments.m || n >= arguments.n) return;
    if (arguments.swaps == 0) return store(part + (m * arguments.n + n), Pack<float, 2>{first, second});
    part[n * arguments.m + m] = first;
    part[(n + 1) * arguments.m + m] = second;
  });
}

}  // namespace oribi::cuda
