#include <algorithm>
#include <cstdint>

#include "lowering.hpp"
#include "oribi/backend/dispatch.hpp"
#include "walk.hpp"

namespace oribi::cpu {
namespace {

/// y[i] = table[indices[i]], or zeros where `i` is not below `count` or the index lies outside the table.
void take_rows(const Threads& threads, const Launch& launch, const BufferView& table, const std::int32_t* indices,
               Index count, const BufferView& y) {
  const Index rows = table.dims[0];
  const Index row_bytes = table.bytes() / rows;
  threads.split(y.bytes() / row_bytes, grain_for(ceil_div(row_bytes, 4)), [&](Range range) {
    for (Index i = range.begin; i < range.end; ++i) {
      char* const to = launch.data<char>(y) + i * row_bytes;
      if (i < count && indices[i] >= 0 && indices[i] < rows) {
        std::copy_n(launch.data<char>(table) + indices[i] * row_bytes, row_bytes, to);
      } else {
        std::fill_n(to, row_bytes, 0);
      }
    }
  });
}

/// Fills these rows of the table's gradient.
template <class F>
void sum_taken_rows(const F* dy, const std::int32_t* indices, Index count, Index width, Range rows, F* table) {
  std::fill(table + rows.begin * width, table + rows.end * width, F(0));
  for (Index i = 0; i < count; ++i) {
    if (indices[i] < rows.begin || indices[i] >= rows.end) continue;
    for (Index j = 0; j < width; ++j) table[indices[i] * width + j] += dy[i * width + j];
  }
}

}  // namespace

void lower_pad(ProgramBuilder& builder, const Node& node) {
  const Walk walk(Path::inside(node.inputs[0], node.outputs[0], node.attributes.as<Region>()));
  emit(
      builder, node, [=, x = node.inputs[0], y = node.outputs[0], threads = threads_of(builder)](const Launch& launch) {
        threads.split(y.bytes(), 8 * task_elements,
                      [&](Range range) { std::fill_n(launch.data<char>(y) + range.begin, range.size(), 0); });
        threads.split(x.size(), task_elements, [&](Range range) {
          dispatch(y.type, [&]<class T>() { walk.scatter(launch.data<T>(x) + range.begin, range, launch.data<T>(y)); });
        });
      });
}

void lower_concatenate(ProgramBuilder& builder, const Node& node) {
  const std::vector<BufferView> parts(node.inputs.begin(), node.inputs.end());
  emit(builder, node, [parts, y = node.outputs[0], threads = threads_of(builder)](const Launch& launch) {
    const Index outer = parts[0].dims[0];
    const Index row_bytes = y.bytes() / outer;
    threads.split(outer, grain_for(y.size() / outer), [&](Range rows) {
      char* column = launch.data<char>(y);
      for (const BufferView& part : parts) {
        const Index part_bytes = part.bytes() / outer;
        for (Index row = rows.begin; row < rows.end; ++row) {
          std::copy_n(launch.data<char>(part) + row * part_bytes, part_bytes, column + row * row_bytes);
        }
        column += part_bytes;
      }
    });
  });
}

void lower_take(ProgramBuilder& builder, const Node& node) {
  const BufferView table = node.inputs[0];
  const BufferView order = node.inputs[1];
  const BufferView cursor = node.op == Op::take_batch ? node.inputs[2] : BufferView();
  emit(builder, node, [=, y = node.outputs[0], threads = threads_of(builder)](const Launch& launch) {
    const Index first = cursor.buffer < 0 ? 0 : std::clamp<Index>(*launch.data<std::int64_t>(cursor), 0, order.size());
    take_rows(threads, launch, table, launch.data<std::int32_t>(order) + first, order.size() - first, y);
  });
}

void lower_take_grad(ProgramBuilder& builder, const Node& node) {
  const BufferView dy = node.inputs[0];
  const BufferView indices = node.inputs[1];
  const BufferView table = node.outputs[0];
  const Index width = dy.size() / indices.size();
  const Index rows = table.size() / width;
  // Every task reads all the indices, so there are few tasks.
  const Index grain = std::max(grain_for(width), ceil_div(rows, 16));
  emit(builder, node, [=, threads = threads_of(builder)](const Launch& launch) {
    threads.split(rows, grain, [&](Range range) {
      dispatch_float(dy.type, [&]<class F>() {
        sum_taken_rows(launch.data<F>(dy), launch.data<std::int32_t>(indices), indices.size(), width, range,
                       launch.data<F>(table));
      });
    });
  });
}

}  // namespace oribi::cpu
