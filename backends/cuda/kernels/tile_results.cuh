// From a block's results in shared memory, through an epilogue, to global memory.
#pragma once

#include "kernels/product.hpp"
#include "kernels/values.cuh"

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

/// The maxima of four cells of a pool's window, in reading order. NaN wins, then the first of equals. Says in
/// `argmaxes` which cell each came from.
template <class F, int V>
__device__ Pack<F, V> window_maxima(const Pack<F, V> (&cells)[4], Pack<std::uint8_t, V>& argmaxes) {
  Pack<F, V> best = cells[0];
#pragma unroll
  for (int i = 0; i < V; ++i) {
    unsigned argmax = 0;
#pragma unroll
    for (unsigned cell = 1; cell < 4; ++cell) {
      const bool wins = !(cells[cell][i] <= best[i]) && best[i] == best[i];
      best[i] = wins ? cells[cell][i] : best[i];
      argmax = wins ? cell : argmax;
    }
    argmaxes[i] = static_cast<std::uint8_t>(argmax);
  }
  return best;
}

/// For a kernel that stores its results as they are, so many at a time.
template <int V>
struct NoEpilogue {
  static constexpr int width = V;
};

/// What an epilogue reads for N packs of results. Each index is the flat position of a pack, or negative for none.
template <class Epilogue, int N>
struct Fetches {
  typename Epilogue::Fetched each[N];

  /// It needs no results, so a kernel can call it while it waits for its operands.
  __device__ void fetch(const Epilogue& epilogue, const int (&indices)[N]) {
#pragma unroll
    for (int i = 0; i < N; ++i) each[i] = epilogue.fetch(max(indices[i], 0));
  }

  __device__ void finish(const Epilogue& epilogue, const int (&indices)[N],
                         Pack<float, Epilogue::width> (&packs)[N]) const {
#pragma unroll
    for (int i = 0; i < N; ++i) {
      if (indices[i] >= 0) epilogue.finish(indices[i], packs[i], each[i]);
    }
  }
};

/// Where a product's results go: a matrix with `n` columns, or one for each split.
struct ResultWriter {
  const float* bias;
  std::uint8_t* pool_argmax;
  float* gradients;
  int part_size, n;

#ifndef __CUDACC_RTC__
  ResultWriter(const Product& product, const Launch& launch)
      : bias(launch.data<float>(product.bias)),
        pool_argmax(launch.data<std::uint8_t>(product.pool_argmax)),
        gradients(launch.data<float>(product.gradients)),
        part_size(static_cast<int>(product.part_size())),
        n(static_cast<int>(product.size().n)) {}
#endif

  __device__ bool pools() const { return pool_argmax != nullptr; }

  template <int V>
  __device__ Pack<float, V> bias_at(int column) const {
    Pack<float, V> values{};
    if (bias != nullptr) values = load<V>(bias + column);
    return values;
  }

  /// The whole block writes `rows` rows of one split's part, from (first_row, first_column) on.
  template <class Epilogue, int Columns, int V = Epilogue::width>
  __device__ void write(const Epilogue& epilogue, const TileResults<Columns>& results, int part, int first_row,
                        int rows, int first_column) const {
    constexpr int in_flight = V == 1 ? 4 : 2;
    const int column = static_cast<int>(threadIdx.x) % (Columns / V) * V;
    const int row_step = static_cast<int>(blockDim.x) / (Columns / V);
    if (first_column + column >= n) return;
    const int corner = part * part_size + first_row * n + first_column + column;
    int row = static_cast<int>(threadIdx.x) / (Columns / V);
    if constexpr (std::is_same_v<Epilogue, NoEpilogue<V>>) {
#pragma unroll 1
      for (; row < rows; row += row_step) store(gradients + (corner + row * n), results.template at<V>(row, column));
    } else {
      const Pack<float, V> added = bias_at<V>(first_column + column);
#pragma unroll 1
      for (; row < rows; row += in_flight * row_step) {
        int indices[in_flight];
        Pack<float, V> packs[in_flight];
#pragma unroll
        for (int i = 0; i < in_flight; ++i)
          indices[i] = row + i * row_step < rows ? corner + (row + i * row_step) * n : -1;
        Fetches<Epilogue, in_flight> fetches;
        fetches.fetch(epilogue, indices);
#pragma unroll
        for (int i = 0; i < in_flight; ++i)
          packs[i] = results.template at<V>(min(row + i * row_step, rows - 1), column) + added;
        fetches.finish(epilogue, indices, packs);
      }
    }
  }

  /// Likewise for the maxima of 2x2 windows, each of which is four rows of the results.
  template <class Epilogue, int Columns, int V = Epilogue::width>
  __device__ void write_pooled(const Epilogue& epilogue, const TileResults<Columns>& results, int first_window,
                               int windows, int first_column) const {
    const int column = static_cast<int>(threadIdx.x) % (Columns / V) * V;
    if (first_column + column >= n) return;
    const Pack<float, V> added = bias_at<V>(first_column + column);
#pragma unroll 1
    for (int window = static_cast<int>(threadIdx.x) / (Columns / V); window < windows;
         window += static_cast<int>(blockDim.x) / (Columns / V)) {
      const int index = (first_window + window) * n + first_column + column;
      const auto fetched = epilogue.fetch(index);
      Pack<float, V> cells[4];
#pragma unroll
      for (int cell = 0; cell < 4; ++cell) cells[cell] = results.template at<V>(4 * window + cell, column) + added;
      Pack<std::uint8_t, V> argmaxes;
      Pack<float, V> best = window_maxima(cells, argmaxes);
      store(pool_argmax + index, argmaxes);
      epilogue.finish(index, best, fetched);
    }
  }

  /// The sum of `groups` rows of partial bias gradients, `Columns` apart, as row `row` of a part.
  template <int Columns>
  __device__ void write_bias_row(const float* partial, int groups, int part, int row, int first_column) const {
    const int column = static_cast<int>(threadIdx.x);
    if (column >= min(Columns, n - first_column)) return;
    gradients[part * part_size + row * n + first_column + column] =
        TileResults<Columns>{partial, groups, Columns}.template at<1>(0, column)[0];
  }
};

}  // namespace oribi::cuda
