// Convolutions and dense layers on the project's own kernels.
#include <algorithm>

#include "kernels/band_layout.hpp"
#include "lowering/fusions.hpp"
#include "lowering/tiling.hpp"

namespace oribi::cuda {
namespace {

/// A kernel of its own can do this while earlier layers run. But the first layer's filter is only just updated when it
/// is needed, and is small enough for each block to read.
void pack_large_filter(Lowering& lowering, Product& product) {
  constexpr std::int64_t most_bytes_to_read = 4096;
  const BandLayout layout(product);
  const std::int64_t bytes = layout.filter_bytes();
  const bool has_few_blocks = layout.images * layout.bands <= 2 * std::int64_t{hardware().multiprocessors};
  if (bytes <= most_bytes_to_read && has_few_blocks && product.conv.pass == Pass::forward) return;
  product.packed_filter =
      lowering.builder.scratch(Type::uint8, bytes * ceil_div(product.size().n, 32) * product.conv.phases());
  const auto run = [product](const Launch& launch) { launch_pack_filter(product, launch); };
  Convolution any_batch = product.conv;
  any_batch.x.dims[0] = any_batch.y.dims[0] = 0;
  lowering.emit_packing({"pack_filter", {product.conv.w}, {product.packed_filter}, run},
                        "bands " + std::to_string(layout.chunk_values) + ' ' + any_batch.signature());
}

/// A band's lanes have registers for only so much of what their epilogues read, while they multiply.
bool has_room_to_fetch(const Product& product, const Expression& epilogue) {
  std::int64_t bytes = 0;
  for (const BufferView& read : epilogue.reads()) bytes += read.size() > 1 ? size_of(read.type) : 0;
  return bytes * (product.pools() ? 8 : 32) <= 96;
}

PrintedKernel kernel_for(const Product& product, const Fusion& fusion) {
  const Expression& epilogue = fusion.epilogue;
  const bool is_dense = product.method == Method::dense;
  const int width = product.writes_packs() && (!is_dense || has_packed_operands(product.conv)) ? 4 : 1;
  std::vector<PrintedType> types{{"Epilogue", &epilogue, width}};
  const std::string pass = product.conv.pass == Pass::forward ? "Pass::forward" : "Pass::grad_input";
  if (is_dense) return PrintedKernel::of_product(types, {"dense.cu"}, "dense_kernel<" + pass + ", Epilogue>");
  if (product.method == Method::tiles) {
    const std::string precision = product.precision == Precision::fp32 ? "Precision::fp32" : "Precision::tf32";
    return PrintedKernel::of_product(types, {"product_tiles.cuh", "product.cu"},
                                     "product_kernel<ProductBlock<" + pass + ", " + precision + ", " +
                                         std::to_string(product.tile) + ">, Epilogue>");
  }
  const std::string stored = product.precision == Precision::bf16 ? "Bfloat16" : "float";
  if (!fusion.prologues.empty())
    types.push_back({"Prologue", fusion.prologues.data(), static_cast<int>(BandLayout(product).chunk_values)});
  const auto flag = [](bool is_set) { return is_set ? ", true" : ", false"; };
  return PrintedKernel::of_product(types, {"band_source.cuh", "band_product.cu"},
                                   "band_kernel<" + stored + flag(product.pools()) +
                                       flag(types.size() == 1 && has_room_to_fetch(product, epilogue)) + ", Epilogue" +
                                       (types.size() > 1 ? ", Prologue>" : ">"));
}

/// Whether the bands take in all of their source as whole chunks, and not too often. A chunk of bfloat16 has too many
/// channels for their registers.
bool takes_prologue(const Product& product) {
  if (product.method != Method::bands || product.precision != Precision::tf32) return false;
  const Convolution& conv = product.conv;
  const BandLayout layout(product);
  const BufferView& grid = conv.pass == Pass::forward ? conv.y : conv.x;
  return conv.left().dims[3] % layout.chunk_values == 0 && layout.warps <= most_prologue_warps &&
         product.size().n <= 64 &&
         conv.window.stride_h * conv.window.stride_w * conv.window.dilation_h * conv.window.dilation_w == 1 &&
         layout.height * layout.width == grid.dims[1] * grid.dims[2];
}

Claim claim_activations(Lowering& lowering, const Node& node, Product product) {
  Claim claim(node);
  product.bias = claim_bias(lowering.builder, claim);
  const Node* pool = node.op == Op::conv2d ? halving_pool_after(lowering.builder, claim) : nullptr;
  if (claim.extend(lowering.builder, pool)) product.pool_argmax = pool->outputs[1];
  claim.result = claim.last_output();
  choose_tiling(product, hardware());
  if (takes_prologue(product)) claim.prologues = {{product.conv.left(), Claim::Prologue::Work::stores}};
  claim.lower = [&lowering, &node, product](const Fusion& fusion) {
    emit_activations(lowering, node, product, fusion);
  };
  return claim;
}

bool can_both_wait(const ProgramBuilder& builder, const Node& node, const BufferView& bias_gradient) {
  return can_wait_for_update(builder, node) &&
         (bias_gradient.buffer < 0 ||
          (only_updates(builder, bias_gradient) && builder.readers(bias_gradient) == builder.readers(node.outputs[0])));
}

Claim claim_weight_gradients(Lowering& lowering, const Node& node, Product product) {
  Claim claim(node);
  const BufferView bias_gradient = claim_bias_gradient(lowering.builder, claim, product.conv.y);
  product.sums_bias = bias_gradient.buffer >= 0;
  choose_tiling(product, hardware());
  claim.lower = [&lowering, &node, product, bias_gradient](const Fusion& /*none*/) {
    if (!may_update_weights(product) || !can_both_wait(lowering.builder, node, bias_gradient))
      return emit_weight_gradients(lowering, node, product, bias_gradient);
    lowering.waiting[node.outputs[0].buffer] = {&node, product, bias_gradient};
  };
  return claim;
}

}  // namespace

PartialSums partial_sums_of(ProgramBuilder& builder, const Product& product) {
  return {builder.scratch(Type::float32, product.splits * product.part_size()), product.splits, product.part_size()};
}

void emit_activations(Lowering& lowering, const Node& node, Product product, Fusion fusion) {
  const Expression& epilogue = fusion.epilogue;
  // A band copies what it need not compute.
  std::erase_if(fusion.prologues, [](const Expression& prologue) { return prologue.name.empty(); });
  if (product.splits == 1) {
    const std::string taken =
        std::string(product.bias.buffer >= 0 ? "+bias" : "") + (product.pools() ? "+max_pool" : "");
    return emit_product(lowering, name_of(node.op) + taken, product, fusion);
  }
  const PartialSums sums = partial_sums_of(lowering.builder, product);
  const BufferView bias = std::exchange(product.bias, {});
  emit_product(lowering, name_of(node.op), product, {plain_epilogue(sums.values)});
  lowering.emit(after_partial_sums(sums, bias, epilogue));
  lowering.last_sum = {sums, bias, epilogue, lowering.builder.kernels().size()};
}

void deliver_gradient(Lowering& lowering, const BufferView& gradient, const PartialSums& sums) {
  if (only_updates(lowering.builder, gradient)) {
    lowering.deferred[gradient.buffer] = sums;
  } else {
    lowering.emit(after_partial_sums(sums, {}, plain_epilogue(gradient)));
  }
}

void deliver_gradients(Lowering& lowering, const BufferView& gradient, const BufferView& bias_gradient,
                       PartialSums sums) {
  deliver_gradient(lowering, gradient, sums);
  if (bias_gradient.buffer < 0) return;
  sums.values.offset = gradient.size() * size_of(Type::float32);
  sums.values.dims[0] -= gradient.size();
  deliver_gradient(lowering, bias_gradient, sums);
}

void emit_product(Lowering& lowering, const std::string& name, Product product, const Fusion& fusion) {
  Convolution& conv = product.conv;
  if (product.method != Method::bands) {
    if (conv.pass != Pass::grad_input) conv.x = lowering.with_type(conv.x, Type::float32);
    if (conv.pass != Pass::forward) conv.y = lowering.with_type(conv.y, Type::float32);
  } else if (conv.pass != Pass::grad_filter) {
    pack_large_filter(lowering, product);
  }
  if (conv.pass != Pass::grad_filter) product.kernel = lowering.to_compile(kernel_for(product, fusion));
  const BufferView& right = product.packed_filter.buffer >= 0 ? product.packed_filter : conv.right();
  Kernel kernel{name,
                {fusion.prologues.empty() ? conv.left() : BufferView(), right, product.bias},
                {product.gradients, product.pool_argmax},
                [product](const Launch& launch) { launch_product(product, launch); },
                conv.flops()};
  product.update.add_operands_to(kernel);
  lowering.emit(std::move(kernel), product.kernel, fusion);
}

void emit_weight_gradients(Lowering& lowering, const Node& node, Product product, const BufferView& bias_gradient) {
  const BufferView& gradient = node.outputs[0];
  if (product.splits == 1 && !product.sums_bias && gradient.offset == 0) {
    product.gradients = gradient;
    return emit_product(lowering, name_of(node.op), product);
  }
  const PartialSums sums = partial_sums_of(lowering.builder, product);
  product.gradients = sums.values;
  emit_product(lowering, name_of(node.op) + (product.sums_bias ? "+bias_grad" : ""), product);
  deliver_gradients(lowering, gradient, bias_gradient, sums);
}

Claim claim_product(Lowering& lowering, const Node& node, const Convolution& conv, bool may_use_bands) {
  const Product product{conv, lowering.builder.options().precision, may_use_bands};
  return (conv.pass == Pass::grad_filter ? claim_weight_gradients : claim_activations)(lowering, node, product);
}

}  // namespace oribi::cuda
