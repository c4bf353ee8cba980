#include <algorithm>
#include <array>
#include <cstdint>

#include "epilogue.hpp"
#include "geometry.hpp"
#include "lowering.hpp"
#include "oribi/backend/elementwise_math.hpp"
#include "processor.hpp"

namespace oribi::cpu {
namespace {

/// Channels are pooled this many at a time, on the stack.
constexpr Index pool_lanes = 128;

/// Some channels of one output pixel, and the input under its window.
struct PoolCell {
  Index output;  ///< Flat position of the first channel.
  Index corner;  ///< The same for tap (0, 0) in the input, even if that lies in the padding.
  Index channels;
  Range rows, columns;  ///< The taps inside the image.
};

/// Visits the cells of these output rows, which are numbered through the whole batch.
template <class Visit>
void for_each_cell(const Geometry& geometry, Range lines, const Visit& visit) {
  const Index channels = geometry.channels;
  for (Index line = lines.begin; line < lines.end; ++line) {
    const Index row = line % geometry.rows.output;
    const Index top = line / geometry.rows.output * geometry.rows.input + geometry.rows.origin(row);
    const Range rows = geometry.rows.taps_inside(row);
    for (Index column = 0; column < geometry.columns.output; ++column) {
      const Index output = (line * geometry.columns.output + column) * channels;
      const Index corner = top * geometry.row_size() + geometry.columns.origin(column) * channels;
      const Range columns = geometry.columns.taps_inside(column);
      for (Index first = 0; first < channels; first += pool_lanes) {
        visit(PoolCell{output + first, corner + first, std::min(pool_lanes, channels - first), rows, columns});
      }
    }
  }
}

template <class Winner>
void max_of_cell(const Geometry& geometry, const PoolCell& cell, const float* x, float* y, Winner* winners) {
  std::array<float, pool_lanes> best;
  std::array<std::int32_t, pool_lanes> best_tap;
  bool is_first = true;
  for (Index r = cell.rows.begin; r < cell.rows.end; ++r) {
    for (Index s = cell.columns.begin; s < cell.columns.end; ++s, is_first = false) {
      const float* const values = x + (cell.corner + r * geometry.row_size() + s * geometry.channels);
      const auto tap = static_cast<std::int32_t>(r * geometry.columns.taps + s);
      for (Index c = 0; c < cell.channels; ++c) {
        const bool wins = is_first || beats(values[c], best[c]);
        best[c] = wins ? values[c] : best[c];
        best_tap[c] = wins ? tap : best_tap[c];
      }
    }
  }
  for (Index c = 0; c < cell.channels; ++c) y[cell.output + c] = best[c];
  for (Index c = 0; c < cell.channels; ++c) winners[cell.output + c] = static_cast<Winner>(best_tap[c]);
}

void average_of_cell(const Geometry& geometry, const PoolCell& cell, const float* x, float* y) {
  std::array<double, pool_lanes> sums;
  std::fill_n(sums.begin(), cell.channels, 0.0);
  for (Index r = cell.rows.begin; r < cell.rows.end; ++r) {
    for (Index s = cell.columns.begin; s < cell.columns.end; ++s) {
      const float* const values = x + (cell.corner + r * geometry.row_size() + s * geometry.channels);
      for (Index c = 0; c < cell.channels; ++c) sums[c] += values[c];
    }
  }
  const double share = 1 / static_cast<double>(cell.rows.size() * cell.columns.size());
  for (Index c = 0; c < cell.channels; ++c) y[cell.output + c] = static_cast<float>(sums[c] * share);
}

/// Emits a forward pool whose `fill(launch, geometry, lines, y)` computes some output rows.
template <class Fill>
void emit_pool(ProgramBuilder& builder, const Node& node, Fill fill) {
  const Geometry geometry(node.inputs[0], node.outputs[0], node.attributes.as<Window>());
  const Fusion fusion = fuse_epilogue(builder, node);
  emit(builder, node, fusion, [=, epilogue = fusion.epilogue, threads = threads_of(builder)](const Launch& launch) {
    const FusedOutput<float> y(epilogue, launch);
    const Index line_size = geometry.columns.output * geometry.channels;
    const Index grain = grain_for(geometry.columns.output * geometry.patch_size());
    threads.split(geometry.batch * geometry.rows.output, grain, [&](Range lines) {
      fill(launch, geometry, lines, y.data());
      y.finish({lines.begin * line_size, lines.end * line_size});
    });
  });
}

template <class Winner>
void max_pool_lines(const Geometry& geometry, Range lines, const float* x, float* y, Winner* winners) {
  vectorized([=] {
    for_each_cell(geometry, lines, [&](const PoolCell& cell) { max_of_cell(geometry, cell, x, y, winners); });
  });
}

/// Sums the gradient of these input rows from the windows that cover them, so no two tasks write to one place.
/// `add(output position, tap, cells in the window, input position)` adds one window's share to one pixel.
template <class Add>
void sum_windows(const Geometry& geometry, Range lines, const Add& add) {
  const Slide& rows = geometry.rows;
  const Slide& columns = geometry.columns;
  for (Index line = lines.begin; line < lines.end; ++line) {
    const Index image = line / rows.input;
    const Index row = line % rows.input;
    const Range readers = rows.readers({row, row + 1});
    for (Index i = readers.begin; i < readers.end; ++i) {
      const Index first_tap = (row - rows.origin(i)) * columns.taps;
      for (Index j = 0; j < columns.output; ++j) {
        const Range taps = columns.taps_inside(j);
        const Index output = ((image * rows.output + i) * columns.output + j) * geometry.channels;
        for (Index s = taps.begin; s < taps.end; ++s) {
          add(output, first_tap + s, rows.taps_inside(i).size() * taps.size(),
              (line * columns.input + columns.origin(j) + s) * geometry.channels);
        }
      }
    }
  }
}

template <class Winner>
void add_won(const float* __restrict dy, const Winner* __restrict winners, std::int32_t tap, Index count,
             float* __restrict dx) {
  for (Index c = 0; c < count; ++c) {
    const float gradient = dy[c];
    dx[c] += winners[c] == tap ? gradient : 0.0F;
  }
}

template <class Winner>
void max_pool_grad_lines(const Geometry& geometry, Range lines, const float* dy, const Winner* winners, float* dx) {
  vectorized([=] {
    sum_windows(geometry, lines, [&](Index output, Index tap, Index /*cells*/, Index input) {
      add_won(dy + output, winners + output, static_cast<std::int32_t>(tap), geometry.channels, dx + input);
    });
  });
}

void average_pool_grad_lines(const Geometry& geometry, Range lines, const float* dy, float* dx) {
  vectorized([=] {
    sum_windows(geometry, lines, [&](Index output, Index /*tap*/, Index cells, Index input) {
      const float share = 1 / static_cast<float>(cells);
      for (Index c = 0; c < geometry.channels; ++c) dx[input + c] += dy[output + c] * share;
    });
  });
}

}  // namespace

void lower_max_pool(ProgramBuilder& builder, const Node& node) {
  const Operand x = node.inputs[0];
  const Operand winners = node.outputs[1];
  emit_pool(builder, node, [=](const Launch& launch, const Geometry& geometry, Range lines, float* y) {
    if (winners.type == Type::uint8) {
      max_pool_lines(geometry, lines, launch.data<float>(x), y, launch.data<std::uint8_t>(winners));
    } else {
      max_pool_lines(geometry, lines, launch.data<float>(x), y, launch.data<std::int32_t>(winners));
    }
  });
}

void lower_average_pool(ProgramBuilder& builder, const Node& node) {
  emit_pool(builder, node, [x = node.inputs[0]](const Launch& launch, const Geometry& geometry, Range lines, float* y) {
    vectorized([=, from = launch.data<float>(x)] {
      for_each_cell(geometry, lines, [&](const PoolCell& cell) { average_of_cell(geometry, cell, from, y); });
    });
  });
}

void lower_pool_grad(ProgramBuilder& builder, const Node& node) {
  const Operand dy = node.inputs[0];
  const Operand winners = is_op(&node, op_max_pool_grad) ? node.inputs[1] : Operand{};
  const Geometry geometry(node.outputs[0], dy, node.attributes.as<Window>());
  const Fusion fusion = fuse_epilogue(builder, node);
  emit(builder, node, fusion, [=, epilogue = fusion.epilogue, threads = threads_of(builder)](const Launch& launch) {
    const FusedOutput<float> dx(epilogue, launch);
    const float* const from = launch.data<float>(dy);
    threads.split(geometry.batch * geometry.rows.input, grain_for(geometry.row_size()), [&](Range lines) {
      const Range values{lines.begin * geometry.row_size(), lines.end * geometry.row_size()};
      std::fill_n(dx.data() + values.begin, values.size(), 0.0F);
      if (winners.buffer < 0) {
        average_pool_grad_lines(geometry, lines, from, dx.data());
      } else if (winners.type == Type::uint8) {
        max_pool_grad_lines(geometry, lines, from, launch.data<std::uint8_t>(winners), dx.data());
      } else {
        max_pool_grad_lines(geometry, lines, from, launch.data<std::int32_t>(winners), dx.data());
      }
      dx.finish(values);
    });
  });
}

}  // namespace oribi::cpu
