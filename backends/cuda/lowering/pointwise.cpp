// 1x1 convolutions on the kernels of kernels/pointwise.cuh.
#include <algorithm>

#include "lowering/fusions.hpp"

namespace oribi::cuda {
namespace {

constexpr std::int64_t widest_tile = 128;

/// As the kernel's Panels have it.
struct Operand {
  const Expression* prologue;
  bool sums_rows;
  std::int64_t entries = 0, depth = 0, slots = 2;
  bool stays = false;

  std::int64_t rows() const { return sums_rows ? depth : entries; }
  std::int64_t columns() const { return sums_rows ? entries : depth; }
  std::int64_t slot_bytes() const { return ceil_div(columns(), 64) * rows() * 128; }
  bool has_ring() const { return is_plain(*prologue) && !stays; }
  /// Those that its prologue takes in each of so many threads.
  std::int64_t registers(std::int64_t threads) const {
    if (is_plain(*prologue)) return 0;
    const std::int64_t chunks = ceil_div(rows(), threads / (columns() / chunk_channels));
    return (chunks * Needs(*prologue).fetched) + (Needs(*prologue).of_channels * 3 / 4);
  }
  std::string name() const {
    return instance_of("Panels",
                       {rows(), columns(), sums_rows ? 1 : 0, slots, is_plain(*prologue) ? 1 : 0, stays ? 1 : 0});
  }
};

struct Tiling {
  Operand left, right;
  std::int64_t threads = 128;
  std::int64_t staging_bytes = 0, in_flight = 1;
  std::int64_t resident = 1, stages = 2;

  std::int64_t shared_bytes() const {
    return (left.slots * left.slot_bytes()) + (right.slots * right.slot_bytes()) + staging_bytes;
  }

  /// As many blocks as the registers allow, and then as many stages as the shared memory does.
  void fill_multiprocessor(std::int64_t registers, bool loads_registers) {
    const std::int64_t shared = shared_bytes_to_use(loads_registers);
    resident = std::clamp<std::int64_t>(resident_blocks(threads, registers), 1, 4);
    const auto fits = [&] { return resident * (shared_bytes() + 1024) <= shared; };
    while (resident > 1 && !fits()) --resident;
    for (Tiling before = *this; stages < 5; before = *this) {
      ++stages;
      for (Operand* operand : {&left, &right}) operand->slots += operand->has_ring() ? 1 : 0;
      if (fits()) continue;
      *this = before;
      return;
    }
  }

  std::string types() const {
    return instance_of("BlockShape", {threads, resident, stages, in_flight}) + ", " + left.name() + ", " +
           right.name() + ", Wgmma, Left, Right";
  }

  OwnSource wgmma() const { return {.among = wgmma_source(right.entries, left.sums_rows, right.sums_rows)}; }
};

/// (m, k) by (k, n), where m counts pixels. It leaves out `parts`.
PointwiseArguments arguments_for(const Tiling& tiling, const ProductSize& size, std::int64_t most_groups) {
  const std::int64_t tiles_m = ceil_div(size.m, tiling.left.entries);
  const std::int64_t tiles_n = ceil_div(size.n, tiling.right.entries);
  const std::int64_t slices = ceil_div(size.k, tiling.left.depth);
  const bool sums_pixels = tiling.left.sums_rows;
  const std::int64_t turns = sums_pixels ? slices : tiles_m;
  const std::int64_t room = tiling.resident * hardware().multiprocessors / (tiles_n * (sums_pixels ? tiles_m : 1));
  const Expression& left = *tiling.left.prologue;
  const Expression& right = *tiling.right.prologue;
  return {as_int(left.domain.length),
          as_int(left.domain.inner),
          as_int(right.domain.length),
          as_int(right.domain.inner),
          as_int(size.m),
          as_int(size.n),
          as_int(tiles_m),
          as_int(tiles_n),
          as_int(slices),
          as_int(std::clamp<std::int64_t>(std::min(room, most_groups), 1, turns)),
          0,
          nullptr};
}

Kernel pointwise_kernel(const Node& node, const Tiling& tiling, const PointwiseArguments& arguments,
                        const PrintedKernel& printed, const BufferView& parts) {
  const int blocks = arguments.groups * arguments.tiles_n * (tiling.left.sums_rows ? arguments.tiles_m : 1);
  const auto run = [=, threads = tiling.threads, bytes = tiling.shared_bytes()](const Launch& launch) {
    PointwiseArguments own = arguments;
    own.parts = launch.data<float>(parts);
    printed.launch(blocks, threads, bytes, launch, &own);
  };
  return {name_of(node.op), {}, {parts}, run, flops_of(node)};
}

Tiling tiling_for_activations(const ProductSize& size, Operand left, Operand right, const Expression& epilogue) {
  const std::int64_t processors = hardware().multiprocessors;
  // A small layer is cut finer, unless that would repeat a prologue.
  std::int64_t widest = widest_tile;
  while (is_plain(*left.prologue) && widest > 32 && ceil_div(size.m, 64) * ceil_div(size.n, widest) < processors)
    widest /= 2;
  right.entries = piece_of(size.n, widest);
  // With a multiprocessor to itself, a block mostly waits between its slices.
  const bool is_alone = widest == 32 && size.k >= 512 &&
                        ceil_div(size.m, 64) * ceil_div(size.n, widest) <= processors &&
                        hardware().shared_bytes >= 160 << 10;
  const std::int64_t usual_depth = size.k <= 96 && is_plain(*left.prologue) ? 96 : 64;
  left.depth = right.depth = rounded_up(piece_of(size.k, is_alone ? 256 : usual_depth), is_alone ? 64 : 16);
  const std::int64_t slices = ceil_div(size.k, left.depth);
  right.stays = slices * right.slot_bytes() <= 32 << 10;
  if (right.stays) right.slots = slices;
  // A filter that streams is read again for each tile of pixels, so those are larger.
  const bool is_tall =
      !right.stays && is_plain(*left.prologue) && size.m / 128 * ceil_div(size.n, right.entries) >= processors;
  left.entries = is_tall ? 128 : 64;
  Tiling tiling{left, right, 2 * left.entries, left.entries * ((right.entries / chunk_channels) | 1) * chunk_bytes};
  const Needs needs(epilogue);
  tiling.in_flight = needs.in_flight();
  tiling.fill_multiprocessor(needs.beside_results(right.entries) + left.registers(tiling.threads),
                             needs.fetched > 0 || !is_plain(*left.prologue));
  return tiling;
}

void emit_pointwise(Lowering& lowering, const Node& node, const Fusion& fusion) {
  const Convolution conv = convolution_of(node);
  const ProductSize size = Product{conv}.size();
  const Expression filter = plain_prologue(lowering.with_type(conv.w, Type::bfloat16));
  const Expression& left = fusion.prologues.front();
  const Tiling tiling =
      tiling_for_activations(size, {&left, false}, {&filter, conv.pass == Pass::forward}, fusion.epilogue);
  const PointwiseArguments arguments = arguments_for(tiling, size, INT32_MAX);
  const BufferView totals = lowering.totals_for(fusion.epilogue, arguments.groups);
  const PrintedKernel printed = lowering.to_compile(PrintedKernel::of_product(
      {{"Left", &left, chunk_channels},
       {"Right", &filter, chunk_channels},
       {"Epilogue", &fusion.epilogue, chunk_channels}},
      {"warpgroup.cuh", "pointwise.cuh"}, "pointwise_kernel<" + tiling.types() + ", Epilogue>", tiling.wgmma()));
  lowering.emit(pointwise_kernel(node, tiling, arguments, printed, totals), printed, fusion);
}

// The wider operand is the left one, since a tile's rows come in 64s and its columns in eights.
void emit_pointwise_filter(Lowering& lowering, const Node& node, const Fusion& fusion) {
  const bool swaps = fusion.prologues[0].domain.inner < fusion.prologues[1].domain.inner;
  const Expression& left = fusion.prologues[swaps ? 1 : 0];
  const Expression& right = fusion.prologues[swaps ? 0 : 1];
  const ProductSize size{left.domain.inner, right.domain.inner, left.domain.length};
  const bool is_thin = size.m <= 48 || (size.m <= 96 && size.n <= 64 && is_plain(left));
  const std::int64_t depth = is_thin ? 128 : 64;
  Tiling tiling{{&left, true, piece_of(size.m, widest_tile), depth},
                {&right, true, piece_of(size.n, widest_tile), depth}};
  tiling.threads = 128 * ceil_div(tiling.left.entries, 64);
  const std::int64_t fetching = tiling.left.registers(tiling.threads) + tiling.right.registers(tiling.threads);
  tiling.fill_multiprocessor((tiling.right.entries / 2) + fetching, fetching > 0);
  PointwiseArguments arguments = arguments_for(tiling, size, most_parts(convolution_of(node)));
  arguments.swaps = swaps ? 1 : 0;
  const PartialSums sums{lowering.builder.scratch(Type::float32, arguments.groups * size.m * size.n), arguments.groups,
                         size.m * size.n};
  const PrintedKernel printed = lowering.to_compile(PrintedKernel::of_product(
      {{"Left", &left, chunk_channels}, {"Right", &right, chunk_channels}}, {"warpgroup.cuh", "pointwise.cuh"},
      "pointwise_filter_kernel<" + tiling.types() + ">", tiling.wgmma()));
  lowering.emit(pointwise_kernel(node, tiling, arguments, printed, sums.values), printed, fusion);
  deliver_gradient(lowering, node.outputs[0], sums);
}

}  // namespace

bool is_pointwise(const Convolution& conv, const Options& options) {
  const std::int64_t pixels = conv.y.dims[1] * conv.y.dims[2];
  return options.precision == Precision::bf16 && conv.window.height * conv.window.width == 1 && pixels > 1 &&
         conv.window.stride_h * conv.window.stride_w == 1 && conv.x.dims[1] * conv.x.dims[2] == pixels &&
         conv.w.dims[2] % chunk_channels == 0 && conv.w.dims[3] % chunk_channels == 0;
}

Claim claim_pointwise(Lowering& lowering, const Node& node) {
  using Work = Claim::Prologue::Work;
  const Convolution conv = convolution_of(node);
  // An operand is read once for each tile along the other's channels.
  const auto work = [](const BufferView& other, Work once) {
    return other.last_dim() <= widest_tile ? once : Work::loads;
  };
  Claim claim(node);
  if (conv.pass == Pass::grad_filter) {
    claim.prologues = {{conv.x, work(conv.y, Work::computes)}, {conv.y, work(conv.x, Work::computes)}};
    claim.lower = [&lowering, &node](const Fusion& fusion) { emit_pointwise_filter(lowering, node, fusion); };
    return claim;
  }
  claim.prologues = {{conv.left(), work(conv.result(), Work::stores)}};
  claim.result = conv.result();
  claim.sums_channels = true;
  claim.lower = [&lowering, &node](const Fusion& fusion) { emit_pointwise(lowering, node, fusion); };
  return claim;
}

}  // namespace oribi::cuda
