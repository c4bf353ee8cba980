#include "oribi/backend/definitions.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "oribi/backend/random_bits.hpp"

namespace oribi::backend {
namespace {

Value scaled(Value x, double scale) { return scale == 1 ? x : x * x.like(scale); }

Value read_broadcast(const Site& at, std::int64_t input) {
  return at.read(input, at.builder->remap(at.element, Path::broadcast(at.output(), at.input(input))));
}

Value define_map(const Site& at) {
  ExpressionBuilder& builder = *at.builder;
  const Attributes& attributes = at.node->attributes;
  const Type type = computed(at.output().type);
  const Value x = read_broadcast(at, 0);
  switch (at.node->op) {
    case Op::affine: {
      const auto [scale, offset] = attributes.as<Affine>();
      const Value product = scaled(cast(x, type), scale);
      return offset == 0 ? product : product + product.like(offset);
    }
    case Op::unary:
      return apply(attributes.as<Unary>(), x);
    case Op::binary:
      return apply(attributes.as<Binary>(), x, read_broadcast(at, 1));
    case Op::binary_scalar: {
      const auto [kind, number, reversed] = attributes.as<BinaryScalar>();
      if (reversed != 0) return apply(kind, x.like(number), x);
      return kind == Binary::power && number == 2 ? x * x : apply(kind, x, x.like(number));
    }
    case Op::where: {
      const Value if_true = read_broadcast(at, 1);
      return where(x, if_true, read_broadcast(at, 2));
    }
    case Op::relu_grad:
      return builder.add(Code::mask, type, {scaled(x, attributes.as<double>()), read_broadcast(at, 1)});
    case Op::dropout: {
      const auto rate = attributes.as<double>();
      const Value threshold = builder.integer(drop_threshold(rate), Type::int64);
      const Value keeps = builder.add(Code::keeps, type, {read_broadcast(at, 1), at.element, threshold});
      return builder.add(Code::mask, type, {scaled(x, 1 / (1 - rate)), keeps});
    }
    case Op::uniform:
      return builder.add(Code::uniform, type, {x, at.element});
    default:
      return cast(x, type);
  }
}

/// An index of an (outer, width) array, as its row and its column.
std::pair<Value, Value> split(Value index, std::int64_t outer, std::int64_t width) {
  ExpressionBuilder& builder = *index.builder;
  return {builder.remap(index, {0, {{width, 0}, {outer, 1}}}), builder.remap(index, {0, {{width, 1}, {outer, 0}}})};
}

Value read_or(const Site& at, std::int64_t input, Value index, Value is_there, Value otherwise) {
  return where(is_there, at.read(input, guard(index, is_there)), otherwise);
}

Value define_pad(const Site& at, Value zero) {
  ExpressionBuilder& builder = *at.builder;
  const BufferView& x = at.input(0);
  const BufferView& y = at.output();
  const auto region = at.node->attributes.as<Region>();
  Value index = builder.integer(0);
  Value is_there = builder.integer(1);
  std::vector<Path::Axis> untouched;
  for (std::int64_t axis = y.rank; axis-- > 0;) {
    const std::int64_t length = y.dims[axis];
    const std::int64_t step = region.step[axis];
    const bool is_whole = x.dims[axis] == length && step == 1;
    untouched.push_back({length, is_whole ? stride_of(x, axis) : 0});
    if (is_whole) continue;
    const std::int64_t sign = step < 0 ? -1 : 1;
    const std::int64_t inner = stride_of(y, axis);
    const Value distance = builder.remap(
        at.element, {-sign * region.start[axis], {{inner, 0}, {length, sign}, {y.size() / inner / length, 0}}});
    const Value is_near = within(distance, x.dims[axis] * step * sign);
    Value entry = distance;
    is_there = is_there * is_near;
    if (step * sign > 1) {
      const auto [whole, rest] = split(guard(distance, is_near), x.dims[axis], step * sign);
      entry = whole;
      is_there = is_there * within(rest, 1);
    }
    index = index + (entry * stride_of(x, axis));
  }
  return read_or(at, 0, index + builder.remap(at.element, {0, untouched}), is_there, zero);
}

Value define_concatenate(const Site& at, Value value) {
  const auto [row, column] = split(at.element, at.output().dims[0], at.output().dims[1]);
  std::int64_t first = 0;
  for (std::int64_t part = 0; part < at.node->inputs.count; ++part) {
    const std::int64_t width = at.input(part).dims[1];
    const Value own = column + -first;
    value = read_or(at, part, (row * width) + own, within(own, width), value);
    first += width;
  }
  return value;
}

Value define_take(const Site& at, Value zero) {
  const std::int64_t rows = at.input(0).dims[0];
  const std::int64_t width = at.input(0).size() / rows;
  auto [entry, column] = split(at.element, at.output().size() / width, width);
  if (at.node->op == Op::take_batch) {
    entry = entry + cast(at.read(2, at.builder->integer(0)), Type::index);
    entry = guard(entry, within(entry, at.input(1).size()));
  }
  const Value row = cast(at.read(1, entry), Type::index);
  const Value is_there = within(row, rows);
  return where(is_there, at.read(0, (guard(row, is_there) * width) + column), zero);
}

Value define_movement(const Site& at) {
  const Attributes& attributes = at.node->attributes;
  const Value zero = at.builder->constant(0, computed(at.output().type));
  const auto read_along = [&](const Path& path) { return at.read(0, at.builder->remap(at.element, path)); };
  switch (at.node->op) {
    case Op::transpose:
      return read_along(Path::transposed(at.input(0), attributes.as<Permutation>()));
    case Op::broadcast:
      return read_broadcast(at, 0);
    case Op::slice:
      return read_along(Path::inside(at.output(), at.input(0), attributes.as<Region>()));
    case Op::pad:
      return define_pad(at, zero);
    case Op::concatenate:
      return define_concatenate(at, zero);
    default:
      return define_take(at, zero);
  }
}

Value define_reduce(const Site& at) {
  const auto kind = at.node->attributes.as<Reduce>();
  const Value x = at.read(0, at.element);
  if (kind != Reduce::argmax) return at.reduce(kind, x);
  const Value wins = apply(Binary::equal, x, at.reduce(Reduce::max, x)) + apply(Binary::not_equal, x, x);
  return at.reduce(Reduce::min, cast(at.position, Type::int32), wins);
}

/// Sums the distances from a rough mean, which keep their digits even when the mean dwarfs the spread.
std::vector<Value> define_moments(const Site& at) {
  const auto [outer, rows, channels] = domain_of(*at.node);
  const auto sample = [&, rows = rows, channels = channels](std::int64_t seventh) {
    return scaled(at.read(0, at.row + (rows * seventh / 7 * channels)), 0.25);
  };
  const auto moments_of = [&](Value distance) {
    const Value shift = at.reduce(Reduce::mean, distance);
    return std::vector{shift, apply(Unary::relu, at.reduce(Reduce::mean, distance * distance) - (shift * shift))};
  };
  // Such values have lost more digits than their squares do. Without a look ahead, the sums can be an epilogue.
  if (at.input(0).type == Type::bfloat16) return moments_of(at.read(0, at.element));
  // Far apart, since one alone, such as an image's corner, may be unlike the rest.
  Value origin = sample(1);
  for (const std::int64_t seventh : {2, 4, 6}) origin = origin + sample(seventh);
  const std::vector<Value> moments = moments_of(at.read(0, at.element) - origin);
  return {origin + moments[0], moments[1]};
}

Value define_cross_entropy(const Site& at) {
  const bool is_gradient = at.node->op == Op::softmax_cross_entropy_grad;
  const std::int64_t first = is_gradient ? 1 : 0;
  const Value logit = at.read(first, at.element);
  const Value shifted = logit - at.reduce(Reduce::max, logit);
  const Value power = apply(Unary::exp, shifted);
  const Value total = at.reduce(Reduce::sum, power);
  if (at.input(first + 1).type != Type::int32) {
    const Value target = at.read(first + 1, at.element);
    if (!is_gradient) return at.reduce(Reduce::sum, target * (apply(Unary::log, total) - shifted));
    const Value share = at.reduce(Reduce::sum, target) / total;
    return at.read(0, at.row) * ((power * share) - target);
  }
  const Value label = at.read(first + 1, at.row);
  const Value is_label = apply(Binary::equal, cast(at.position, Type::int32), label);
  if (is_gradient) return at.read(0, at.row) * ((power / total) - cast(is_label, power.type()));
  const Value loss = apply(Unary::log, total) - at.reduce(Reduce::sum, shifted, is_label);
  return where(within(cast(label, Type::index), at.input(0).last_dim()), loss,
               loss.like(std::numeric_limits<double>::quiet_NaN()));
}

struct MatmulSides {
  std::int64_t batch, m, n, k;
  bool turns_a, turns_b;

  explicit MatmulSides(const Node& node)
      : batch(node.outputs[0].rank == 3 ? node.outputs[0].dims[0] : 1),
        m(node.outputs[0].dims[node.outputs[0].rank - 2]),
        n(node.outputs[0].last_dim()),
        k(node.inputs[0].size() / batch / m),
        turns_a(node.attributes.as<Matmul>().transpose_a != 0),
        turns_b(node.attributes.as<Matmul>().transpose_b != 0) {}

  /// Then the rows of a product with one column lie side by side, as its left factor's do.
  bool sums_down() const { return n == 1 && turns_a; }
};

Value define_matmul(const Site& at) {
  const MatmulSides sides(*at.node);
  const auto [batch, m, n, k, turns_a, turns_b] = sides;
  std::vector<Path::Axis> a{{n, 0}, {k, turns_a ? m : 1}, {m, turns_a ? 1 : k}, {batch, m * k}};
  std::vector<Path::Axis> b{{n, turns_b ? k : 1}, {k, turns_b ? 1 : n}, {m, 0}, {batch, k * n}};
  if (sides.sums_down()) {
    std::swap(a[1], a[2]);
    std::swap(b[1], b[2]);
  }
  const Value left = at.read(0, at.builder->remap(at.element, {0, a}));
  return at.reduce(Reduce::sum, left * at.read(1, at.builder->remap(at.element, {0, b})));
}

std::vector<Value> define_state(const Site& at) {
  ExpressionBuilder& builder = *at.builder;
  const BufferView& state = at.node->outputs[at.node->outputs.count - 1];
  const auto add_to = [&](std::int64_t entry, Value amount) {
    const Value old = builder.load(state, builder.integer(entry));
    builder.store(state, builder.integer(entry), old + amount);
    return old;
  };
  switch (at.node->op) {
    case Op::advance:
      add_to(0, builder.integer(at.node->attributes.as<std::int64_t>(), Type::int64));
      return {};
    case Op::next_key:
      return {builder.add(Code::derive_key, Type::int64,
                          {builder.load(state, builder.integer(0)), add_to(1, builder.integer(1, Type::int64))})};
    case Op::accumulate:
      add_to(0, at.reduce(Reduce::sum, cast(at.read(0, at.element), Type::float64)));
      add_to(1, builder.constant(static_cast<double>(at.input(0).size()), Type::float64));
      return {};
    default: {
      const auto [kept, added] = at.node->attributes.as<Blend>();
      const Value old = scaled(builder.load(state, at.element), kept);
      builder.store(state, at.element, old + scaled(at.read(0, at.element), added));
      return {};
    }
  }
}

}  // namespace

Value Site::reduce(Reduce kind, Value value, Value condition) const {
  if (domain_of(*node).length > 1)
    return builder->add(Code::reduce, value.type(), {value, condition}, static_cast<std::int64_t>(kind));
  return condition.number < 0 ? value : where(condition, value, value.like(0));
}

Domain domain_of(const Node& node) {
  if (is_convolution(node.op) || is_pool(node.op)) return domain_of_window(node);
  switch (node.op) {
    case Op::reduce:
      return {node.inputs[0].dims[0], node.inputs[0].dims[1], node.inputs[0].dims[2]};
    case Op::moments:
      return by_channel(node.inputs[0]);
    case Op::softmax_cross_entropy:
    case Op::softmax_cross_entropy_grad: {
      const BufferView& logits = node.inputs[node.inputs.count - 2];
      return {logits.size() / logits.last_dim(), logits.last_dim(), 1};
    }
    case Op::matmul: {
      const MatmulSides sides(node);
      return sides.sums_down() ? Domain{sides.batch, sides.k, sides.m}
                               : Domain{sides.batch * sides.m, sides.k, sides.n};
    }
    case Op::accumulate:
      return {1, node.inputs[0].size(), 1};
    default:
      return {1, 1, node.outputs[0].size()};
  }
}

double uses_of(const Node& node, std::int64_t input) {
  const auto size = static_cast<double>(node.inputs[input].size());
  return static_cast<double>(domain_of(node).size()) /
         (node.op == Op::pad ? static_cast<double>(node.outputs[0].size()) : size);
}

std::vector<Value> define(const Site& site) {
  const Op op = site.node->op;
  if (is_convolution(op) || is_pool(op)) return define_window(site);
  if (class_of(op) == OpClass::map) return {define_map(site)};
  if (class_of(op) == OpClass::movement) return {define_movement(site)};
  if (class_of(op) == OpClass::state && op != Op::optimizer_update) return define_state(site);
  if (op == Op::reduce) return {define_reduce(site)};
  if (op == Op::moments) return define_moments(site);
  if (op == Op::matmul) return {define_matmul(site)};
  if (op == Op::softmax_cross_entropy || op == Op::softmax_cross_entropy_grad) return {define_cross_entropy(site)};
  throw std::logic_error("every backend must claim " + name_of(op));
}

Expression expression_of(Op op, const std::vector<BufferView>& inputs, const BufferView& output,
                         const Attributes& attributes) {
  const Node node{op, "", list_of(inputs), {&output, 1}, attributes};
  ExpressionBuilder builder(can_scatter(node) ? Domain{1, 1, inputs[0].size()} : domain_of(node));
  const auto read = [&](std::int64_t input, Value index) { return builder.load(inputs[input], index); };
  const Site site{&node, &builder, read, builder.row(), builder.position(), builder.element()};
  can_scatter(node) ? scatter(site) : builder.store(output, builder.row(), define(site)[0]);
  return builder.finish(name_of(op, attributes));
}

Expression zeros_in(const BufferView& output) {
  ExpressionBuilder builder({1, 1, output.size()});
  builder.store(output, builder.element(), builder.constant(0, output.type));
  return builder.finish("zeros");
}

Expression plain_epilogue(const BufferView& output) {
  ExpressionBuilder builder({1, 1, output.size()});
  builder.store(output, builder.element(), builder.add(Code::result, computed(output.type)));
  return builder.finish("");
}

Expression after_partial_sums(const PartialSums& sums, const BufferView& bias, const Expression& epilogue) {
  const std::int64_t size = epilogue.domain.size();
  ExpressionBuilder builder({1, sums.count, size});
  Value total = builder.load(sums.values, (builder.position() * sums.stride) + builder.row());
  if (sums.count > 1) total = builder.add(Code::reduce, total.type(), {total}, static_cast<std::int64_t>(Reduce::sum));
  if (bias.buffer >= 0)
    total = total + builder.load(bias, split(builder.row(), size / bias.size(), bias.size()).second);
  builder.append(epilogue, builder.row(), total);
  return builder.finish("partial_sums" + epilogue.suffix());
}

}  // namespace oribi::backend
