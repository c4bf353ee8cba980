#include "gradients.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace oribi::detail {
namespace {

using backend::Attributes;
using backend::Binary;
using backend::Op;
using backend::Unary;
using backend::Window;
using Parts = std::vector<Tensor>;

/// The result of `op`, in the shape and type of an input, if that input's gradient is wanted.
Tensor for_input(const Backward& b, std::size_t input, Op op, Parts operands, const Attributes& attributes = {}) {
  return b.needs[input] ? apply({op, std::move(operands), {spec_of(b.inputs[input])}, attributes}) : Tensor();
}

// ---- Maps.

Parts of_cast(const Backward& b, Op /*op*/, const Attributes& /*none*/) { return {cast(b.dy, b.inputs[0].dtype())}; }

Parts of_affine(const Backward& b, Op /*op*/, const Attributes& line) {
  return {b.dy * line.as<backend::Affine>().scale};
}

Parts of_unary(const Backward& b, Op /*op*/, const Attributes& kind) {
  const Tensor& dy = b.dy;
  const Tensor& x = b.inputs[0];
  const Tensor& y = b.outputs[0];
#define ORIBI_CASE(name, value, gradient) \
  case Unary::name:                       \
    return {gradient};
  // NOLINTNEXTLINE(bugprone-branch-clone): two functions may have one gradient.
  switch (kind.as<Unary>()) { ORIBI_UNARY_TABLE(ORIBI_CASE) }
#undef ORIBI_CASE
  return {};
}

/// The share of the gradient that goes to the side that was picked; a tie splits it.
Tensor share_if_less(const Operand& a, const Operand& b) { return (less(a, b) + less_equal(a, b)) * 0.5; }

/// dy times the derivative by a (side 0) or b (side 1), still in the result's shape.
Tensor partial(Binary kind, int side, const Operand& a, const Operand& b, const Tensor& y, const Tensor& dy) {
  const Operand& own = side == 0 ? a : b;
  const Operand& other = side == 0 ? b : a;
  switch (kind) {
    case Binary::subtract:
      return side == 0 ? dy : -dy;
    case Binary::multiply:
      return dy * other;
    case Binary::divide:
      return side == 0 ? dy / b : -(dy * y) / b;
    case Binary::maximum:
      return dy * share_if_less(other, own);
    case Binary::minimum:
      return dy * share_if_less(own, other);
    case Binary::power:
      // Where the exponent or the base is 0 the formulas give 0 * infinity, but the derivative is 0.
      if (const auto& number = b.number(); side == 0 && number)
        return dy * b * power(a, *number == 0 ? 0 : *number - 1);
      if (side == 0) return dy * b * power(a, b.tensor() - not_equal(b, 0));
      if (const auto& number = a.number()) return dy * y * (*number == 0 ? 0 : std::log(*number));
      return dy * y * log(a.tensor() + equal(a, 0));
    default:
      return dy;
  }
}

Parts of_binary(const Backward& b, Op /*op*/, const Attributes& kind) {
  Parts parts(2);
  for (const int side : {0, 1}) {
    if (!b.needs[side]) continue;
    const Tensor whole = partial(kind.as<Binary>(), side, b.inputs[0], b.inputs[1], b.outputs[0], b.dy);
    parts[side] = sum_to(whole, b.inputs[side].shape());
  }
  return parts;
}

Parts of_binary_scalar(const Backward& b, Op /*op*/, const Attributes& attributes) {
  const auto [kind, number, reversed] = attributes.as<backend::BinaryScalar>();
  return {reversed != 0 ? partial(kind, 1, number, b.inputs[0], b.outputs[0], b.dy)
                        : partial(kind, 0, b.inputs[0], number, b.outputs[0], b.dy)};
}

Parts of_where(const Backward& b, Op /*op*/, const Attributes& /*none*/) {
  const Tensor& picks = b.inputs[0];
  return {Tensor(), b.needs[1] ? where(picks, b.dy, 0) : Tensor(), b.needs[2] ? where(picks, 0, b.dy) : Tensor()};
}

/// For an op that scales each value by what its second input decides, such as a dropout's key.
Parts of_mask(const Backward& b, Op op, const Attributes& attributes) {
  return {for_input(b, 0, op, {b.dy, b.inputs[1]}, attributes)};
}

// ---- Movement.

Parts of_transpose(const Backward& b, Op op, const Attributes& order) {
  backend::Permutation back;
  for (int axis = 0; axis < b.dy.rank(); ++axis) back.axes[order.as<backend::Permutation>().axes[axis]] = axis;
  return {for_input(b, 0, op, {b.dy}, attributes(back))};
}

Parts of_broadcast(const Backward& b, Op /*op*/, const Attributes& /*none*/) {
  return {sum_to(b.dy, b.inputs[0].shape())};
}

Parts of_slice(const Backward& b, Op /*op*/, const Attributes& region) {
  b.region = region.as<backend::Region>();
  return {b.dy};
}

Parts of_pad(const Backward& b, Op /*op*/, const Attributes& region) {
  return {for_input(b, 0, Op::slice, {b.dy}, region)};
}

Parts of_concatenate(const Backward& b, Op /*op*/, const Attributes& /*none*/) {
  Parts parts;
  std::int64_t column = 0;
  for (std::size_t i = 0; i < b.inputs.size(); ++i) {
    const std::int64_t width = b.inputs[i].shape()[1];
    parts.push_back(b.needs[i] ? slice(b.dy, 1, column, column + width) : Tensor());
    column += width;
  }
  return parts;
}

Parts of_take(const Backward& b, Op op, const Attributes& /*none*/) {
  return {for_input(b, 0, op == Op::take ? Op::take_grad : Op::take, {b.dy, b.inputs[1]})};
}

// ---- Products and pools.

Parts of_matmul(const Backward& b, Op /*op*/, const Attributes& attributes) {
  const bool left_turned = attributes.as<backend::Matmul>().transpose_a != 0;
  const bool right_turned = attributes.as<backend::Matmul>().transpose_b != 0;
  const Tensor& left = b.inputs[0];
  const Tensor& right = b.inputs[1];
  Parts parts(2);
  if (b.needs[0]) {
    parts[0] =
        left_turned ? matrix_product(right, false, b.dy, true) : matrix_product(b.dy, false, right, !right_turned);
  }
  if (b.needs[1]) {
    parts[1] = right_turned ? matrix_product(b.dy, true, left, false) : matrix_product(left, !left_turned, b.dy, false);
  }
  return parts;
}

/// The three passes are the derivatives of one trilinear form, so each one's gradients are the other two.
Parts of_convolution(const Backward& b, Op op, const Attributes& window) {
  const auto [forward, by_input, by_filter] =
      backend::grouped_convolution.holds(op) ? backend::grouped_convolution : backend::plain_convolution;
  const Tensor& first = b.inputs[0];
  const Tensor& second = b.inputs[1];
  if (op == forward) {
    return {for_input(b, 0, by_input, {b.dy, second}, window), for_input(b, 1, by_filter, {b.dy, first}, window)};
  }
  if (op == by_input) {
    return {for_input(b, 0, forward, {b.dy, second}, window), for_input(b, 1, by_filter, {first, b.dy}, window)};
  }
  return {for_input(b, 0, forward, {second, b.dy}, window), for_input(b, 1, by_input, {first, b.dy}, window)};
}

Parts of_max_pool(const Backward& b, Op /*op*/, const Attributes& window) {
  return {for_input(b, 0, Op::max_pool_grad, {b.dy, b.outputs[1]}, window)};
}

/// Takes the value at each window's argmax.
Parts of_max_pool_grad(const Backward& b, Op /*op*/, const Attributes& attributes) {
  const auto window = attributes.as<Window>();
  const Shape& image = b.dy.shape();
  const Shape& pooled = b.inputs[0].shape();
  const std::int64_t row = image[2] * image[3];
  const auto steps = [](std::int64_t count, std::int64_t step, const Shape& shape) {
    return reshape(arange(count) * static_cast<double>(step), shape);
  };
  const Tensor taps = steps(window.height, row, {-1, 1}) + steps(window.width, image[3], {-1}) -
                      static_cast<double>((window.pad_top * row) + (window.pad_left * image[3]));
  const Tensor places = take(reshape(taps, {-1}), b.inputs[1]) + steps(pooled[0], image[1] * row, {-1, 1, 1, 1}) +
                        steps(pooled[1], window.stride_h * row, {-1, 1, 1}) +
                        steps(pooled[2], window.stride_w * image[3], {-1, 1}) + arange(image[3]);
  return {take(reshape(b.dy, {-1}), places)};
}

Parts of_average_pool(const Backward& b, Op op, const Attributes& window) {
  return {for_input(b, 0, op == Op::average_pool ? Op::average_pool_grad : Op::average_pool, {b.dy}, window)};
}

// ---- Losses.

/// The fused gradient has none in turn, so a second derivative goes through plain ops.
Parts of_cross_entropy(const Backward& b, Op /*op*/, const Attributes& /*none*/) {
  const Tensor& x = b.inputs[0];
  const Tensor& labels = b.inputs[1];
  Parts parts(2);
  if (tapes_backward_pass()) {
    const Tensor targets = is_floating(labels.dtype()) ? labels : one_hot(labels, x.shape()[-1], x.dtype());
    parts[0] = expand_dims(b.dy, -1) * (softmax(x) * sum(targets, -1, true) - targets);
  } else {
    parts[0] = for_input(b, 0, Op::softmax_cross_entropy_grad, {b.dy, x, labels});
  }
  if (b.needs[1]) parts[1] = -expand_dims(b.dy, -1) * log_softmax(x);
  return parts;
}

}  // namespace

Tensor relu_gradient(const Tensor& dy, const Tensor& y) {
  return apply({Op::relu_grad, {dy, y}, {spec_of(y)}, attributes(1.0)});
}

GradientRule gradient_rule(Op op, const Attributes& attributes) {
  switch (op) {
    case Op::cast:
      return of_cast;
    case Op::affine:
      return of_affine;
    case Op::unary:
      return attributes.as<Unary>() == Unary::floor || attributes.as<Unary>() == Unary::sign ? nullptr : of_unary;
    case Op::binary:
      return attributes.as<Binary>() < Binary::equal ? of_binary : nullptr;
    case Op::binary_scalar:
      return attributes.as<backend::BinaryScalar>().kind < Binary::equal ? of_binary_scalar : nullptr;
    case Op::where:
      return of_where;
    case Op::relu_grad:
    case Op::dropout:
      return of_mask;
    case Op::transpose:
      return of_transpose;
    case Op::broadcast:
      return of_broadcast;
    case Op::slice:
      return of_slice;
    case Op::pad:
      return of_pad;
    case Op::concatenate:
      return of_concatenate;
    case Op::take:
    case Op::take_grad:
      return of_take;
    case Op::matmul:
      return of_matmul;
    case Op::conv2d:
    case Op::conv2d_grad_input:
    case Op::conv2d_grad_filter:
    case Op::grouped_conv2d:
    case Op::grouped_conv2d_grad_input:
    case Op::grouped_conv2d_grad_filter:
      return of_convolution;
    case Op::max_pool:
      return of_max_pool;
    case Op::max_pool_grad:
      return of_max_pool_grad;
    case Op::average_pool:
    case Op::average_pool_grad:
      return of_average_pool;
    case Op::softmax_cross_entropy:
      return of_cross_entropy;
    default:
      // A reduction over several axes is taped as a whole, and the gradient of batch_norm covers the moments.
      return nullptr;
  }
}

}  // namespace oribi::detail
