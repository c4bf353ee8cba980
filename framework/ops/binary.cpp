#include "apply.hpp"
#include "oribi/autograd.hpp"
#include "oribi/backend/dispatch.hpp"
#include "oribi/backend/elementwise_math.hpp"
#include "settings_state.hpp"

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

Tensor with_number(Binary kind, const Tensor& x, double number, bool reversed) {
  const backend::BinaryScalar scalar{kind, number, reversed ? 1 : 0};
  return detail::apply({backend::Op::binary_scalar, {x}, {detail::spec_of(x)}, detail::attributes(scalar)});
}

Tensor binary(std::string_view name, Binary kind, const Operand& left, const Operand& right) {
  DType dtype = common_type(name, left, right);
  if ((kind == Binary::divide || kind == Binary::power) && !is_floating(dtype)) dtype = detail::floatx();
  if (const auto& number = left.number()) return with_number(kind, cast(right.tensor(), dtype), *number, true);
  if (const auto& number = right.number()) return with_number(kind, cast(left.tensor(), dtype), *number, false);

  const Shape shape = detail::broadcast_shapes(name, left.tensor().shape(), right.tensor().shape());
  return detail::apply({backend::Op::binary,
                        {cast(left.tensor(), dtype), cast(right.tensor(), dtype)},
                        {{shape, dtype}},
                        detail::attributes(kind)});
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
  return detail::apply({backend::Op::where, inputs, {{shape, dtype}}});
}

}  // namespace oribi
