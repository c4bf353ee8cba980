#include <cmath>

#include "core/settings_state.hpp"
#include "ops/apply.hpp"
#include "oribi/autograd.hpp"
#include "oribi/backend/dispatch.hpp"
#include "oribi/backend/elementwise_math.hpp"

namespace oribi {
namespace {

using backend::Binary;
using detail::Backward;

bool can_hold(DType dtype, double number) {
  return is_floating(dtype) || backend::dispatch(detail::backend_type(dtype), [&]<class T>() {
           return static_cast<double>(backend::convert<T>(number)) == number;
         });
}

DType common_type(std::string_view name, const Operand& a, const Operand& b) {
  if (a.number() && b.number()) detail::fail(name, ": at least one side must be a tensor");
  if (!a.number() && !b.number()) return detail::promote(a.tensor().dtype(), b.tensor().dtype());
  const DType dtype = (a.number() ? b : a).tensor().dtype();
  return can_hold(dtype, (a.number() ? a : b).number().value_or(0)) ? dtype : detail::floatx();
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

Tensor with_number(Binary kind, const Tensor& x, double number, bool reversed) {
  detail::OpCall call{backend::op_binary_scalar,
                      {x},
                      {detail::spec_of(x)},
                      detail::attributes(backend::BinaryScalar{kind, number, reversed ? 1 : 0})};
  if (kind < Binary::equal) {
    call.gradient = [=](const Backward& b) {
      return std::vector{reversed ? partial(kind, 1, number, b.inputs[0], b.outputs[0], b.dy)
                                  : partial(kind, 0, b.inputs[0], number, b.outputs[0], b.dy)};
    };
  }
  return detail::apply(std::move(call));
}

Tensor binary(std::string_view name, Binary kind, const Operand& left, const Operand& right) {
  DType dtype = common_type(name, left, right);
  if ((kind == Binary::divide || kind == Binary::power) && !is_floating(dtype)) dtype = detail::floatx();
  if (const auto& number = left.number()) return with_number(kind, cast(right.tensor(), dtype), *number, true);
  if (const auto& number = right.number()) return with_number(kind, cast(left.tensor(), dtype), *number, false);

  const Shape shape = detail::broadcast_shapes(name, left.tensor().shape(), right.tensor().shape());
  detail::OpCall call{backend::op_binary,
                      {cast(left.tensor(), dtype), cast(right.tensor(), dtype)},
                      {{shape, dtype}},
                      detail::attributes(kind)};
  if (kind < Binary::equal) {
    call.gradient = [=](const Backward& b) {
      std::vector<Tensor> parts(2);
      for (const int side : {0, 1}) {
        if (!b.needs[side]) continue;
        parts[side] =
            detail::sum_to(partial(kind, side, b.inputs[0], b.inputs[1], b.outputs[0], b.dy), b.inputs[side].shape());
      }
      return parts;
    };
  }
  return detail::apply(std::move(call));
}

}  // namespace

Tensor operator+(const Operand& a, const Operand& b) { return binary("add", Binary::add, a, b); }
Tensor operator-(const Operand& a, const Operand& b) { return binary("subtract", Binary::subtract, a, b); }
Tensor operator*(const Operand& a, const Operand& b) { return binary("multiply", Binary::multiply, a, b); }
Tensor operator/(const Operand& a, const Operand& b) { return binary("divide", Binary::divide, a, b); }
Tensor operator-(const Tensor& x) { return x * -1; }
Tensor power(const Operand& base, const Operand& exponent) { return binary("power", Binary::power, base, exponent); }
Tensor maximum(const Operand& a, const Operand& b) { return binary("maximum", Binary::maximum, a, b); }
Tensor minimum(const Operand& a, const Operand& b) { return binary("minimum", Binary::minimum, a, b); }
Tensor equal(const Operand& a, const Operand& b) { return binary("equal", Binary::equal, a, b); }
Tensor not_equal(const Operand& a, const Operand& b) { return binary("not_equal", Binary::not_equal, a, b); }
Tensor less(const Operand& a, const Operand& b) { return binary("less", Binary::less, a, b); }
Tensor less_equal(const Operand& a, const Operand& b) { return binary("less_equal", Binary::less_equal, a, b); }
Tensor greater(const Operand& a, const Operand& b) { return binary("greater", Binary::less, b, a); }
Tensor greater_equal(const Operand& a, const Operand& b) { return binary("greater_equal", Binary::less_equal, b, a); }

// The whole gradient passes at the bounds, as in Keras; maximum and minimum would halve it there.
Tensor clip(const Tensor& x, double lowest, double highest) {
  if (!(lowest <= highest)) detail::fail("clip: the lowest value ", lowest, " is above the highest, ", highest);

  Tensor clipped = minimum(maximum(stop_gradient(x), lowest), highest);
  detail::record_gradient(
      {x}, {clipped}, [](const Backward& b) { return std::vector{where(equal(b.inputs[0], b.outputs[0]), b.dy, 0)}; });
  return clipped;
}

Tensor where(const Tensor& condition, const Operand& a, const Operand& b) {
  const DType dtype = a.number() && b.number() ? detail::floatx() : common_type("where", a, b);
  const auto tensor_of = [&](const Operand& side) {
    return side.number() ? full({}, side.number().value_or(0), dtype, condition.device()) : cast(side.tensor(), dtype);
  };
  std::vector inputs{condition.dtype() == dtype ? condition : cast(not_equal(condition, 0), dtype), tensor_of(a),
                     tensor_of(b)};
  Shape shape;
  for (const Tensor& input : inputs) shape = detail::broadcast_shapes("where", shape, input.shape());
  for (Tensor& input : inputs) input = broadcast_to(input, shape);
  return detail::apply(
      {.op = backend::op_where, .inputs = inputs, .outputs = {{shape, dtype}}, .gradient = [](const Backward& back) {
         const Tensor& picks = back.inputs[0];
         return std::vector{Tensor(), back.needs[1] ? where(picks, back.dy, 0) : Tensor(),
                            back.needs[2] ? where(picks, 0, back.dy) : Tensor()};
       }});
}

}  // namespace oribi
