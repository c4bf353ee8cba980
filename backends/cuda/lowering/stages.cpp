// Which convolutions are stages of chains, and how a picture's blocks and their warps share each.
#include <algorithm>
#include <limits>
#include <numeric>

#include "lowering/fusions.hpp"

namespace oribi::cuda {
namespace {

/// Beyond these, for a block, kernels that read the filter once for many pictures are faster.
constexpr double most_stage_flops = 32e6;
constexpr std::int64_t most_stage_filter_bytes = 80 << 10;

BoxWindows windows_over(const Convolution& conv) {
  const Window& window = conv.window;
  const auto& picture = conv.left().dims;
  // The input's gradient is a convolution with the filter turned round.
  const auto start = [&](std::int64_t pad, std::int64_t taps, std::int64_t dilation) {
    return as_int(conv.pass == Pass::grad_input ? pad - ((taps - 1) * dilation) : -pad);
  };
  // Few channels would leave most of each chunk empty, but a row of the window is one run of values too.
  const bool folds = conv.pass != Pass::grad_input && picture[3] <= 4 && window.width > 1 && window.dilation_w == 1;
  BoxWindows windows{.box = {},
                     .down = as_int(window.height),
                     .across = folds ? 1 : as_int(window.width),
                     .dilation_y = as_int(window.dilation_h),
                     .dilation_x = as_int(window.dilation_w),
                     .stride_y = as_int(window.stride_h),
                     .stride_x = as_int(window.stride_w),
                     .top = start(window.pad_top, window.height, window.dilation_h),
                     .left = start(window.pad_left, window.width, window.dilation_w)};
  windows.box.values = as_int(picture[3] * (folds ? window.width : 1));
  windows.box.step = folds ? windows.stride_x : 1;
  return windows;
}

/// Makes the box just hold each block's windows.
void fit_box(BoxWindows& windows, const BufferView& array, const StageForm& form, int blocks) {
  PictureBox& box = windows.box;
  const int cell = form.pools != 0 ? 2 : 1;
  box.height = as_int(array.dims[1]);
  box.width = as_int(array.dims[2]);
  box.channels = as_int(array.dims[3]);
  box.left = windows.left;
  box.cells =
      (((cell * form.width) - 1) * windows.stride_x / box.step) + ((windows.across - 1) * windows.dilation_x) + 1;
  const auto row_of = [&](int output) { return std::min(output / form.width, form.height - 1); };
  for (int rank = 0; rank < blocks; ++rank) {
    const int first = rank / form.slices * form.share;
    const int rows = cell * (row_of(first + form.share - 1) - row_of(first) + 1);
    box.tops[rank] = windows.top + (cell * row_of(first) * windows.stride_y);
    box.rows = std::max(box.rows, ((rows - 1) * windows.stride_y) + ((windows.down - 1) * windows.dilation_y) + 1);
  }
}

/// Those of the filter, or of its gradient, that a block moves.
std::int64_t own_filter_bytes(const Stage& stage) {
  return stage.sums_pixels() ? stage.conv->w.bytes() / stage.form.slices : stage.form.filter_bytes();
}

/// Roughly: shared memory, the tensor cores or the longest warp set the pace. Then come the epilogues, and the copies,
/// of which most run beside an earlier stage.
std::int64_t cycles_of(const Stage& stage) {
  const StageForm& form = stage.form;
  const std::int64_t tiles = form.tiles();
  const std::int64_t rounds = ceil_div(tiles, chain_workers + chain_loaders);
  const std::int64_t steps =
      stage.sums_pixels() ? ceil_div(form.share, std::int64_t{16} * form.groups) : form.source.steps();
  const std::int64_t products = std::int64_t{8} * form.sixteens * form.eights;
  const std::int64_t step = std::max({tiles * ((4 * form.sixteens) + (2 * form.eights)), ceil_div(tiles, 4) * products,
                                      rounds * ((stage.sums_pixels() ? 100 : 24) + products)});
  const std::int64_t instructions =
      80 + (std::int64_t{25} * form.sixteens * form.eights / (stage.sums_pixels() ? 4 : 1));
  std::int64_t bytes = own_filter_bytes(stage) * (stage.sums_pixels() ? 6 : 1);
  for (const PictureBox& box : {form.source.box, form.gradient.box})
    bytes += std::int64_t{box.rows} * box.cells * box.chunks() * chunk_bytes;
  const std::int64_t adding = form.groups > 1 ? 400 + (form.groups * form.rows() * form.columns() / 12) : 0;
  return (steps * step) + (instructions * std::max(2 * ceil_div(tiles, 4), 6 * rounds)) + (bytes / 64) + adding;
}

/// Each way to cut up the stage.
std::vector<Stage> cuts_of(const Stage& whole, int blocks) {
  std::vector<Stage> cuts;
  for (int slices = 1; slices <= blocks; ++slices) {
    for (const int eights : {4, 2}) {
      if (blocks % slices != 0) continue;
      Stage stage = whole;
      StageForm& form = stage.form;
      form.slices = slices;
      form.eights = eights;
      form.share = as_int(ceil_div(std::int64_t{form.height} * form.width, blocks / slices));
      form.row_tiles = as_int(ceil_div(form.share, form.pools != 0 ? 8 : 32));
      form.column_tiles = as_int(ceil_div(form.n, std::int64_t{8} * eights * (stage.sums_pixels() ? 1 : slices)));
      fit_box(form.source, stage.conv->left(), form, blocks);
      if (!stage.sums_pixels()) {
        cuts.push_back(stage);
        continue;
      }
      fit_box(form.gradient, stage.conv->y, form, blocks);
      for (form.sixteens = 1; form.sixteens <= 2; ++form.sixteens) {
        form.row_tiles =
            as_int(ceil_div(form.source.chunks() + form.has_bias, std::int64_t{2} * form.sixteens * slices));
        for (form.groups = 1; form.groups == 1 || form.tiles() <= chain_workers; ++form.groups) cuts.push_back(stage);
      }
    }
  }
  return cuts;
}

std::optional<Stage> stage_of(const Convolution& conv, bool has_bias, bool pools) {
  const std::int64_t pictures = conv.x.dims[0];
  const int blocks = blocks_for_picture(pictures);
  const auto& grid = conv.pass == Pass::grad_input ? conv.x.dims : conv.y.dims;
  const auto is_small = [](const BufferView& array) { return array.size() > 0 && array.size() < 1 << 24; };
  const Window& window = conv.window;
  // A box's top is kept in a byte.
  const std::int64_t reach =
      std::max({conv.x.dims[1] + conv.y.dims[1], window.height * window.dilation_h, window.width * window.dilation_w});
  if (blocks == 0 || conv.phases() > 1 || grid[1] * grid[2] < 16 || std::min(window.pad_top, window.pad_left) < 0 ||
      reach > 200 || conv.w.offset % chunk_bytes != 0 || conv.w.type != Type::float32 || !is_small(conv.x) ||
      !is_small(conv.y) || conv.flops() > most_stage_flops * static_cast<double>(pictures * blocks)) {
    return std::nullopt;
  }
  Stage whole{conv};
  StageForm& form = whole.form;
  form.source = windows_over(conv);
  form.gradient.box.values = whole.sums_pixels() ? as_int(grid[3]) : 0;
  form.gradient.box.step = form.groups = 1;
  form.is_backward = conv.pass == Pass::grad_input ? 1 : 0;
  form.has_bias = has_bias ? 1 : 0;
  form.pools = pools ? 1 : 0;
  form.height = as_int(grid[1] / (pools ? 2 : 1));
  form.width = as_int(grid[2] / (pools ? 2 : 1));
  form.n = as_int(grid[3]);
  form.sixteens = 2;
  form.totals = whole.sums_pixels() ? 0 : 3;  // The most that it may get.
  if (form.height * form.width == 0) return std::nullopt;
  std::vector<Stage> cuts = cuts_of(whole, blocks);
  std::ranges::stable_sort(cuts, {}, cycles_of);
  const auto best = std::ranges::find_if(cuts, [&](const Stage& stage) {
    return own_filter_bytes(stage) <= most_stage_filter_bytes && Chain{pictures}.add(stage, 0);
  });
  return best == cuts.end() ? std::nullopt : std::optional(*best);
}

bool is_stage(const Node& node) {
  return plain_convolution.holds(node.op) && node.outputs[0].type != Type::float64 &&
         stage_of(convolution_of(node), true, false);
}

std::int64_t parts_of(const Stage& stage) {
  return stage.conv->x.dims[0] * blocks_for_picture(stage.conv->x.dims[0]) / stage.form.slices;
}

void emit_stage(Lowering& lowering, const std::string& name, const Stage& stage) {
  Kernel kernel{name, stage.boxed(), {stage.parts, stage.pool_argmax}, {}, stage.conv->flops()};
  PrintedKernel printed;
  if (!stage.sums_pixels()) {
    kernel.reads.insert(kernel.reads.end(), {stage.conv->w, stage.bias});
    printed.sources = {print_epilogue(stage.epilogue, {}, stage.width)};
  }
  const std::size_t number = lowering.builder.kernels().size();
  lowering.emit(std::move(kernel), printed, {stage.epilogue});
  lowering.stages[number] = stage;
}

std::optional<Claim> claim_filter_gradient(Lowering& lowering, const Node& node) {
  const Convolution conv = convolution_of(node);
  Claim claim(node);
  const BufferView bias_gradient = claim_bias_gradient(lowering.builder, claim, conv.y);
  const std::optional<Stage> stage = stage_of(conv, bias_gradient.buffer >= 0, false);
  if (!stage) return std::nullopt;
  claim.lower = [&lowering, &node, bias_gradient, stage = *stage](const Fusion& /*none*/) mutable {
    const std::int64_t size = node.outputs[0].size() + (std::int64_t{stage.form.has_bias} * stage.form.n);
    stage.parts = lowering.builder.scratch(Type::float32, parts_of(stage) * size);
    emit_stage(lowering, name_of(node.op) + (bias_gradient.buffer >= 0 ? "+bias_grad" : ""), stage);
    deliver_gradients(lowering, node.outputs[0], bias_gradient, {stage.parts, parts_of(stage), size});
  };
  return claim;
}

std::optional<Claim> claim_stage_activations(Lowering& lowering, const Node& node) {
  Claim claim(node);
  BufferView bias = claim_bias(lowering.builder, claim);
  if (bias.offset % chunk_bytes != 0) return std::nullopt;
  const Node* pool = node.op == Op::conv2d ? halving_pool_after(lowering.builder, claim) : nullptr;
  const bool pools = claim.extend(lowering.builder, pool);
  std::optional<Stage> stage = stage_of(convolution_of(node), bias.buffer >= 0, pools);
  if (!stage) return std::nullopt;
  stage->scope = node.scope;
  stage->bias = bias;
  if (pools) stage->pool_argmax = pool->outputs[1];
  claim.result = claim.last_output();
  claim.sums_channels = true;
  claim.lower = [&lowering, &node, stage = *stage](const Fusion& fusion) mutable {
    StageForm& form = stage.form;
    stage.epilogue = fusion.epilogue;
    stage.width = std::gcd(form.n, 2 * form.eights);
    stage.parts = lowering.totals_for(fusion.epilogue, parts_of(stage));
    form.totals = as_int(totals_in(fusion.epilogue));
    const Needs needs(fusion.epilogue, stage.width);
    const std::int64_t registers = (needs.fetched * (form.pools != 0 ? 1 : 4)) + needs.of_channels;
    form.is_long_epilogue = needs.instructions > std::int64_t{8} * stage.width ? 1 : 0;
    form.fetches_early = registers * 2 * form.eights / stage.width <= 32 ? 1 : 0;
    emit_stage(lowering, name_of(node.op) + (form.has_bias != 0 ? "+bias" : "") + (form.pools != 0 ? "+max_pool" : ""),
               stage);
  };
  return claim;
}

/// In a dense layer's epilogue it would store four times as much, for the chain to read again.
std::optional<Claim> claim_unpooling(Lowering& lowering, const Node& node) {
  const ProgramBuilder& builder = lowering.builder;
  const auto is_read_by_stage = [](const Node* reader) { return is_stage(*reader); };
  if (!can_scatter(node) || !std::ranges::all_of(builder.readers(node.outputs[0]), [&](const Node* reader) {
        return is_read_by_stage(reader) || is_op(reader, Op::reduce);
      })) {
    return std::nullopt;
  }
  const Node* source = &node;
  for (int depth = 0; depth < 8 && (source == &node || class_of(source->op) == OpClass::map); ++depth) {
    if (source->inputs.count == 0 || builder.writers(source->inputs[0]).empty()) return std::nullopt;
    source = builder.writers(source->inputs[0]).front();
  }
  if (source->op != Op::matmul) return std::nullopt;
  return Claim(node, [&lowering, &node] {
    lowering.emit(expression_of(node.op, {node.inputs[0], node.inputs[1]}, node.outputs[0], node.attributes));
  });
}

}  // namespace

std::vector<BufferView> Stage::boxed() const {
  if (!conv) return {};
  return sums_pixels() ? std::vector{conv->x, conv->y} : std::vector{conv->left()};
}

int blocks_for_picture(std::int64_t pictures) {
  const Hardware& card = hardware();
  int blocks = most_chain_blocks;
  while (blocks > 1 && card.clusters.at(blocks) < pictures) --blocks;
  const bool fills_card =
      3 * pictures * blocks >= card.multiprocessors && pictures <= std::int64_t{2} * card.multiprocessors;
  return fills_card ? blocks : 0;
}

bool suits_chains(const ProgramBuilder& builder) {
  if (builder.options().precision != Precision::bf16 || builder.options().cudnn == Cudnn::on) return false;
  double lead = 0;
  int stages = 0;
  for (const Node& node : builder.nodes()) {
    if (!is_convolution(node.op)) continue;
    const bool suits = is_stage(node);
    stages += suits ? 1 : 0;
    lead += suits ? flops_of(node) : -flops_of(node);
  }
  // Each chain is compiled for its shapes, which a single op does not repay.
  return stages >= 2 && lead > 0;
}

std::optional<Claim> claim_stage(Lowering& lowering, const Node& node) {
  if (node.op == Op::max_pool_grad) return claim_unpooling(lowering, node);
  if (!plain_convolution.holds(node.op) || node.outputs[0].type == Type::float64) return std::nullopt;
  return (is_filter_gradient(node.op) ? claim_filter_gradient : claim_stage_activations)(lowering, node);
}

}  // namespace oribi::cuda
