// The implicit product's kernel, for Method::tiles.
#include <type_traits>
#include <utility>

#include "kernels/product_tiles.cuh"
#include "kernels/tile_results.cuh"

namespace oribi::cuda {

struct ProductArguments {
  Patches a;
  Weights b;
  int m;
  int slices, slices_a_split;
  Divisor tiles_across;
  ResultWriter writer;
  bool sums_bias;
};

template <Pass pass, Precision precision, int Shape>
struct ProductBlock {
  static constexpr int warps_m = tile_shapes[Shape].warps_m;
  static constexpr int warps_n = tile_shapes[Shape].warps_n;
  static constexpr int warps_k = tile_shapes[Shape].warps_k;
  static constexpr int rows = 32 * warps_m;
  static constexpr int columns = 32 * warps_n;
  static constexpr int threads = 32 * warps_m * warps_n * warps_k;
  using TileA = std::conditional_t<pass == Pass::grad_filter, EntryMajorTile<rows>, DepthMajorTile<rows>>;
  using TileB = std::conditional_t<pass == Pass::grad_input, DepthMajorTile<columns>, EntryMajorTile<columns>>;

  // Plain arithmetic is slow enough to hide a copy behind one slice, and must fit in a Turing card's 64 KiB.
  static constexpr int stages = precision == Precision::fp32 ? 2 : (rows == 128 ? 3 : 4);
  static constexpr int stage_floats = TileA::floats + TileB::floats;
  static constexpr int pitch = TileResults<columns>::pitch;
  static constexpr int result_floats = warps_k * rows * pitch;
  static constexpr std::size_t shared_bytes =
      4 * (stages * stage_floats > result_floats + threads ? stages * stage_floats : result_floats + threads);

  const ProductArguments& arguments;
  float* shared;
  int first_row, first_column;

  /// Leaves the results in shared memory, and after them each thread's share of the bias gradient.
  __device__ void multiply() const {
    const int warp = static_cast<int>(threadIdx.x) / 32;
    const int warp_row = warp % warps_m * 32;
    const int warp_column = warp / warps_m % warps_n * 32;
    const int warp_k = warp / (warps_m * warps_n);
    const int first_slice = static_cast<int>(blockIdx.y) * arguments.slices_a_split;
    const int slices = min(arguments.slices_a_split, arguments.slices - first_slice);
    const PatchCopier<pass, TileA, threads> patches(arguments.a, first_row);
    Accumulator accumulator{};
    float bias_sum = 0;

    await_earlier_kernels();
#pragma unroll 1
    for (int slice = 1 - stages; slice < slices; ++slice) {
      if (slice >= 0) {
        await_copy_groups<stages - 2>();
        __syncthreads();
      }
      if (const int ahead = slice + stages - 1; ahead < slices) {
        float* stage = shared + ahead % stages * stage_floats;
        patches.copy(stage, (first_slice + ahead) * slice_depth);
        copy_weights<pass, TileB, threads>(stage + TileA::floats, arguments.b, first_column,
                                           (first_slice + ahead) * slice_depth);
      }
      end_copy_group();
      if (slice < 0) continue;
      const float* a = shared + slice % stages * stage_floats;
      const float* b = a + TileA::floats;
#pragma unroll
      for (int half = 0; half < 2 / warps_k; ++half) {
        multiply_sixteen<precision, TileA, TileB>(accumulator, a, warp_row, b, warp_column, 16 * (half + warp_k));
      }
      if (sums_bias()) {
        for (int k = 0; k < slice_depth; k += threads / columns)
          bias_sum += b[TileB::at(threadIdx.x % columns, k + threadIdx.x / columns)];
      }
    }
    __syncthreads();
    spill<TileA, TileB>(accumulator, shared + (warp_k * rows + warp_row) * pitch + warp_column, pitch);
    shared[result_floats + threadIdx.x] = bias_sum;
    __syncthreads();
  }

  __device__ bool sums_bias() const { return pass == Pass::grad_filter && arguments.sums_bias && first_row == 0; }

  template <class Epilogue>
  __device__ void write(const Epilogue& epilogue) const {
    const ResultWriter& writer = arguments.writer;
    const TileResults<columns> results{shared, warps_k, rows * pitch};
    const int valid_rows = min(rows, arguments.m - first_row);
    if (sums_bias())
      writer.write_bias_row<columns>(shared + result_floats, threads / columns, blockIdx.y, arguments.m, first_column);
    if constexpr (pass == Pass::forward) {
      if (writer.pools()) return writer.write_pooled(epilogue, results, first_row / 4, valid_rows / 4, first_column);
    }
    writer.write(epilogue, results, blockIdx.y, first_row, valid_rows, first_column);
  }
};

template <class Block, class Epilogue>
__global__ void __launch_bounds__(Block::threads)
    product_kernel(const __grid_constant__ ProductArguments arguments, const __grid_constant__ Epilogue epilogue) {
  extern __shared__ Words shared_words[];
  int tile_row = static_cast<int>(blockIdx.x);
  const int tile_column = arguments.tiles_across.split(tile_row);
  const Block block{arguments, reinterpret_cast<float*>(shared_words), tile_row * Block::rows,
                    tile_column * Block::columns};
  block.multiply();
  block.write(epilogue);
}

#ifndef __CUDACC_RTC__
namespace {

Patches patches_of(const Product& product, const Launch& launch) {
  const Convolution& conv = product.conv;
  const Window& window = conv.window;
  const bool backward = conv.pass == Pass::grad_input;
  const BufferView& images = conv.left();
  const BufferView& grid = backward ? conv.x : (product.pools() ? product.pool_argmax : conv.y);
  const auto narrow = [](std::int64_t value) { return static_cast<int>(value); };
  const int sign = backward ? -1 : 1;
  const ProductSize size = product.size();
  return {.images = launch.data<float>(images),
          .height = narrow(images.dims[1]),
          .width = narrow(images.dims[2]),
          .channels = narrow(images.dims[3]),
          .pixels = narrow(conv.pass == Pass::grad_filter ? size.k : size.m),
          .depth = narrow(conv.pass == Pass::grad_filter ? size.m : size.k),
          .grid_height = grid.dims[1],
          .grid_width = grid.dims[2],
          .tap_channels = images.dims[3],
          .taps_across = window.width,
          .step_y = backward ? 1 : narrow(window.stride_h),
          .step_x = backward ? 1 : narrow(window.stride_w),
          .origin_y = -sign * narrow(window.pad_top),
          .origin_x = -sign * narrow(window.pad_left),
          .tap_step_y = sign * narrow(window.dilation_h),
          .tap_step_x = sign * narrow(window.dilation_w),
          .stride_y = window.stride_h,
          .stride_x = window.stride_w,
          .pooled = product.pools(),
          .strided = backward && window.stride_h * window.stride_w > 1,
          .packed = packs_of_four(images.dims[3], {images})};
}

ProductArguments arguments_of(const Product& product, const Launch& launch) {
  const BufferView& weights = product.conv.right();
  const auto [m, n, k] = product.size();
  const std::int64_t slices = ceil_div(k, slice_depth);
  return {.a = patches_of(product, launch),
          .b = {launch.data<float>(weights), static_cast<int>(k), static_cast<int>(n), weights.dims[3],
                packs_of_four(weights.dims[3], {weights})},
          .m = static_cast<int>(m),
          .slices = static_cast<int>(slices),
          .slices_a_split = static_cast<int>(ceil_div(slices, product.splits)),
          .tiles_across = ceil_div(n, tile_shapes[product.tile].columns()),
          .writer = {product, launch},
          .sums_bias = product.sums_bias};
}

template <Pass pass, Precision precision, int Shape>
void launch_blocks(const Product& product, const Launch& launch) {
  using Block = ProductBlock<pass, precision, Shape>;
  const ProductArguments arguments = arguments_of(product, launch);
  const dim3 grid(ceil_div(arguments.m, Block::rows) * arguments.tiles_across.value, product.splits);
  if constexpr (pass != Pass::grad_filter) {
    product.kernel.launch(grid, Block::threads, Block::shared_bytes, launch, &arguments);
  } else if (product.writes_packs()) {
    launch_kernel(product_kernel<Block, NoEpilogue<4>>, grid, Block::threads, Block::shared_bytes, stream_of(launch),
                  arguments, {});
  } else {
    launch_kernel(product_kernel<Block, NoEpilogue<1>>, grid, Block::threads, Block::shared_bytes, stream_of(launch),
                  arguments, {});
  }
}

template <Pass pass, Precision precision, int... Shapes>
void launch_shape(const Product& product, const Launch& launch, std::integer_sequence<int, Shapes...>) {
  constexpr std::array launchers{launch_blocks<pass, precision, Shapes>...};
  launchers[product.tile](product, launch);
}

template <Pass pass>
void launch_product_pass(const Product& product, const Launch& launch) {
  constexpr std::make_integer_sequence<int, std::size(tile_shapes)> shapes;
  if (product.precision != Precision::fp32) return launch_shape<pass, Precision::tf32>(product, launch, shapes);
  launch_shape<pass, Precision::fp32>(product, launch, shapes);
}

}  // namespace

void launch_tiled_product(const Product& product, const Launch& launch) {
  if (product.conv.pass == Pass::forward) return launch_product_pass<Pass::forward>(product, launch);
  if (product.conv.pass == Pass::grad_input) return launch_product_pass<Pass::grad_input>(product, launch);
  launch_product_pass<Pass::grad_filter>(product, launch);
}
#endif

}  // namespace oribi::cuda
