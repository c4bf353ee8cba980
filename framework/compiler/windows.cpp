// Pools and convolutions as reductions. A row is one result, and its positions are the terms that it takes.
#include <algorithm>

#include "oribi/backend/definitions.hpp"

namespace oribi::backend {
namespace {

/// One direction in which a window slides.
struct Slide {
  std::int64_t cells, windows, taps, stride, dilation, pad;

  /// A cell of the input, a window over it, and the tap by which that reads it.
  struct Contact {
    Value cell, window, tap, exists;
  };

  bool stays_inside() const { return pad == 0 && ((windows - 1) * stride) + ((taps - 1) * dilation) < cells; }
  /// Strided windows skip most taps, so a gradient then counts windows instead.
  bool counts_windows() const { return stride > 1 && dilation == 1; }
  /// The most windows over one cell.
  std::int64_t overlap() const { return counts_windows() ? ceil_div(taps, stride) : taps; }

  Contact under(Value window, Value tap) const {
    const Value cell = (window * stride) + -pad + (tap * dilation);
    return {cell, window, tap, stays_inside() ? cell.like(1) : within(cell, cells)};
  }

  /// For a `turn` below `overlap()`.
  Contact over(Value cell, Value turn) const {
    const Value padded = cell + pad;
    const auto in_strides = [&](Value reach) {
      return stride == 1 ? reach : reach.builder->remap(reach, {0, {{stride, 0}, {cells + pad + 1, 1}}});
    };
    if (counts_windows()) {
      const Value window = in_strides(padded) - turn;
      const Value tap = padded - (window * stride);
      return {cell, window, tap, within(window, windows) * (taps % stride == 0 ? cell.like(1) : within(tap, taps))};
    }
    const Value reach = padded - (turn * dilation);
    const Value is_near = within(reach, windows * stride);
    if (stride == 1) return {cell, reach, turn, is_near};
    const Value window = in_strides(guard(reach, is_near));
    return {cell, window, turn, is_near * within(reach - (window * stride), 1)};
  }
};

/// The images on either side of the forward op, or their gradients.
struct Windows {
  BufferView x, y;
  Slide down{}, across{};
  std::int64_t group_channels = 1, group_filters = 1;

  explicit Windows(const Node& node) {
    const Op op = node.op;
    const bool is_backward = is_input_gradient(op) || op == Op::max_pool_grad || op == Op::average_pool_grad;
    x = is_backward ? node.outputs[0] : node.inputs[is_filter_gradient(op) ? 1 : 0];
    y = is_backward || is_filter_gradient(op) ? node.inputs[0] : node.outputs[0];
    const auto window = node.attributes.as<Window>();
    down = {x.dims[1], y.dims[1], window.height, window.stride_h, window.dilation_h, window.pad_top};
    across = {x.dims[2], y.dims[2], window.width, window.stride_w, window.dilation_w, window.pad_left};
    if (is_pool(op)) return;
    group_channels = (is_filter_gradient(op) ? node.outputs[0] : node.inputs[1]).dims[2];
    group_filters = y.dims[3] / (x.dims[3] / group_channels);
  }

  /// The first channel or filter of the group that one of the others belongs to.
  Value first_in_group(Value member, std::int64_t members, std::int64_t others) const {
    return member.builder->remap(member, {0, {{members, 0}, {x.dims[3] / group_channels, others}}});
  }
};

/// Outermost first.
std::vector<Value> coordinates(Value index, const std::vector<std::int64_t>& lengths) {
  std::vector<Value> all;
  for (std::size_t own = 0; own < lengths.size(); ++own) {
    std::vector<Path::Axis> axes;
    for (std::size_t axis = lengths.size(); axis-- > 0;) axes.push_back({lengths[axis], axis == own ? 1 : 0});
    all.push_back(index.builder->remap(index, {0, axes}));
  }
  return all;
}

std::vector<Value> coordinates(Value index, const BufferView& images) {
  return coordinates(index, std::vector(images.dims.begin(), images.dims.begin() + 4));
}

Value index_in(const BufferView& images, Value image, Value row, Value column, Value channel) {
  return (((((image * images.dims[1]) + row) * images.dims[2]) + column) * images.dims[3]) + channel;
}

/// One term of a convolution or a pool.
struct Term {
  Value image, channel, filter, own_channel;  ///< The last counts within the group.
  Slide::Contact down, across;

  Value exists() const { return down.exists * across.exists; }
  Value tap(const Windows& w) const { return (down.tap * w.across.taps) + across.tap; }
  Value in_x(const Windows& w) const { return guard(index_in(w.x, image, down.cell, across.cell, channel), exists()); }
  Value in_y(const Windows& w) const {
    return guard(index_in(w.y, image, down.window, across.window, filter), exists());
  }
  Value in_kernel(const Windows& w) const {
    return (((tap(w) * w.group_channels) + own_channel) * w.y.dims[3]) + filter;
  }
};

/// From the coordinates of a result of the forward op, and of a tap and a channel in its window.
Term forward_term(const Windows& w, const std::vector<Value>& result, const std::vector<Value>& tap) {
  return {result[0],
          w.first_in_group(result[3], w.group_filters, w.group_channels) + tap[2],
          result[3],
          tap[2],
          w.down.under(result[1], tap[0]),
          w.across.under(result[2], tap[1])};
}

Term backward_term(const Windows& w, const Site& at) {
  const std::vector<Value> cell = coordinates(at.row, w.x);
  const std::vector<Value> turn = coordinates(at.position, {w.down.overlap(), w.across.overlap(), w.group_filters});
  return {cell[0],
          cell[3],
          w.first_in_group(cell[3], w.group_channels, w.group_filters) + turn[2],
          coordinates(cell[3], {w.x.dims[3] / w.group_channels, w.group_channels})[1],
          w.down.over(cell[1], turn[0]),
          w.across.over(cell[2], turn[1])};
}

/// Divides by the cells of the term's window that lie inside the image.
Value per_cell(Value value, const Windows& w, const Term& term) {
  const auto count = [](const Slide& slide, Value window) {
    if (slide.stays_inside()) return window.like(static_cast<double>(slide.taps));
    const Value first = (window * slide.stride) + -slide.pad;
    return apply(Binary::minimum, first + slide.taps, first.like(static_cast<double>(slide.cells))) -
           apply(Binary::maximum, first, first.like(0));
  };
  const Value rows = count(w.down, term.down.window);
  return value * (value.like(1) / cast(rows * count(w.across, term.across.window), value.type()));
}

Value sum_of_products(const Site& at, const Term& term, Value first, Value second) {
  const Value left = at.read(0, first);
  return at.reduce(Reduce::sum, left * at.read(1, second), term.exists());
}

Value define_filter_gradient(const Site& at, const Windows& w) {
  const std::vector<Value> weight = coordinates(at.row, at.output());
  std::vector<Value> result = coordinates(at.position, {w.y.dims[0], w.y.dims[1], w.y.dims[2]});
  result.push_back(weight[3]);
  const Term term = forward_term(w, result, weight);
  return sum_of_products(at, term, (at.position * w.y.dims[3]) + term.filter, term.in_x(w));
}

Value define_input_gradient(const Site& at, const Windows& w) {
  const Term term = backward_term(w, at);
  if (is_convolution(at.node->op))
    return sum_of_products(at, term, term.in_y(w), guard(term.in_kernel(w), term.exists()));
  const Value dy = at.read(0, term.in_y(w));
  if (at.node->op == Op::average_pool_grad) return at.reduce(Reduce::sum, per_cell(dy, w, term), term.exists());
  const Value argmax = at.read(1, term.in_y(w));
  const Value won = apply(Binary::equal, argmax, cast(term.tap(w), argmax.type()));
  return at.reduce(Reduce::sum, where(won, dy, dy.like(0)), term.exists());
}

}  // namespace

Domain domain_of_window(const Node& node) {
  const Windows w(node);
  const BufferView& result = node.outputs[0];
  if (is_filter_gradient(node.op)) return {1, w.y.size() / w.y.dims[3], result.size()};
  const bool is_forward = result.buffer == w.y.buffer;
  return {result.size() / result.last_dim(),
          is_forward ? w.down.taps * w.across.taps * w.group_channels
                     : w.down.overlap() * w.across.overlap() * w.group_filters,
          result.last_dim()};
}

std::vector<Value> define_window(const Site& at) {
  const Windows w(*at.node);
  const Op op = at.node->op;
  if (is_filter_gradient(op)) return {define_filter_gradient(at, w)};
  if (at.output().buffer != w.y.buffer) return {define_input_gradient(at, w)};
  const Term term = forward_term(w, coordinates(at.row, w.y),
                                 coordinates(at.position, {w.down.taps, w.across.taps, w.group_channels}));
  if (is_convolution(op)) return {sum_of_products(at, term, term.in_x(w), term.in_kernel(w))};
  const Value x = at.read(0, term.in_x(w));
  if (op == Op::average_pool) return {per_cell(at.reduce(Reduce::sum, x, term.exists()), w, term)};
  const Value best = at.reduce(Reduce::max, x, term.exists());
  const Value wins = where(term.exists(), apply(Binary::equal, x, best) + apply(Binary::not_equal, x, x), x.like(0));
  return {best, cast(at.reduce(Reduce::min, cast(at.position, Type::int32), wins), at.node->outputs[1].type)};
}

Expression sum_over_taps(const Node& convolution, const BufferView& terms, const Expression& epilogue) {
  const Windows w(convolution);
  ExpressionBuilder builder({w.y.size() / w.y.dims[3], w.down.taps * w.across.taps, w.y.dims[3]});
  const Term term = forward_term(w, coordinates(builder.row(), w.y),
                                 coordinates(builder.position(), {w.down.taps, w.across.taps, 1}));
  const Value index =
      index_in(terms, term.image, term.down.cell, term.across.cell, (term.tap(w) * w.y.dims[3]) + term.filter);
  const Value sum =
      builder.add(Code::reduce, Type::float32, {builder.load(terms, guard(index, term.exists())), term.exists()},
                  static_cast<std::int64_t>(Reduce::sum));
  builder.append(epilogue, builder.row(), sum);
  return builder.finish("sum_over_taps" + epilogue.suffix());
}

bool can_scatter(const Node& node) {
  const auto window = node.attributes.as<Window>();
  return node.op == Op::max_pool_grad && window.height * window.width <= 4 && window.height == window.stride_h &&
         window.width == window.stride_w && window.pad_top == 0 && window.pad_left == 0;
}

// The last windows also clear the cells that no window covers, and may reach past the image.
void scatter(const Site& at) {
  const Windows w(*at.node);
  const std::vector<Value> own = coordinates(at.element, w.y);
  const Value dy = at.read(0, at.element);
  const Value argmax = at.read(1, at.element);
  const auto reach = [](const Slide& slide) {
    return std::max(slide.taps, slide.cells - ((slide.windows - 1) * slide.stride));
  };
  const auto is_owned = [](const Slide& slide, Value window, std::int64_t tap) {
    if (tap >= slide.taps) return within(window + (1 - slide.windows), 1);
    return ((slide.windows - 1) * slide.stride) + tap < slide.cells ? window.like(1)
                                                                    : within(window, slide.windows - 1);
  };
  const Value corner = index_in(w.x, own[0], own[1] * w.down.stride, own[2] * w.across.stride, own[3]);
  for (std::int64_t r = 0; r < reach(w.down); ++r) {
    for (std::int64_t s = 0; s < reach(w.across); ++s) {
      const Value won = apply(Binary::equal, argmax, argmax.like(static_cast<double>((r * w.across.taps) + s)));
      const Value value = r < w.down.taps && s < w.across.taps ? where(won, dy, dy.like(0)) : dy.like(0);
      const Value is_row = is_owned(w.down, own[1], r);
      at.builder->store(w.x, corner + (((r * w.x.dims[2]) + s) * w.x.dims[3]), value,
                        is_row * is_owned(w.across, own[2], s));
    }
  }
}

}  // namespace oribi::backend
