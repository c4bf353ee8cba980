// Differentiable functions of tensors. Operands broadcast as in NumPy. Mixed types become the wider one, floats
// before integers; a plain number takes the tensor's type, unless an integer type could not hold it.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "oribi/detail/unary_table.hpp"
#include "oribi/export.h"
#include "oribi/tensor.hpp"

namespace oribi {

/// A tensor or a plain number, as one side of a binary op. At least one side must be a tensor.
class ORIBI_API Operand {
 public:
  Operand(Tensor tensor) : tensor_(std::move(tensor)) {}
  Operand(double number) : number_(number) {}

  const std::optional<double>& number() const { return number_; }
  const Tensor& tensor() const { return tensor_; }

 private:
  Tensor tensor_;
  std::optional<double> number_;
};

ORIBI_API Tensor operator+(const Operand& a, const Operand& b);
ORIBI_API Tensor operator-(const Operand& a, const Operand& b);
ORIBI_API Tensor operator*(const Operand& a, const Operand& b);
/// Integers become floats first, as in `pixels / 255.0`.
ORIBI_API Tensor operator/(const Operand& a, const Operand& b);
ORIBI_API Tensor operator-(const Tensor& x);
/// x * x, so integers keep their type, as in NumPy.
ORIBI_API Tensor square(const Tensor& x);
ORIBI_API Tensor power(const Operand& base, const Operand& exponent);
ORIBI_API Tensor maximum(const Operand& a, const Operand& b);
ORIBI_API Tensor minimum(const Operand& a, const Operand& b);
ORIBI_API Tensor clip(const Tensor& x, double lowest, double highest);

/// Comparisons give 0 or 1 in the operands' type.
ORIBI_API Tensor equal(const Operand& a, const Operand& b);
ORIBI_API Tensor not_equal(const Operand& a, const Operand& b);
ORIBI_API Tensor less(const Operand& a, const Operand& b);
ORIBI_API Tensor less_equal(const Operand& a, const Operand& b);
ORIBI_API Tensor greater(const Operand& a, const Operand& b);
ORIBI_API Tensor greater_equal(const Operand& a, const Operand& b);
/// `a` where the condition is not 0, else `b`.
ORIBI_API Tensor where(const Tensor& condition, const Operand& a, const Operand& b);

/// Floats become integers by truncation, saturating.
ORIBI_API Tensor cast(const Tensor& x, DType dtype);
/// x * scale + offset in one pass. Integers become floats first, here and in the functions below.
ORIBI_API Tensor affine(const Tensor& x, double scale, double offset = 0);
/// exp, log, sqrt, tanh, relu and the others of that table.
#define ORIBI_DECLARE(name, value, gradient) ORIBI_API Tensor name(const Tensor& x);
ORIBI_UNARY_TABLE(ORIBI_DECLARE)
#undef ORIBI_DECLARE
ORIBI_API Tensor abs(const Tensor& x);

/// The axes to reduce: one, several, or by default all.
class ORIBI_API Axes {
 public:
  Axes() = default;
  Axes(int axis) : axes_(std::vector<int>{axis}) {}
  Axes(std::initializer_list<int> axes) : axes_(axes) {}
  Axes(std::vector<int> axes) : axes_(std::move(axes)) {}

  const std::optional<std::vector<int>>& list() const { return axes_; }

 private:
  std::optional<std::vector<int>> axes_;
};

/// Bytes are summed as int64.
ORIBI_API Tensor sum(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
ORIBI_API Tensor mean(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
/// Equal extremes share the gradient.
ORIBI_API Tensor max(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
ORIBI_API Tensor min(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
/// The int32 position of the first maximum.
ORIBI_API Tensor argmax(const Tensor& x, int axis = -1);

/// As NumPy's: the last two axes multiply and the others broadcast; a vector is a row on the left, a column on the
/// right.
ORIBI_API Tensor matmul(const Tensor& a, const Tensor& b);

/// Shares x's memory. One length may be -1, for "the rest".
ORIBI_API Tensor reshape(const Tensor& x, const Shape& shape);
ORIBI_API Tensor expand_dims(const Tensor& x, int axis);
ORIBI_API Tensor squeeze(const Tensor& x, int axis);
/// Axis i of the result is axis `axes[i]` of x; by default they are reversed.
ORIBI_API Tensor transpose(const Tensor& x, const std::vector<int>& axes = {});
ORIBI_API Tensor broadcast_to(const Tensor& x, const Shape& shape);
/// Entries begin, begin + step, ... before `end` of one axis. Negative bounds count from its end.
ORIBI_API Tensor slice(const Tensor& x, int axis, std::int64_t begin, std::int64_t end, std::int64_t step = 1);
ORIBI_API Tensor flip(const Tensor& x, int axis);
/// Adds zeros: one (before, after) pair for each axis.
ORIBI_API Tensor pad(const Tensor& x, const std::vector<std::pair<std::int64_t, std::int64_t>>& widths);
ORIBI_API Tensor concatenate(const std::vector<Tensor>& parts, int axis = 0);
ORIBI_API Tensor stack(const std::vector<Tensor>& parts, int axis = 0);
/// Entries of the first axis. The result's shape is that of `indices`, then that of an entry.
ORIBI_API Tensor take(const Tensor& x, const Tensor& indices);
/// Adds a last axis of length `classes`.
ORIBI_API Tensor one_hot(const Tensor& labels, std::int64_t classes, DType dtype = DType::float32);

}  // namespace oribi
