// The op table: each op's operands, attribute and class. The core has checked shapes and types.
// "T" is any type, "F" is float32 or float64; operands of one letter share a type. "State" is an output that is
// updated in place.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "oribi/backend/attributes.hpp"

namespace oribi::backend {

enum class Op : std::int32_t {
  // ---- Elementwise. elementwise_math.hpp has the arithmetic.

  /// x -> y of any other type, same size. Also a plain copy, when the types agree; y may then be state.
  cast,
  /// x (T) -> F(x) * scale + offset.
  affine,
  /// x (F) -> y (F).
  unary,
  /// a, b (T) -> y (T), broadcast as NumPy does. Comparisons give 0 or 1. `divide` and `power` only see F.
  binary,
  /// x (T) -> kind(x, T(value)), or kind(T(value), x) if reversed.
  binary_scalar,
  /// condition, a, b (T, all of one shape) -> condition != 0 ? a : b.
  where,
  /// dy, y (F, same size) -> y > 0 ? dy * F(scale) : 0. The attribute is the scale, a double.
  relu_grad,
  /// x (F), key (int64 scalar) -> keeps(key, flat index, drop_threshold(rate)) ? x * F(1 / (1 - rate)) : 0.
  /// The attribute is the rate, a double. See random_bits.hpp.
  dropout,
  /// key (int64 scalar) -> y (F) = uniform_value(key, flat index).
  uniform,
  /// x (F) -> x * p, p, where p is the normal distribution's share below x.
  gelu,

  // ---- Moving data.

  /// x (T) -> y.
  transpose,
  broadcast,
  /// x (T) -> the region of it.
  slice,
  /// x (T) -> y, which has x in the region and zeros elsewhere.
  pad,
  /// Up to `most_concatenated` (outer, width_i) arrays (T) -> (outer, sum of the widths).
  concatenate,
  /// table (rows, ...) (T), indices (n) (int32) -> (n, ...). An index outside the table gives a row of zeros.
  take,
  /// dy (n, ...) (F), indices (n) (int32) -> (rows, ...): each row sums its entries of dy, in index order.
  take_grad,
  /// table (rows, ...) (T), order (int32), cursor (int64 scalar) -> (n, ...), where y[i] = table[order[cursor + i]].
  take_batch,

  // ---- Reductions and products.

  /// x (outer, n, inner) (T) -> outer * inner values (T; int32 for argmax). `mean` only sees F.
  /// NaN wins max, min and argmax; the first of equals wins argmax.
  reduce,
  /// a (m, k), b (k, n) (F) -> (m, n), or all three with one more leading axis of the same length.
  /// A transposed operand is stored with its last two axes swapped.
  matmul,

  // ---- Images, channels last.

  /// x (n, h, w, c), kernel (height, width, c, k) (F) -> y (n, p, q, k). The kernel is not flipped.
  conv2d,
  /// dy, kernel -> dx.
  conv2d_grad_input,
  /// dy, x -> dkernel.
  conv2d_grad_filter,
  /// The same three with a kernel (height, width, c / groups, k), for two or more groups. Filter f sees only the
  /// channels of group f / (k / groups).
  grouped_conv2d,
  grouped_conv2d_grad_input,
  grouped_conv2d_grad_filter,
  /// x (F) -> y, argmax. Pools have no dilation and ignore padded cells. NaN wins, then the first of equals.
  /// argmax holds r * width + s, as uint8 if the window has at most 256 cells and as int32 if it has more.
  max_pool,
  /// dy, argmax -> dx.
  max_pool_grad,
  /// x (F) -> y. Padded cells do not count in the divisor.
  average_pool,
  /// dy -> dx.
  average_pool_grad,
  /// x (F) -> y, bilinear. Pixel centres lie at halves, and weights that fall outside the image are left out.
  resize,

  // ---- Batch normalization, over all axes but the last. With r = 1 / sqrt(variance + epsilon), h = (x - mean) * r.

  /// x (F) -> mean, biased variance.
  moments,
  /// x, mean, variance, gamma, beta -> h * gamma + beta.
  batch_norm,
  /// dy, x, mean, variance -> dgamma = sum(dy * h), dbeta = sum(dy).
  batch_norm_grad_scale,
  /// dy, x, mean, variance, gamma, dgamma, dbeta -> gamma * r * (dy - (dbeta + h * dgamma) / rows) with batch
  /// statistics, and gamma * r * dy without.
  batch_norm_grad_input,

  // ---- Layer normalization, over the axes along which gamma has several entries.

  /// x, gamma, beta (F) -> (x - mean) * r * gamma + beta, mean, r = 1 / sqrt(variance + epsilon). Gamma and beta have
  /// one
  /// shape, and broadcast. The attribute is epsilon, a double.
  layer_norm,

  // ---- Softmax, over the last axis.

  /// x (F) -> y.
  softmax,
  log_softmax,
  /// logits (..., classes) (F), labels (...) (int32) -> -log_softmax(logits)[label]; NaN for a label out of range.
  /// The labels may be targets (F) of the logits' shape instead: -sum(targets * log_softmax(logits)).
  softmax_cross_entropy,
  /// dloss (...), logits, labels -> dloss * (softmax(logits) * sum(targets) - targets); a label's are one-hot.
  softmax_cross_entropy_grad,

  // ---- Sequences (F), of n samples and t steps. The attribute says which of the operands in brackets are there.

  /// x (n, t, gates * u), kernel (u, gates * u), h (n, u), [an LSTM's c (n, u)], [the bias (3 * u) of gru_reset_after],
  /// [mask (n, t)], [dropout (gates, n, u)] -> y (n, t, u), the last h, [the last c], [saved (n, t, saved() * u)].
  /// x is the input's product with its bias, and y is h after each step. A step whose mask is 0 leaves the states as
  /// they are. Each gate's product reads h times that gate's dropout. `saved` has the activated gates, and then an
  /// LSTM's c after the step, or the third gate's product and bias in gru_reset_after.
  recurrence,
  /// The operands of that with `saved` in place of x, then y, the gradients of the last states, [dy] -> dx, the
  /// gradients of the first states, [that of the third gate's product (n, t, u) in gru_reset_after]. The kernel's
  /// gradient is left to products over all steps.
  recurrence_grad,
  /// q (n, t, heads, d), k (n, s, groups, d), v (n, s, groups, e), [mask], [key (int64 scalar)] -> y (n, t, heads, e),
  /// logsumexp (n, heads, t). y = dropout(softmax(scale * q k')) v, over the keys that a query sees, or 0 without any.
  /// Head i uses group i / (heads / groups). The mask has rank 4, and broadcasts to the scores (n, heads, t, s), which
  /// are also what dropout indexes.
  attention,
  /// The operands of that, its two results, dy -> dq, dk, dv.
  attention_grad,

  // ---- State that a step keeps on the device.

  /// () -> counter (int64 scalar state) += the attribute, an int64.
  advance,
  /// () -> key (int64 scalar), generator (int64[2] state): key = derive_key(generator[0], generator[1]++).
  next_key,
  /// values (F) -> totals (float64[2] state): totals[0] += sum(values), totals[1] += their count.
  accumulate,
  /// value (F) -> state (F) = state * F(kept) + value * F(added): a moving average, or a running sum.
  blend,
  /// step (int64 scalar, from 1), learning rate (float64 scalar), then one gradient (F) for each weight
  /// -> for each weight, as state: the weight and its slot_count() slots. optimizer_math.hpp has the arithmetic.
  optimizer_update,

  // ---- Sums over the ranks of a job.

  /// () -> values (F state), turn (state): starts to replace the values by their sum over the ranks. The turn holds
  /// nothing; all of these ops write it, which keeps them in the same order on every rank.
  begin_all_reduce,
  /// () -> values (F state), which then hold the sum. No op between the two touches them.
  end_all_reduce,

  // ---- Users' code.

  /// Any inputs -> any outputs, each a multiple of `alignment` into its buffer. See custom_kernel.hpp.
  custom_kernel,
};

inline constexpr std::int64_t most_concatenated = 16;

enum class OpClass : std::uint8_t {
  map,        ///< Each result comes from the operands' values at its own place, broadcast or not.
  movement,   ///< Each result is one value of an operand, or zero.
  reduction,  ///< Each result comes from many values of one operand.
  product,    ///< Sums of products of two operands' values.
  composite,  ///< Its function also says how other ops compute it, for the backends that do not claim it.
  state,      ///< It changes tensors that outlast the step.
  opaque      ///< Others' code, which nothing can be fused with.
};

struct OpInfo {
  Op op;
  const char* name;
  OpClass kind;
  AttributeType attribute = AttributeType::none;
};

inline constexpr auto op_table = std::to_array<OpInfo>({
    {Op::cast, "cast", OpClass::map},
    {Op::affine, "affine", OpClass::map, attribute_type<Affine>},
    {Op::unary, "unary", OpClass::map, attribute_type<Unary>},
    {Op::binary, "binary", OpClass::map, attribute_type<Binary>},
    {Op::binary_scalar, "binary_scalar", OpClass::map, attribute_type<BinaryScalar>},
    {Op::where, "where", OpClass::map},
    {Op::relu_grad, "relu_grad", OpClass::map, attribute_type<double>},
    {Op::dropout, "dropout", OpClass::map, attribute_type<double>},
    {Op::uniform, "uniform", OpClass::map},
    {Op::gelu, "gelu", OpClass::composite},
    {Op::transpose, "transpose", OpClass::movement, attribute_type<Permutation>},
    {Op::broadcast, "broadcast", OpClass::movement},
    {Op::slice, "slice", OpClass::movement, attribute_type<Region>},
    {Op::pad, "pad", OpClass::movement, attribute_type<Region>},
    {Op::concatenate, "concatenate", OpClass::movement},
    {Op::take, "take", OpClass::movement},
    {Op::take_grad, "take_grad", OpClass::reduction},
    {Op::take_batch, "take_batch", OpClass::movement},
    {Op::reduce, "reduce", OpClass::reduction, attribute_type<Reduce>},
    {Op::matmul, "matmul", OpClass::product, attribute_type<Matmul>},
    {Op::conv2d, "conv2d", OpClass::product, attribute_type<Window>},
    {Op::conv2d_grad_input, "conv2d_grad_input", OpClass::product, attribute_type<Window>},
    {Op::conv2d_grad_filter, "conv2d_grad_filter", OpClass::product, attribute_type<Window>},
    {Op::grouped_conv2d, "grouped_conv2d", OpClass::product, attribute_type<Window>},
    {Op::grouped_conv2d_grad_input, "grouped_conv2d_grad_input", OpClass::product, attribute_type<Window>},
    {Op::grouped_conv2d_grad_filter, "grouped_conv2d_grad_filter", OpClass::product, attribute_type<Window>},
    {Op::max_pool, "max_pool", OpClass::reduction, attribute_type<Window>},
    {Op::max_pool_grad, "max_pool_grad", OpClass::reduction, attribute_type<Window>},
    {Op::average_pool, "average_pool", OpClass::reduction, attribute_type<Window>},
    {Op::average_pool_grad, "average_pool_grad", OpClass::reduction, attribute_type<Window>},
    {Op::resize, "resize", OpClass::composite, attribute_type<Resize>},
    {Op::moments, "moments", OpClass::reduction},
    {Op::batch_norm, "batch_norm", OpClass::composite, attribute_type<BatchNorm>},
    {Op::batch_norm_grad_scale, "batch_norm_grad_scale", OpClass::composite, attribute_type<BatchNorm>},
    {Op::batch_norm_grad_input, "batch_norm_grad_input", OpClass::composite, attribute_type<BatchNorm>},
    {Op::layer_norm, "layer_norm", OpClass::composite, attribute_type<double>},
    {Op::softmax, "softmax", OpClass::composite},
    {Op::log_softmax, "log_softmax", OpClass::composite},
    {Op::softmax_cross_entropy, "softmax_cross_entropy", OpClass::reduction},
    {Op::softmax_cross_entropy_grad, "softmax_cross_entropy_grad", OpClass::reduction},
    {Op::recurrence, "recurrence", OpClass::composite, attribute_type<Recurrence>},
    {Op::recurrence_grad, "recurrence_grad", OpClass::composite, attribute_type<Recurrence>},
    {Op::attention, "attention", OpClass::composite, attribute_type<Attention>},
    {Op::attention_grad, "attention_grad", OpClass::composite, attribute_type<Attention>},
    {Op::advance, "advance", OpClass::state, attribute_type<std::int64_t>},
    {Op::next_key, "next_key", OpClass::state},
    {Op::accumulate, "accumulate", OpClass::state},
    {Op::blend, "blend", OpClass::state, attribute_type<Blend>},
    {Op::optimizer_update, "optimizer_update", OpClass::state, attribute_type<Update>},
    {Op::begin_all_reduce, "begin_all_reduce", OpClass::opaque, attribute_type<AllReduceAttribute>},
    {Op::end_all_reduce, "end_all_reduce", OpClass::opaque, attribute_type<AllReduceAttribute>},
    {Op::custom_kernel, "custom_kernel", OpClass::opaque, attribute_type<CustomLaunch>},
});
static_assert(
    [] {
      std::size_t place = 0;
      for (const OpInfo& info : op_table) {
        if (static_cast<std::size_t>(info.op) != place++) return false;
      }
      return op_table.back().op == Op::custom_kernel;
    }(),
    "op_table needs a row for each Op, in their order");

/// What a module must have been built for. A new op or function changes it.
inline constexpr std::uint32_t abi_version = [] {
  std::uint32_t digest = abi_revision;
  const auto add = [&](std::string_view name) {
    for (const char letter : name) digest = (digest * 31) + static_cast<std::uint32_t>(letter);
  };
  for (const OpInfo& info : op_table) add(info.name);
#define ORIBI_ADD(name, value, gradient) add(#name);
  ORIBI_UNARY_TABLE(ORIBI_ADD)
#undef ORIBI_ADD
  return digest;
}();

constexpr const OpInfo& info_of(Op op) { return op_table[static_cast<std::size_t>(op)]; }
constexpr OpClass class_of(Op op) { return info_of(op).kind; }
// For messages and the names of kernels.
inline std::string name_of(Op op) { return info_of(op).name; }
/// With the kind, for an op that has several: "tanh", "add", "sum".
std::string name_of(Op op, const Attributes& attributes);

inline bool is_op(const Node* node, Op op) { return node != nullptr && node->op == op; }

/// For a node of another op, false.
template <class Kind>
bool is_op(const Node* node, Op op, Kind kind) {
  return is_op(node, op) && node->attributes.as<Kind>() == kind;
}

/// The three passes of a convolution.
struct ConvolutionOps {
  Op forward, grad_input, grad_filter;

  constexpr bool holds(Op op) const { return op == forward || op == grad_input || op == grad_filter; }
};
inline constexpr ConvolutionOps plain_convolution{Op::conv2d, Op::conv2d_grad_input, Op::conv2d_grad_filter};
inline constexpr ConvolutionOps grouped_convolution{Op::grouped_conv2d, Op::grouped_conv2d_grad_input,
                                                    Op::grouped_conv2d_grad_filter};

constexpr bool is_convolution(Op op) { return plain_convolution.holds(op) || grouped_convolution.holds(op); }
constexpr bool is_pool(Op op) {
  return op == Op::max_pool || op == Op::max_pool_grad || op == Op::average_pool || op == Op::average_pool_grad;
}
constexpr bool is_input_gradient(Op op) { return op == Op::conv2d_grad_input || op == Op::grouped_conv2d_grad_input; }
constexpr bool is_filter_gradient(Op op) {
  return op == Op::conv2d_grad_filter || op == Op::grouped_conv2d_grad_filter;
}

}  // namespace oribi::backend
