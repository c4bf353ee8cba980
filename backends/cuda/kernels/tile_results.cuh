// From a block's results in shared memory, through a tail, to global memory.
#pragma once

#include "kernels/product.hpp"
#include "kernels/tail.cuh"

namespace oribi::cuda {

/// Rows of `Columns` results, each the sum of `groups` terms from warps that shared the work.
template <int Columns>
struct TileResults {
  static constexpr int pitch = Columns + 4;

  const float* values;
  int groups, group_stride;

  template <int V>
  __device__ Pack<float, V> at(int row, int column) const {
    const float* first = values + row * pitch + column;
    Pack<float, V> total = load<V>(first);
    int group = 1;
#pragma unroll 1
    for (; group + 2 < groups; group += 3) {
      const auto term = [&](int i) { return load<V>(first + (group + i) * group_stride); };
      total = (total + term(0)) + (term(1) + term(2));
    }
#pragma unroll 1
    for (; group < groups; ++group) total = total + load<V>(first + group * group_stride);
    return total;
  }
};

/// Where a product's results go: a matrix with `n` columns, or one for each split.
struct ResultWriter {
  DeviceTail<float> tail;
  const float* bias;  ///< The pool's or the tail's. Adding the tail's before a pool changes no winner.
  std::uint8_t* pool_winner;
  int part_size, n;
  bool packed;  ///< Whether it takes results four at a time.

  ResultWriter(const Product& product, const Launch& launch)
      : tail(product.tail, launch),
        bias(launch.data<float>(product.pool.bias.buffer >= 0 ? product.pool.bias : product.tail.stages.bias)),
        pool_winner(launch.data<std::uint8_t>(product.pool.winner)),
        part_size(static_cast<int>(product.part_size())),
        n(static_cast<int>(product.size().n)),
        packed(product.writes_packs()) {}

  __device__ bool pools() const { return pool_winner != nullptr; }

  template <int V>
  __device__ Pack<float, V> bias_at(int column) const {
    Pack<float, V> values{};
    if (bias != nullptr) values = load<V>(bias + column);
    return values;
  }

  /// The whole block writes `rows` rows of one split's part, from (first_row, first_column) on. Leaving out the
  /// stages, where the tail is known to have none, makes a kernel smaller.
  template <int V, bool Stages = true, int Columns>
  __device__ void write(const TileResults<Columns>& results, int part, int first_row, int rows,
                        int first_column) const {
    constexpr int in_flight = V == 1 ? 4 : 2;
    const int column = static_cast<int>(threadIdx.x) % (Columns / V) * V;
    const int row_step = static_cast<int>(blockDim.x) / (Columns / V);
    if (first_column + column >= n) return;
    const int corner = part * part_size + first_row * n + first_column + column;
    int row = static_cast<int>(threadIdx.x) / (Columns / V);
    if constexpr (!Stages) {
#pragma unroll 1
      for (; row < rows; row += row_step)
        store(tail.output().as<float>() + (corner + row * n), results.template at<V>(row, column));
    } else {
      const Pack<float, V> added = bias_at<V>(first_column + column);
#pragma unroll 1
      for (; row < rows; row += in_flight * row_step) {
        int indices[in_flight];
        Pack<float, V> packs[in_flight];
#pragma unroll
        for (int i = 0; i < in_flight; ++i)
          indices[i] = row + i * row_step < rows ? corner + (row + i * row_step) * n : -1;
        const auto marks = tail.mark<V>(indices);
#pragma unroll
        for (int i = 0; i < in_flight; ++i)
          packs[i] = results.template at<V>(min(row + i * row_step, rows - 1), column) + added;
        tail.finish(indices, packs, marks);
      }
    }
  }

  /// Likewise for the maxima of 2x2 windows, each of which is four rows of the results.
  template <int V, int Columns>
  __device__ void write_pooled(const TileResults<Columns>& results, int first_window, int windows,
                               int first_column) const {
    const int column = static_cast<int>(threadIdx.x) % (Columns / V) * V;
    if (first_column + column >= n) return;
    const Pack<float, V> added = bias_at<V>(first_column + column);
#pragma unroll 1
    for (int window = static_cast<int>(threadIdx.x) / (Columns / V); window < windows;
         window += static_cast<int>(blockDim.x) / (Columns / V)) {
      const int indices[]{(first_window + window) * n + first_column + column};
      const auto marks = tail.mark<V>(indices);
      Pack<float, V> cells[4];
#pragma unroll
      for (int cell = 0; cell < 4; ++cell) cells[cell] = results.template at<V>(4 * window + cell, column) + added;
      Pack<std::uint8_t, V> winners;
      Pack<float, V> best[]{window_maxima(cells, winners)};
      store(pool_winner + indices[0], winners);
      tail.finish(indices, best, marks);
    }
  }

  /// The sum of `groups` rows of partial bias gradients, `Columns` apart, as row `row` of a part.
  template <int Columns>
  __device__ void write_bias_row(const float* partial, int groups, int part, int row, int first_column) const {
    const int column = static_cast<int>(threadIdx.x);
    if (column >= min(Columns, n - first_column)) return;
    tail.output().put(part * part_size + row * n + first_column + column,
                      TileResults<Columns>{partial, groups, Columns}.template at<1>(0, column));
  }
};

}  // namespace oribi::cuda
