// Operators that pick or replace values by index.
#include <algorithm>
#include <array>
#include <limits>
#include <optional>

#include "apply.hpp"
#include "indices.hpp"
#include "interpreter.hpp"
#include "tracer.hpp"

namespace oribi::detail::onnx {
namespace {

/// Indices into an axis of this length. A trace cannot throw, so there one that is out of range becomes hugely
/// negative, and stays so whatever is added to it.
Tensor checked_places(const Tensor& indices, std::int64_t length) {
  std::optional<SuspendTracing> on_host;
  if (!is_traced(indices) && indices.device().is_cpu()) on_host.emplace();
  Tensor places = wrapped(indices, length);
  check_indices("the index", places, length);
  if (!is_traced(places)) return places;
  return where(less(places, static_cast<double>(length)) * greater_equal(places, 0), places, -0x1p31);
}

/// The rows of a table. Floats are NaN for a negative place.
Tensor rows_at(const Tensor& table, const Tensor& places) {
  Tensor rows = take(table, places);
  if (!is_floating(table.dtype()) || !is_traced(places)) return rows;
  Tensor poison = cast(where(less(places, 0), std::numeric_limits<double>::quiet_NaN(), 0), table.dtype());
  while (poison.rank() < rows.rank()) poison = expand_dims(poison, -1);
  return rows + poison;
}

/// 0, 1, ... along one axis of a shape, times `stride`.
Tensor places_along(const Shape& shape, int axis, std::int64_t stride) {
  Shape alone(Integers(shape.rank() - axis, 1));
  alone[0] = shape[axis];
  return reshape(arange(shape[axis], DType::int64), alone) * static_cast<double>(stride);
}

Values gathered(const Call& c) {
  const Value& x = c[0];
  const int axis = c.axis(0);
  const Shape shape = x.shape();
  Shape result = shape.erase(axis);
  for (int i = 0; i < c[1].rank(); ++i) result = result.insert(axis + i, c[1].shape()[i]);
  if (c[1].source == Source::known && c[1].memory.size() == 1) {
    const std::int64_t index = c.integers(1)[0];
    return x.sliced(axis, index < 0 ? index + shape[axis] : index, 1).reshaped(result);
  }
  if (axis == 0) return rows_at(x.plain(), checked_places(c[1].plain(), shape[0]));
  Order first = x.order;
  std::swap(first[0], first[x.place(axis)]);
  const Tensor rows =
      rows_at(x.in_order(first), checked_places(reshape(c[1].plain(), {c[1].memory.size()}), shape[axis]));
  return x.with(Value(rows, first).in_order(x.order)).reshaped(result);
}

/// For each of the indices, its place among the values of `shape`.
Tensor places_of_elements(const Shape& shape, const Tensor& indices, int along) {
  if (indices.rank() != shape.rank()) fail("indices of shape ", indices.shape(), " do not suit shape ", shape);
  Tensor places = checked_places(indices, shape[along]) * static_cast<double>(extent(shape, along + 1, shape.rank()));
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (axis == along) continue;
    if (indices.shape()[axis] > shape[axis]) fail("indices of shape ", indices.shape(), " do not suit shape ", shape);
    places = places + places_along(indices.shape(), axis, extent(shape, axis + 1, shape.rank()));
  }
  return places;
}

/// For each tuple of indices, its place among the first axes of `shape`.
Tensor places_of_tuples(const Shape& shape, const Tensor& tuples, std::int64_t batch_axes) {
  const Shape outer = tuples.shape().erase(-1);
  if (batch_axes < 0 || batch_axes > outer.rank() || batch_axes + tuples.shape()[-1] > shape.rank() ||
      !std::equal(outer.begin(), outer.begin() + batch_axes, shape.begin())) {
    fail("indices of shape ", tuples.shape(), " do not suit shape ", shape);
  }
  const auto end = static_cast<int>(batch_axes + tuples.shape()[-1]);
  Tensor places = zeros(outer, DType::int64);
  for (int axis = 0; axis < end; ++axis) {
    const std::int64_t stride = extent(shape, axis + 1, end);
    const std::int64_t column = axis - batch_axes;
    places = places + (column < 0 ? places_along(outer, axis, stride)
                                  : checked_places(squeeze(slice(tuples, -1, column, column + 1), -1), shape[axis]) *
                                        static_cast<double>(stride));
  }
  return places;
}

/// With its first axes as one.
Tensor as_table(const Tensor& x, std::int64_t axes) {
  const Shape& shape = x.shape();
  return reshape(
      x, Shape(Integers(shape.begin() + axes, shape.end())).insert(0, extent(shape, 0, static_cast<int>(axes))));
}

Values gathered_elements(const Call& c) {
  return rows_at(as_table(c[0].plain(), c[0].rank()), places_of_elements(c[0].shape(), c[1].plain(), c.axis(0)));
}

Values gathered_by_tuples(const Call& c) {
  const std::int64_t batch_axes = c.integer("batch_dims", 0);
  const Tensor places = places_of_tuples(c[0].shape(), c[1].plain(), batch_axes);
  return rows_at(as_table(c[0].plain(), batch_axes + c[1].shape()[-1]), places);
}

Tensor indices_on_host(const Call& c) { return {c[1].shape(), c.integers(1)}; }

/// Each round takes at most one update to each row, so that rows that are named twice get both.
Tensor with_updates(const Call& c, Tensor table, const std::vector<double>& places) {
  const int reduction = c.choice("reduction", {"none", "add", "mul", "max", "min"});
  const std::int64_t rows = table.shape()[0];
  const Tensor updates = reshape(c[2].plain(), table.shape().erase(0).insert(0, std::ssize(places)));
  std::vector<Tensor> rounds;
  std::unordered_map<std::int64_t, std::size_t> uses;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const auto row = static_cast<std::int64_t>(places[i]);
    const std::size_t round = reduction == 0 ? 0 : uses[row]++;
    if (round == rounds.size()) {
      c.interpreter->count_steps(1 + (rows >> 8));
      rounds.push_back(arange(rows, DType::int64));
    }
    rounds[round].data<std::int64_t>()[row] = rows + static_cast<std::int64_t>(i);
  }
  for (const Tensor& sources : rounds) {
    const Tensor next = take(concatenate({table, updates}), sources.clone());
    Tensor is_new = greater_equal(sources.clone(), static_cast<double>(rows));
    while (is_new.rank() < table.rank()) is_new = expand_dims(is_new, -1);
    if (reduction == 0) table = next;
    if (reduction == 1 || reduction == 2) table = where(is_new, reduction == 1 ? table + next : table * next, table);
    if (reduction > 2) table = reduction == 3 ? maximum(table, next) : minimum(table, next);
  }
  return reshape(table, c[0].shape());
}

/// Only sums need no order, and so no places on the host. A negative place makes all of them NaN.
Tensor with_sums(const Tensor& table, const Tensor& places, const Tensor& updates) {
  const Tensor rows = reshape(updates, table.shape().erase(0).insert(0, places.size()));
  const Tensor poison = cast(where(less(min(places), 0), std::numeric_limits<double>::quiet_NaN(), 0), table.dtype());
  return table + apply({backend::Op::take_grad, {rows, cast(maximum(places, 0), DType::int32)}, {spec_of(table)}}) +
         poison;
}

template <bool by_tuples>
Values scattered(const Call& c) {
  const auto places_of = [&](const Tensor& indices) {
    return by_tuples ? places_of_tuples(c[0].shape(), indices, 0)
                     : places_of_elements(c[0].shape(), indices, c.axis(0));
  };
  const Tensor table = as_table(c[0].plain(), by_tuples ? c[1].shape()[-1] : c[0].rank());
  if (is_traced(c[1].memory) && is_floating(table.dtype()) && c.node->attributes.get("reduction", "") == "add")
    return reshape(with_sums(table, reshape(places_of(c[1].plain()), {-1}), c[2].plain()), c[0].shape());
  const Tensor indices = indices_on_host(c);
  const std::vector<double> places = [&] {
    const SuspendTracing on_host;
    return places_of(indices).values();
  }();
  return with_updates(c, table, places);
}

Values one_hot_rows(const Call& c) {
  const int axis = checked_axis(c.integer("axis", -1), c[0].rank() + 1);
  if (c.integers(1).size() != 1 || c[2].shape() != Shape{2}) fail("it needs one depth and two values");
  const std::int64_t depth = c.integers(1)[0];
  const Tensor indices = expand_dims(wrapped(c[0].plain(), depth), axis);
  Shape shape = indices.shape();
  shape[axis] = depth;
  return where(equal(indices, places_along(shape, axis, 1)), c[2].memory[1], c[2].memory[0]);
}

Integers places_of_nonzero(const Call& c, std::size_t input) {
  const std::vector<double> values = c.numbers(input);
  Integers places;
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    if (values[i] != 0) places.push_back(i);
  }
  return places;
}

Values nonzero_indices(const Call& c) {
  const Shape shape = c[0].shape();
  const Integers places = places_of_nonzero(c, 0);
  Integers indices;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    for (const std::int64_t place : places)
      indices.push_back(place / extent(shape, axis + 1, shape.rank()) % shape[axis]);
  }
  return Tensor({shape.rank(), std::ssize(places)}, indices);
}

Values compressed(const Call& c) {
  const Integers places = places_of_nonzero(c, 1);
  const Tensor indices({std::ssize(places)}, places);
  return c.has("axis") ? c[0].taken(c.axis(0), indices) : c[0].reshaped({c[0].memory.size()}).taken(0, indices);
}

Values reversed_sequences(const Call& c) {
  const Shape shape = c[0].shape();
  const Order axes = checked_axes({c.integer("time_axis", 0), c.integer("batch_axis", 1)}, 2);
  const Shape pair{shape[0], shape[1]};
  const Tensor steps = places_along(pair, axes[0], 1);
  const Tensor lengths = reshape(c[1].plain(), axes[1] == 0 ? Shape{pair[0], 1} : Shape{1, pair[1]});
  const Tensor sources = where(less(steps, lengths), lengths - 1 - steps, steps);
  return rows_at(as_table(c[0].plain(), 2), places_of_elements(pair, sources, axes[0]));
}

constexpr auto indexing_table = std::to_array<Operator>({
    {"Compress", compressed, any_reach, "axis", 0b10},
    {"Gather", gathered, any_reach, "axis"},
    {"GatherElements", gathered_elements, any_reach, "axis"},
    {"GatherND", gathered_by_tuples, any_reach, "batch_dims"},
    {"NonZero", nonzero_indices, any_reach, "", 0b1},
    {"OneHot", one_hot_rows, any_reach, "axis", 0b110},
    {"ReverseSequence", reversed_sequences, any_reach, "batch_axis time_axis"},
    {"ScatterElements", scattered<false>, any_reach, "axis reduction", 0b10},
    {"ScatterND", scattered<true>, any_reach, "reduction", 0b10},
});

}  // namespace

std::span<const Operator> indexing_operators() { return indexing_table; }

}  // namespace oribi::detail::onnx
