// The attributes of the ops in ops.hpp. They hold 8-byte fields only, so that they compare as bytes.
#pragma once

#include <array>
#include <cstdint>

#include "oribi/backend/abi.hpp"
#include "oribi/detail/unary_table.hpp"

namespace oribi::backend {

struct Affine {
  double scale = 1;
  double offset = 0;
};

#define ORIBI_ENUMERATOR(name, value, gradient) name,
enum class Unary : std::int64_t { ORIBI_UNARY_TABLE(ORIBI_ENUMERATOR) };
#undef ORIBI_ENUMERATOR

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

struct BinaryScalar {
  Binary kind = Binary::add;
  double value = 0;
  std::int64_t reversed = 0;
};

/// Axis i of the result is axis `axes[i]` of the input.
struct Permutation {
  std::array<std::int64_t, max_rank> axes{};
};

/// Where a smaller array lies in a larger one: along each axis, its entry i is entry start + i * step. A step may be
/// negative.
struct Region {
  std::array<std::int64_t, max_rank> start{};
  std::array<std::int64_t, max_rank> step{1, 1, 1, 1, 1, 1, 1, 1};
};

enum class Reduce : std::int64_t { sum, mean, max, min, argmax };

struct Blend {
  double kept, added;
};

struct Matmul {
  std::int64_t transpose_a = 0;
  std::int64_t transpose_b = 0;
};

/// Output cell (i, j) covers input rows i * stride_h - pad_top + r * dilation_h for r in [0, height), and columns
/// likewise. The output's shape says how many cells there are, and so how much padding follows the input.
struct Window {
  std::int64_t height = 1, width = 1;
  std::int64_t stride_h = 1, stride_w = 1;
  std::int64_t dilation_h = 1, dilation_w = 1;
  std::int64_t pad_top = 0, pad_left = 0;
};

struct Resize {
  std::int64_t height = 1, width = 1;
  std::int64_t antialias = 0;  ///< Widens the kernel when shrinking.
};

struct BatchNorm {
  double epsilon = 0;
  std::int64_t batch_statistics = 0;  ///< The mean and variance are those of x, so x's gradient flows through them.
};

/// The gates lie side by side in Keras's order: i, f, c, o for an LSTM, and z, r, h for a GRU.
enum class Cell : std::int64_t { simple, lstm, gru, gru_reset_after };

/// Higher numbers stand for other activations, which only the decomposition knows.
enum class CellActivation : std::int64_t { linear, tanh, sigmoid, relu, hard_sigmoid, keras2_hard_sigmoid };

struct Recurrence {
  Cell cell = Cell::simple;
  CellActivation activation = CellActivation::tanh;
  CellActivation gate_activation = CellActivation::sigmoid;
  std::int64_t backwards = 0;  ///< The last step comes first. Each result stays at the place of its input.
  std::int64_t has_mask = 0;
  std::int64_t has_dropout = 0;
  std::int64_t has_saved = 0;  ///< Whether `recurrence` gives `saved`.
  std::int64_t has_dy = 0;     ///< Whether `recurrence_grad` takes dy.

  constexpr int states() const { return cell == Cell::lstm ? 2 : 1; }
  constexpr int gates() const { return cell == Cell::simple ? 1 : 2 + states(); }
  constexpr int saved() const { return gates() + (cell == Cell::lstm || cell == Cell::gru_reset_after ? 1 : 0); }
};

struct Attention {
  double scale = 1;
  double dropout = 0;
  std::int64_t causal = 0;  ///< Query i sees keys 0 to i.
  std::int64_t has_mask = 0;
};
/// The logsumexp of a query that sees no key.
inline constexpr double no_score = -0x1p100;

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

struct AllReduce {
  const Ranks* ranks = nullptr;
  void* link = nullptr;     ///< From Table::connect.
  void* staging = nullptr;  ///< Without a link, on a device with memory of its own: pinned room for the values.
  Type type = Type::float32;
  std::int64_t count = 0;
};
/// What it points to outlives the op's runs. A plan may outlive that, and meet another at the same address, so read the
/// fields only when a kernel runs.
struct AllReduceAttribute {
  const AllReduce* all_reduce = nullptr;
};
inline const AllReduce* all_reduce_of(const Node& node) { return node.attributes.as<AllReduceAttribute>().all_reduce; }

struct CustomLaunch;

enum class AttributeType : std::int64_t {
  none,
  affine,
  unary,
  binary,
  binary_scalar,
  real,
  integer,
  permutation,
  region,
  reduce,
  matmul,
  window,
  resize,
  batch_norm,
  recurrence,
  attention,
  update,
  all_reduce,
  custom_launch,
};

template <>
inline constexpr AttributeType attribute_type<Affine> = AttributeType::affine;
template <>
inline constexpr AttributeType attribute_type<Unary> = AttributeType::unary;
template <>
inline constexpr AttributeType attribute_type<Binary> = AttributeType::binary;
template <>
inline constexpr AttributeType attribute_type<BinaryScalar> = AttributeType::binary_scalar;
template <>
inline constexpr AttributeType attribute_type<double> = AttributeType::real;
template <>
inline constexpr AttributeType attribute_type<std::int64_t> = AttributeType::integer;
template <>
inline constexpr AttributeType attribute_type<Permutation> = AttributeType::permutation;
template <>
inline constexpr AttributeType attribute_type<Region> = AttributeType::region;
template <>
inline constexpr AttributeType attribute_type<Reduce> = AttributeType::reduce;
template <>
inline constexpr AttributeType attribute_type<Matmul> = AttributeType::matmul;
template <>
inline constexpr AttributeType attribute_type<Window> = AttributeType::window;
template <>
inline constexpr AttributeType attribute_type<Resize> = AttributeType::resize;
template <>
inline constexpr AttributeType attribute_type<BatchNorm> = AttributeType::batch_norm;
template <>
inline constexpr AttributeType attribute_type<Recurrence> = AttributeType::recurrence;
template <>
inline constexpr AttributeType attribute_type<Attention> = AttributeType::attention;
template <>
inline constexpr AttributeType attribute_type<Update> = AttributeType::update;
template <>
inline constexpr AttributeType attribute_type<AllReduceAttribute> = AttributeType::all_reduce;
template <>
inline constexpr AttributeType attribute_type<CustomLaunch> = AttributeType::custom_launch;

}  // namespace oribi::backend
