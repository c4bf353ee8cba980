// The ops that a backend implements: their names, operands and attributes. The core has checked shapes and types.
// "T" is any type, "F" is float32 or float64; operands of one letter share a type. "State" is an output that is
// updated in place. Attribute structs hold 8-byte fields only, so that they compare as bytes.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "oribi/backend/abi.hpp"

namespace oribi::backend {

// ---- Elementwise. elementwise_math.hpp has the arithmetic.

/// x -> y of any other type, same size. Also a plain copy, when the types agree; y may then be state.
inline constexpr std::string_view op_cast = "cast";

/// x (T) -> F(x) * scale + offset.
inline constexpr std::string_view op_affine = "affine";
struct Affine {
  double scale = 1;
  double offset = 0;
};

/// x (F) -> y (F).
inline constexpr std::string_view op_unary = "unary";
enum class Unary : std::int64_t { exp, expm1, log, sqrt, sin, cos, tanh, erf, floor, sign, relu, sigmoid, softplus };

/// a, b (T) -> y (T), broadcast as NumPy does. Comparisons give 0 or 1. `divide` and `power` only see F.
inline constexpr std::string_view op_binary = "binary";
enum class Binary : std::int64_t {
  add,
  subtract,
  multiply,
  divide,
  power,
  maximum,
  minimum,
  equal,
  not_equal,
  less,
  less_equal
};

/// x (T) -> kind(x, T(value)), or kind(T(value), x) if reversed.
inline constexpr std::string_view op_binary_scalar = "binary_scalar";
struct BinaryScalar {
  Binary kind = Binary::add;
  double value = 0;
  std::int64_t reversed = 0;
};

/// condition, a, b (T, all of one shape) -> condition != 0 ? a : b.
inline constexpr std::string_view op_where = "where";

/// dy, y (F, same size) -> y > 0 ? dy * F(scale) : 0. The attribute is the scale, a double.
inline constexpr std::string_view op_relu_grad = "relu_grad";

/// x (F), key (int64 scalar) -> keeps(key, flat index, drop_threshold(rate)) ? x * F(1 / (1 - rate)) : 0.
/// The attribute is the rate, a double. See random_bits.hpp.
inline constexpr std::string_view op_dropout = "dropout";

/// key (int64 scalar) -> y (F) = uniform_value(key, flat index).
inline constexpr std::string_view op_uniform = "uniform";

// ---- Moving data.

/// Flat position of index (i0, i1, ...) = start + i0 * strides[0] + i1 * strides[1] + ...; strides may be 0 or
/// negative.
struct Strided {
  std::int64_t start = 0;
  std::array<std::int64_t, max_rank> strides{};
};
/// x (T) -> y, where y[index] = x.flat[position of index]: transposes, slices and broadcasts.
inline constexpr std::string_view op_strided_read = "strided_read";
/// x (T) -> y, all zero except y.flat[position of index] = x[index]. No two positions are the same.
inline constexpr std::string_view op_strided_write = "strided_write";

/// Any number of (outer, width_i) arrays (T) -> (outer, sum of the widths).
inline constexpr std::string_view op_concatenate = "concatenate";

/// table (rows, ...) (T), indices (n) (int32) -> (n, ...). An index outside the table gives a row of zeros.
inline constexpr std::string_view op_take = "take";
/// dy (n, ...) (F), indices (n) (int32) -> (rows, ...): each row sums its entries of dy, in index order.
inline constexpr std::string_view op_take_grad = "take_grad";
/// table (rows, ...) (T), order (int32), cursor (int64 scalar) -> (n, ...), where y[i] = table[order[cursor + i]].
inline constexpr std::string_view op_take_batch = "take_batch";

// ---- Reductions and products.

/// x (outer, n, inner) (T) -> outer * inner values (T; int32 for argmax). `mean` only sees F.
/// NaN wins max, min and argmax; the first of equals wins argmax.
inline constexpr std::string_view op_reduce = "reduce";
enum class Reduce : std::int64_t { sum, mean, max, min, argmax };

/// a (m, k), b (k, n) (F) -> (m, n), or all three with one more leading axis of the same length.
/// A transposed operand is stored with its last two axes swapped.
inline constexpr std::string_view op_matmul = "matmul";
struct Matmul {
  std::int64_t transpose_a = 0;
  std::int64_t transpose_b = 0;
};

// ---- Images, channels last.

/// Output cell (i, j) covers input rows i * stride_h - pad_top + r * dilation_h for r in [0, height), and columns
/// likewise. The output's shape says how many cells there are, and so how much padding follows the input.
struct Window {
  std::int64_t height = 1, width = 1;
  std::int64_t stride_h = 1, stride_w = 1;
  std::int64_t dilation_h = 1, dilation_w = 1;
  std::int64_t pad_top = 0, pad_left = 0;
};

/// x (n, h, w, c), kernel (height, width, c, k) (F) -> y (n, p, q, k). The kernel is not flipped.
inline constexpr std::string_view op_conv2d = "conv2d";
/// dy, kernel -> dx.
inline constexpr std::string_view op_conv2d_grad_input = "conv2d_grad_input";
/// dy, x -> dkernel.
inline constexpr std::string_view op_conv2d_grad_filter = "conv2d_grad_filter";

/// The same three with a kernel (height, width, c / groups, k), for two or more groups. Filter f sees only the channels
/// of group f / (k / groups).
inline constexpr std::string_view op_grouped_conv2d = "grouped_conv2d";
inline constexpr std::string_view op_grouped_conv2d_grad_input = "grouped_conv2d_grad_input";
inline constexpr std::string_view op_grouped_conv2d_grad_filter = "grouped_conv2d_grad_filter";

/// x (F) -> y, winner. Pools have no dilation and ignore padded cells. NaN wins, then the first of equals.
/// winner holds r * width + s, as uint8 if the window has at most 256 cells and as int32 if it has more.
inline constexpr std::string_view op_max_pool = "max_pool";
/// dy, winner -> dx.
inline constexpr std::string_view op_max_pool_grad = "max_pool_grad";
/// x (F) -> y. Padded cells do not count in the divisor.
inline constexpr std::string_view op_average_pool = "average_pool";
/// dy -> dx.
inline constexpr std::string_view op_average_pool_grad = "average_pool_grad";

// ---- Batch normalization, over all axes but the last. With r = 1 / sqrt(variance + epsilon), h = (x - mean) * r.

/// x (F) -> mean, biased variance.
inline constexpr std::string_view op_moments = "moments";
struct BatchNorm {
  double epsilon = 0;
  std::int64_t batch_statistics = 0;  ///< The mean and variance are those of x, so x's gradient flows through them.
};
/// x, mean, variance, gamma, beta -> h * gamma + beta.
inline constexpr std::string_view op_batch_norm = "batch_norm";
/// dy, x, mean, variance -> dgamma = sum(dy * h), dbeta = sum(dy).
inline constexpr std::string_view op_batch_norm_grad_scale = "batch_norm_grad_scale";
/// dy, x, mean, variance, gamma, dgamma, dbeta -> gamma * r * (dy - (dbeta + h * dgamma) / rows) with batch
/// statistics, and gamma * r * dy without.
inline constexpr std::string_view op_batch_norm_grad_input = "batch_norm_grad_input";

// ---- Softmax, over the last axis.

/// x (F) -> y.
inline constexpr std::string_view op_softmax = "softmax";
inline constexpr std::string_view op_log_softmax = "log_softmax";
/// logits (..., classes) (F), labels (...) (int32) -> -log_softmax(logits)[label]; NaN for a label out of range.
/// The labels may be targets (F) of the logits' shape instead: -sum(targets * log_softmax(logits)).
inline constexpr std::string_view op_softmax_cross_entropy = "softmax_cross_entropy";
/// dloss (...), logits, labels -> dloss * (softmax(logits) * sum(targets) - targets); a label's are one-hot.
inline constexpr std::string_view op_softmax_cross_entropy_grad = "softmax_cross_entropy_grad";

// ---- State that a step keeps on the device.

/// () -> counter (int64 scalar state) += the attribute, an int64.
inline constexpr std::string_view op_advance = "advance";
/// () -> key (int64 scalar), generator (int64[2] state): key = derive_key(generator[0], generator[1]++).
inline constexpr std::string_view op_next_key = "next_key";
/// values (F) -> totals (float64[2] state): totals[0] += sum(values), totals[1] += their count.
inline constexpr std::string_view op_accumulate = "accumulate";
/// value (F) -> average (F state) = average * F(momentum) + value * F(1 - momentum). The attribute is a double.
inline constexpr std::string_view op_moving_average = "moving_average";

/// step (int64 scalar, from 1), learning rate (float64 scalar), then one gradient (F) for each weight
/// -> for each weight, as state: the weight and its slot_count() slots. optimizer_math.hpp has the arithmetic.
inline constexpr std::string_view op_optimizer_update = "optimizer_update";
enum class Rule : std::int64_t { sgd, adam, adadelta, rmsprop, amsgrad, adagrad, centered_rmsprop };
struct Update {
  Rule rule = Rule::sgd;
  double momentum = 0;  ///< Adam's beta_1.
  double rho = 0;       ///< Adam's beta_2.
  double epsilon = 0;
  double weight_decay = 0;
  std::int64_t nesterov = 0;

  ORIBI_HOST_DEVICE constexpr int slot_count() const {
    const int momentum_slots = momentum != 0 ? 1 : 0;
    if (rule == Rule::sgd) return momentum_slots;
    if (rule == Rule::rmsprop) return 1 + momentum_slots;
    if (rule == Rule::centered_rmsprop) return 2 + momentum_slots;
    if (rule == Rule::adagrad) return 1;
    return rule == Rule::amsgrad ? 3 : 2;
  }
};
inline constexpr int max_slots = 3;

// ---- Sums over the ranks of a job. The attribute of both ops points to an AllReduce, which outlives their runs.

struct AllReduce {
  const Ranks* ranks = nullptr;
  void* link = nullptr;     ///< From Table::connect.
  void* staging = nullptr;  ///< Without a link, on a device with memory of its own: pinned room for the values.
  Type type = Type::float32;
  std::int64_t count = 0;
};
/// () -> values (F state), turn (state): starts to replace the values by their sum over the ranks. The turn holds
/// nothing; all of these ops write it, which keeps them in the same order on every rank.
inline constexpr std::string_view op_begin_all_reduce = "begin_all_reduce";
/// () -> values (F state), which then hold the sum. No op between the two touches them.
inline constexpr std::string_view op_end_all_reduce = "end_all_reduce";

// ---- Users' code.

/// Any inputs -> any outputs, each a multiple of `alignment` into its buffer. See custom_kernel.hpp.
inline constexpr std::string_view op_custom_kernel = "custom_kernel";

}  // namespace oribi::backend
