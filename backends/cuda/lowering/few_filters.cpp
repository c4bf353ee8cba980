// Convolutions with so few filters that a product's tiles would be nearly empty, such as the last of a generator.
#include "lowering/fusions.hpp"
#include "lowering/tiling.hpp"

namespace oribi::cuda {
namespace {

BufferView shaped(BufferView array, const std::array<std::int64_t, 4>& dims) {
  std::ranges::copy(dims, array.dims.begin());
  array.rank = 4;
  return array;
}

/// A 1x1 convolution gives each pixel's product with each tap, and a result is then a sum over its window.
void emit_by_taps(Lowering& lowering, const Node& node, const Expression& epilogue) {
  ProgramBuilder& builder = lowering.builder;
  const Convolution conv = convolution_of(node);
  const std::int64_t channels = conv.w.dims[2];
  const std::int64_t filters = conv.w.dims[3];
  const std::int64_t taps = conv.window.height * conv.window.width;
  const std::int64_t columns = rounded_up(taps * filters, 4);

  const BufferView filter = builder.scratch_like(shaped(conv.w, {1, 1, channels, columns}));
  ExpressionBuilder copy({1, 1, filter.size()});
  const Value column = copy.remap(copy.element(), {0, {{columns, 1}, {channels, 0}}});
  const Value index = copy.remap(column, {0, {{filters, 1}, {taps + 4, channels * filters}}}) +
                      copy.remap(copy.element(), {0, {{columns, 0}, {channels, filters}}});
  copy.store(filter, copy.element(), copy.load(conv.w, guard(index, within(column, taps * filters))));
  lowering.emit(copy.finish("filter_by_taps"));

  BufferView terms = shaped(conv.x, {conv.x.dims[0], conv.x.dims[1], conv.x.dims[2], columns});
  terms.type = Type::float32;
  terms = builder.scratch_like(terms);
  Product product{
      {Pass::forward, conv.x, filter, terms, {}}, builder.options().precision, conv.x.type == Type::bfloat16};
  choose_tiling(product, hardware());
  emit_activations(lowering, node, product, {plain_epilogue(terms)});
  lowering.emit(sum_over_taps(node, terms, epilogue));
}

/// dy slides over x instead, which gives the gradient turned round, with the filters as its channels.
void emit_swapped_gradient(Lowering& lowering, const Node& node) {
  const Convolution conv = convolution_of(node);
  const std::int64_t channels = conv.w.dims[2];
  const std::int64_t filters = conv.w.dims[3];
  Window window = conv.window;
  window.pad_top = ((window.height - 1) * window.dilation_h) - window.pad_top;
  window.pad_left = ((window.width - 1) * window.dilation_w) - window.pad_left;
  Product product{
      {Pass::grad_filter, conv.y, shaped(conv.w, {window.height, window.width, filters, channels}), conv.x, window},
      lowering.builder.options().precision};
  choose_tiling(product, hardware());
  const PartialSums sums = partial_sums_of(lowering.builder, product);
  product.gradients = sums.values;
  emit_product(lowering, name_of(node.op), product);

  const std::int64_t tap_size = channels * filters;
  const Path back(conv.w.size() - tap_size,
                  {{channels, filters}, {filters, 1}, {window.height * window.width, -tap_size}});
  ExpressionBuilder store({1, 1, conv.w.size()});
  store.store(conv.w, store.remap(store.element(), back), store.add(Code::result, Type::float32));
  lowering.emit(after_partial_sums(sums, {}, store.finish("")));
}

}  // namespace

std::optional<Claim> claim_few_filters(Lowering& lowering, const Node& node) {
  const Convolution conv = convolution_of(node);
  const std::int64_t channels = conv.w.dims[2];
  const std::int64_t filters = conv.w.dims[3];
  const std::int64_t taps = conv.window.height * conv.window.width;
  if (filters > 4 || taps == 1 || channels < 16 * filters || conv.window.stride_h * conv.window.stride_w > 1 ||
      conv.x.size() < 1 << 18) {
    return std::nullopt;
  }
  if (conv.pass == Pass::grad_filter) return Claim(node, [&lowering, &node] { emit_swapped_gradient(lowering, node); });
  // The terms go through memory, which only a large window repays.
  if (conv.pass == Pass::grad_input || taps < 16 || channels < 32 * filters ||
      conv.x.size() / channels * (taps * filters + 4) > INT32_MAX) {
    return std::nullopt;
  }
  Claim claim(node);
  claim.result = conv.y;
  claim.lower = [&lowering, &node](const Fusion& fusion) { emit_by_taps(lowering, node, fusion.epilogue); };
  return claim;
}

}  // namespace oribi::cuda
