// Narrow convolutions on the kernels of kernels/halo.cuh.
#include <algorithm>

#include "lowering/fusions.hpp"

namespace oribi::cuda {
namespace {

constexpr std::int64_t most_patch_channels = 64;
constexpr std::int64_t warpgroup = 128;
constexpr std::int64_t most_teams = 6;
/// So that most of the shared memory is left to the patches.
constexpr std::int64_t most_filter_bytes = 84 << 10;

std::int64_t padded_channels(std::int64_t channels) { return channels <= 32 ? rounded_up(channels, 16) : 64; }

/// As the kernel's type of that name has it.
struct Patch {
  const Expression* prologue;
  std::int64_t height, width, channels, slots = 2;

  std::int64_t bytes() const { return slots * rounded_up(height * width * 2 * padded_channels(channels), 1024); }
  std::int64_t registers(std::int64_t threads) const {
    const std::int64_t chunks = ceil_div(height * width, threads / (channels / chunk_channels));
    const Needs needs(*prologue);
    return (2 * chunks) + (is_plain(*prologue) ? 0 : (chunks * needs.fetched) + (needs.of_channels * 3 / 4));
  }
  std::string name() const {
    return instance_of("Patch", {height, width, channels, slots, is_plain(*prologue) ? 1 : 0});
  }
};

/// Of the channels that the windows slide over, so many are in a patch at once.
std::int64_t depth_of(const Convolution& conv) {
  const std::int64_t channels = conv.left().dims[3];
  return channels > 64 && rounded_up(channels, 32) % 64 != 0 ? 32 : padded_channels(channels);
}

std::int64_t filter_bytes(const Convolution& conv, std::int64_t filters) {
  return rounded_up(
      conv.window.height * conv.window.width * rounded_up(conv.left().dims[3], depth_of(conv)) * 2 * filters, 1024);
}

std::int64_t filters_of_block(const Convolution& conv) {
  const std::int64_t all = conv.pass == Pass::grad_input ? conv.x.dims[3] : conv.y.dims[3];
  std::int64_t widest = most_patch_channels;
  while (conv.pass != Pass::grad_filter && widest > 16 && filter_bytes(conv, piece_of(all, widest)) > most_filter_bytes)
    widest -= 16;
  return piece_of(all, widest);
}

HaloArguments halo_arguments(const Convolution& conv, std::int64_t tile_rows) {
  const bool turns = conv.pass == Pass::grad_input;
  const auto& source = conv.left().dims;
  const auto& result = turns ? conv.x.dims : conv.y.dims;
  const Window& window = conv.window;
  const std::int64_t taps = window.height * window.width;
  const std::int64_t tap_size = conv.w.size() / taps;
  return {.source_height = as_int(source[1]),
          .source_width = as_int(source[2]),
          .k = as_int(source[3]),
          .height = as_int(result[1]),
          .width = as_int(result[2]),
          .n = as_int(result[3]),
          .pad_top = as_int(turns ? window.height - 1 - window.pad_top : window.pad_top),
          .pad_left = as_int(turns ? window.width - 1 - window.pad_left : window.pad_left),
          .tiles_down = ceil_div(result[1], tile_rows),
          .tiles_across = ceil_div(result[2], 8),
          .tiles = as_int(result[0] * ceil_div(result[1], tile_rows) * ceil_div(result[2], 8)),
          .tiles_n = as_int(ceil_div(result[3], filters_of_block(conv))),
          .groups = 1,
          .parts = nullptr,
          .filter = nullptr,
          // The input's gradient reads the filter backwards, and the forward pass its transpose.
          .first_tap = as_int(turns ? (taps - 1) * tap_size : 0),
          .tap_stride = as_int(turns ? -tap_size : source[3]),
          .filter_stride = as_int(turns ? source[3] : taps * source[3])};
}

struct Blocks {
  std::int64_t count, threads, shared_bytes;
};

Kernel halo_kernel(const Node& node, const Blocks& blocks, const HaloArguments& arguments, const PrintedKernel& printed,
                   const BufferView& filter, const BufferView& parts) {
  const auto run = [=](const Launch& launch) {
    HaloArguments own = arguments;
    own.filter = launch.data<void>(filter);
    own.parts = launch.data<float>(parts);
    printed.launch(blocks.count, blocks.threads, blocks.shared_bytes, launch, &own);
  };
  return {name_of(node.op), {filter}, {parts}, run, flops_of(node)};
}

void emit_halo(Lowering& lowering, const Node& node, const Fusion& fusion) {
  const Convolution conv = convolution_of(node);
  const BufferView filter = conv.pass == Pass::forward ? lowering.transposed(conv.w, Type::bfloat16)
                                                       : lowering.with_type(conv.w, Type::bfloat16);
  const std::int64_t filters = filters_of_block(conv);
  const Expression& prologue = fusion.prologues.front();
  Patch patch{&prologue, 7 + conv.window.height, 7 + conv.window.width, depth_of(conv)};
  const Needs needs(fusion.epilogue);
  HaloArguments arguments = halo_arguments(conv, 8);
  const std::int64_t blocks =
      std::clamp<std::int64_t>(hardware().multiprocessors / arguments.tiles_n, 1, arguments.tiles);

  const std::int64_t room = shared_bytes_to_use(needs.fetched > 0 || !is_plain(prologue));
  const std::int64_t fixed_bytes = filter_bytes(conv, filters);
  const auto team_bytes = [&] { return patch.bytes() + (64 * ((filters / chunk_channels) | 1) * chunk_bytes); };
  const std::int64_t teams = std::max<std::int64_t>(
      std::min({resident_blocks(warpgroup, needs.beside_results(filters) + patch.registers(warpgroup)),
                (room - fixed_bytes) / team_bytes(), ceil_div(arguments.tiles, blocks), most_teams}),
      1);
  while (is_plain(prologue) && patch.slots < 4 &&
         fixed_bytes + (teams * (team_bytes() + (patch.bytes() / patch.slots))) <= room)
    ++patch.slots;

  arguments.groups = static_cast<int>(blocks * teams);
  const BufferView totals = lowering.totals_for(fusion.epilogue, arguments.groups);
  const std::string types = instance_of("BlockShape", {teams * warpgroup, 1, patch.slots, needs.in_flight()}) + ", " +
                            patch.name() + ", " + std::to_string(filters) + ", " +
                            std::to_string(ceil_div(arguments.k, patch.channels));
  const PrintedKernel printed = lowering.to_compile(PrintedKernel::of_product(
      {{"Prologue", &prologue, chunk_channels}, {"Epilogue", &fusion.epilogue, chunk_channels}},
      {"warpgroup.cuh", "halo.cuh"}, "halo_kernel<" + types + ", Wgmma, Prologue, Epilogue>",
      {.among = wgmma_source(filters, false, false)}));
  const Blocks all{blocks * arguments.tiles_n, teams * warpgroup, fixed_bytes + (teams * team_bytes())};
  lowering.emit(halo_kernel(node, all, arguments, printed, filter, totals), printed, fusion);
}

/// Of those that fit the registers, the even number that computes the fewest rows, where each tile costs two more.
std::int64_t tile_rows_for(std::int64_t height, std::int64_t most) {
  std::int64_t best = 2;
  const auto cost = [&](std::int64_t rows) { return ceil_div(height, rows) * (rows + 2); };
  for (std::int64_t rows = 4; rows <= most; rows += 2) best = cost(rows) < cost(best) ? rows : best;
  return best;
}

/// The sums that a thread of a filter gradient keeps.
std::int64_t sums_of_thread(const Convolution& conv) {
  return ceil_div(conv.window.height * depth_of(conv), 64) * filters_of_block(conv) / 2;
}

void emit_halo_filter(Lowering& lowering, const Node& node, const Fusion& fusion) {
  const Convolution conv = convolution_of(node);
  const std::int64_t threads = warpgroup * conv.window.width;
  const bool loads_registers = !std::ranges::all_of(fusion.prologues, is_plain);
  const std::int64_t rows = tile_rows_for(conv.y.dims[1], loads_registers && sums_of_thread(conv) > 48 ? 8 : 16);
  std::array patches{
      Patch{fusion.prologues.data(), rows + conv.window.height - 1, 7 + conv.window.width, depth_of(conv)},
      Patch{&fusion.prologues[1], rows, 8, filters_of_block(conv)}};
  const auto bytes = [&] { return patches[0].bytes() + patches[1].bytes(); };
  const std::int64_t room = shared_bytes_to_use(loads_registers);
  const std::int64_t resident =
      std::max<std::int64_t>(std::min({resident_blocks(threads, sums_of_thread(conv) + patches[0].registers(threads) +
                                                                    patches[1].registers(threads)),
                                       room / bytes(), std::int64_t{2}}),
                             1);
  const std::int64_t stages = std::clamp<std::int64_t>(2 * room / (resident * bytes()), 2, 4);
  for (Patch& patch : patches) patch.slots = is_plain(*patch.prologue) ? stages : 2;

  HaloArguments arguments = halo_arguments(conv, rows);
  const std::int64_t tiles = arguments.tiles_n * ceil_div(arguments.k, patches[0].channels);
  arguments.groups = static_cast<int>(std::clamp<std::int64_t>(
      std::min(resident * hardware().multiprocessors / tiles, 3 * most_parts(conv)), 1, arguments.tiles));
  const PartialSums sums{lowering.builder.scratch(Type::float32, arguments.groups * conv.w.size()), arguments.groups,
                         conv.w.size()};
  const std::string types =
      instance_of("BlockShape", {threads, resident, stages, 1}) + ", " + patches[0].name() + ", " + patches[1].name();
  const PrintedKernel printed = lowering.to_compile(PrintedKernel::of_product(
      {{"Left", patches[0].prologue, chunk_channels}, {"Right", patches[1].prologue, chunk_channels}},
      {"warpgroup.cuh", "halo.cuh"}, "halo_filter_kernel<" + types + ", Wgmma, Left, Right>",
      {.among = wgmma_source(patches[1].channels, true, true)}));
  lowering.emit(halo_kernel(node, {arguments.groups * tiles, threads, bytes()}, arguments, printed, {}, sums.values),
                printed, fusion);
  deliver_gradient(lowering, node.outputs[0], sums);
}

}  // namespace

bool suits_halo(const Convolution& conv, const Options& options) {
  const Window& window = conv.window;
  const auto& result = conv.pass == Pass::grad_input ? conv.x.dims : conv.y.dims;
  const std::int64_t pixels = result[0] * result[1] * result[2];
  const std::int64_t computed = result[0] * rounded_up(result[1], 8) * rounded_up(result[2], 8);
  if (options.precision != Precision::bf16 || hardware().card != 90 || window.stride_h * window.stride_w > 1 ||
      window.dilation_h * window.dilation_w > 1 || window.height * window.width == 1 ||
      std::max(window.height, window.width) > 7 || conv.w.dims[2] % chunk_channels != 0 ||
      conv.w.dims[3] % chunk_channels != 0 || pixels < 1 << 14 || 10 * pixels < 7 * computed) {
    return false;
  }
  // Each block of filters reads all pixels again, and multiplies slowly if it has few.
  const std::int64_t filters = filters_of_block(conv);
  const bool is_small = conv.flops() < 1e10;
  if (conv.pass != Pass::grad_filter) {
    return filter_bytes(conv, filters) <= most_filter_bytes &&
           filters >= std::min<std::int64_t>(result[3], is_small ? 32 : 48);
  }
  const std::int64_t tiles = ceil_div(conv.w.dims[2], depth_of(conv)) * ceil_div(conv.w.dims[3], most_patch_channels);
  return window.width >= 2 && window.width <= 4 && sums_of_thread(conv) <= 128 && tiles <= (is_small ? 4 : 2) &&
         resident_blocks(warpgroup * window.width, sums_of_thread(conv) + 16) > 0;
}

Claim claim_halo(Lowering& lowering, const Node& node) {
  using Work = Claim::Prologue::Work;
  const Convolution conv = convolution_of(node);
  // A patch through registers leaves too little under way, and repeats the work in its halo. Only dy has none.
  Claim claim(node);
  claim.prologues = {{conv.left(), Work::loads}};
  if (conv.pass == Pass::grad_filter) {
    const bool has_room = resident_blocks(warpgroup * conv.window.width, sums_of_thread(conv) + 56) > 0;
    claim.prologues.push_back({conv.y, has_room && conv.x.dims[3] <= depth_of(conv) ? Work::computes : Work::loads});
    claim.lower = [&lowering, &node](const Fusion& fusion) { emit_halo_filter(lowering, node, fusion); };
    return claim;
  }
  claim.result = conv.result();
  claim.sums_channels = true;
  claim.lower = [&lowering, &node](const Fusion& fusion) { emit_halo(lowering, node, fusion); };
  return claim;
}

}  // namespace oribi::cuda
