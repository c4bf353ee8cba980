#include <algorithm>
#include <bit>

#include "epilogue.hpp"
#include "gemm.hpp"
#include "lowering.hpp"
#include "patches.hpp"
#include "processor.hpp"
#include "sums.hpp"

namespace oribi::cpu {
namespace {

/// How many pixels go into one product: few enough to stay in cache, and enough to repay packing the kernel.
Index tile_pixels(const Geometry& geometry) {
  constexpr Index cached_floats = 48 * 1024;
  const Index in_cache = cached_floats / (geometry.patch_size() + geometry.filters);
  const Index to_repay = std::clamp<Index>(3 * geometry.filters, 96, 576);
  return std::min(std::max(in_cache, to_repay), geometry.pixels());
}

/// Calls `visit(tile)` for nearly equal tiles of at most `limit` pixels.
template <class Visit>
void for_each_tile(Range pixels, Index limit, const Visit& visit) {
  const Index tiles = ceil_div(pixels.size(), limit);
  for (Index i = 0; i < tiles; ++i) visit(pixels.part(i, tiles));
}

/// What the three kernels share: a tile of patches for each thread.
struct Tiling {
  Geometry geometry;
  Threads threads;
  Index tasks = 1;
  Index tile = tile_pixels(geometry);
  Operand scratch{};

  void reserve(ProgramBuilder& builder, Index task_count) {
    tasks = task_count;
    prepare_gemm(threads.slots(tasks));
    scratch = builder.scratch(Type::float32, threads.slots(tasks) * patch_scratch(geometry, tile));
  }
  float* patches(const Launch& launch, Index slot) const {
    return launch.data<float>(scratch) + slot * patch_scratch(geometry, tile);
  }
};

/// dx = scatter(dy * kernel^T). A task owns some whole images or, if there are few, a band of one's rows.
struct InputGradient {
  Tiling tiling;
  Operand dy, kernel;
  Epilogue epilogue;
  Index bands = 1;

  void operator()(const Launch& launch) const {
    const Geometry& geometry = tiling.geometry;
    const FusedOutput<float> dx(epilogue, launch);
    tiling.threads.run(tiling.tasks, [&](Index task, Index slot) {
      const Range images = Range{0, geometry.batch}.part(task / bands, tiling.tasks / bands);
      const Range rows = Range{0, geometry.rows.input}.part(task % bands, bands);
      const Range values{images.begin * geometry.image_size() + rows.begin * geometry.row_size(),
                         (images.end - 1) * geometry.image_size() + rows.end * geometry.row_size()};
      if (!geometry.is_pointwise()) std::fill_n(dx.data() + values.begin, values.size(), 0.0F);
      for_each_tile(readers(images, rows), tiling.tile, [&](Range tile) {
        if (geometry.is_pointwise()) {
          multiply(launch, tile, dx.data() + tile.begin * geometry.channels);
        } else {
          multiply(launch, tile, tiling.patches(launch, slot));
          scatter_patches(geometry, tiling.patches(launch, slot), tile, rows, dx.data());
        }
      });
      dx.finish(values);
    });
  }

  /// The output pixels that read these rows of these images.
  Range readers(Range images, Range rows) const {
    const Geometry& geometry = tiling.geometry;
    const Range lines = geometry.rows.readers(rows);
    return {(images.begin * geometry.rows.output + lines.begin) * geometry.columns.output,
            ((images.end - 1) * geometry.rows.output + lines.end) * geometry.columns.output};
  }

  void multiply(const Launch& launch, Range tile, float* patches) const {
    const Index filters = tiling.geometry.filters;
    const Index patch = tiling.geometry.patch_size();
    gemm(Product<float>{tile.size(),
                        patch,
                        filters,
                        {launch.data<float>(dy) + tile.begin * filters, filters},
                        {launch.data<float>(kernel), filters, true},
                        patches,
                        patch});
  }
};

/// dkernel = patches^T * dy, summed over fixed chunks of the pixels. A large kernel affords few partial sums, so its
/// rows become tasks too: `tiling.geometry` is then that of the first row alone.
struct FilterGradient {
  Tiling tiling;
  Operand dy, x, dkernel;
  Index chunks, bands;
  Operand partials;  ///< Of every chunk but the first, which goes to dkernel.
  Operand dbias{};
  Operand bias_partials{};

  /// A chunk's bias sums get cache lines of their own.
  Index bias_stride() const { return round_up(tiling.geometry.filters, 16); }

  void operator()(const Launch& launch) const {
    tiling.threads.run(tiling.tasks,
                       [&](Index task, Index slot) { sum_chunk(launch, task / bands, task % bands, slot); });
    const Index size = dkernel.size();
    tiling.threads.split(size, round_up(grain_for(chunks), 64), [&](Range range) {
      add_partials(launch.data<float>(partials), chunks - 1, size, range, launch.data<float>(dkernel));
    });
    if (dbias.buffer < 0) return;
    auto* const sums = launch.data<double>(bias_partials);
    fold_rows(sums, chunks, bias_stride());
    std::transform(sums, sums + dbias.size(), launch.data<float>(dbias),
                   [](double sum) { return static_cast<float>(sum); });
  }

  void sum_chunk(const Launch& launch, Index chunk, Index band, Index slot) const {
    Geometry geometry = tiling.geometry;
    geometry.rows.pad -= band * geometry.rows.dilation;
    const Index filters = geometry.filters;
    const Index patch = geometry.patch_size();
    float* const whole =
        chunk == 0 ? launch.data<float>(dkernel) : launch.data<float>(partials) + (chunk - 1) * dkernel.size();
    double* const bias_sums =
        dbias.buffer >= 0 && band == 0 ? launch.data<double>(bias_partials) + chunk * bias_stride() : nullptr;
    if (bias_sums != nullptr) std::fill_n(bias_sums, bias_stride(), 0.0);

    const Range pixels = Range{0, geometry.pixels()}.part(chunk, chunks);
    for_each_tile(pixels, tiling.tile, [&](Range tile) {
      const float* const patches = gather_patches(geometry, launch.data<float>(x), tile, tiling.patches(launch, slot));
      const float* const gradient = launch.data<float>(dy) + tile.begin * filters;
      gemm(Product<float>{patch,
                          filters,
                          tile.size(),
                          {patches, patch, true},
                          {gradient, filters},
                          whole + band * patch * filters,
                          filters,
                          tile.begin != pixels.begin});
      if (bias_sums != nullptr) vectorized([=] { add_rows(gradient, tile.size(), filters, filters, bias_sums); });
    });
  }
};

}  // namespace

void lower_conv(ProgramBuilder& builder, const Node& node) {
  const Operand x = node.inputs[0];
  const Operand kernel = node.inputs[1];
  Tiling tiling{Geometry(x, node.outputs[0], node.attributes.as<Window>()), threads_of(builder)};
  tiling.reserve(builder, ceil_div(tiling.geometry.pixels(), tiling.tile));
  const Fusion fusion = fuse_epilogue(builder, node);
  const auto run = [=, epilogue = fusion.epilogue](const Launch& launch) {
    const Geometry& geometry = tiling.geometry;
    const Index filters = geometry.filters;
    const Index patch = geometry.patch_size();
    const FusedOutput<float> y(epilogue, launch);
    tiling.threads.run(tiling.tasks, [&](Index task, Index slot) {
      const Range tile = Range{0, geometry.pixels()}.part(task, tiling.tasks);
      const float* const patches = gather_patches(geometry, launch.data<float>(x), tile, tiling.patches(launch, slot));
      gemm(Product<float>{tile.size(),
                          filters,
                          patch,
                          {patches, patch},
                          {launch.data<float>(kernel), filters},
                          y.data() + tile.begin * filters,
                          filters});
      y.finish({tile.begin * filters, tile.end * filters});
    });
  };
  emit(builder, node, fusion, run, {tiling.scratch});
}

void lower_conv_grad_input(ProgramBuilder& builder, const Node& node) {
  const Geometry geometry(node.outputs[0], node.inputs[0], node.attributes.as<Window>());
  const Fusion fusion = fuse_epilogue(builder, node);
  InputGradient kernel{{geometry, threads_of(builder)}, node.inputs[0], node.inputs[1], fusion.epilogue};
  const Index tiles = ceil_div(geometry.pixels(), kernel.tiling.tile);
  // Neighbouring bands both compute the windows that straddle them, so a band is several windows high.
  const Index most_bands = std::min(tiles / geometry.batch, geometry.rows.input / (4 * geometry.rows.extent()));
  kernel.bands = std::max<Index>(std::min(16 / geometry.batch, most_bands), 1);
  kernel.tiling.reserve(builder, std::min(geometry.batch, tiles) * kernel.bands);
  emit(builder, node, fusion, kernel, {kernel.tiling.scratch});
}

void lower_conv_grad_filter(ProgramBuilder& builder, const Node& node) {
  const Operand dy = node.inputs[0];
  const Operand x = node.inputs[1];
  const Operand dkernel = node.outputs[0];
  Geometry geometry(x, dy, node.attributes.as<Window>());

  constexpr Index partial_floats = Index{8} << 20;
  const Index wanted = std::min(partial_floats / dkernel.size(), geometry.pixels() / tile_pixels(geometry));
  const auto chunks = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(std::clamp<Index>(wanted, 1, 32))));
  const Index bands = chunks < 16 && geometry.columns.taps * geometry.channels >= 128 ? geometry.rows.taps : 1;
  geometry.rows.taps /= bands;

  FilterGradient kernel{{geometry, threads_of(builder)},
                        dy,
                        x,
                        dkernel,
                        chunks,
                        bands,
                        builder.scratch(Type::float32, (chunks - 1) * dkernel.size())};
  kernel.tiling.reserve(builder, chunks * bands);
  std::string name = node.op;
  if (const Node* bias_gradient = find_bias_gradient(builder, dy, node)) {
    builder.claim(*bias_gradient);
    kernel.dbias = bias_gradient->outputs[0];
    kernel.bias_partials = builder.scratch(Type::float64, chunks * kernel.bias_stride());
    name += "+bias_grad";
  }
  builder.emit(node, {name,
                      {dy, x},
                      {dkernel, kernel.dbias, kernel.tiling.scratch, kernel.partials, kernel.bias_partials},
                      kernel,
                      flops_of(node)});
}

}  // namespace oribi::cpu
