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
#pragma unroll 1
    for (int group = 1; group < groups; ++group) {
      const Pack<float, V> term = load<V>(first + group * group_stride);
      for (int i = 0; i < V; ++i) total[i] += term[i];
    }
    return total;
  }
};

/// Where a product's results go: a matrix with `n` columns.
class ResultWriter {
 public:
  ResultWriter(const Product& product, const Launch& launch)
      : tail_(product.tail, launch),
        pool_bias_(launch.data<float>(product.pool.bias)),
        pool_winner_(launch.data<std::uint8_t>(product.pool.winner)),
        part_size_(product.part_size()),
        n_(static_cast<int>(product.size().n)),
        packed_(takes_packs(product.tail) && packs_of_four(n_, {product.pool.bias, product.pool.winner})) {}

  __device__ bool pools() const { return pool_winner_ != nullptr; }

  /// The whole block writes `rows` rows of one split's part, from (first_row, first_column) on.
  template <int Columns>
  __device__ void write(const TileResults<Columns>& results, int part, int first_row, int rows,
                        int first_column) const {
    const std::int64_t corner = part * part_size_ + (first_row * n_ + first_column);
    if (packed_ && tail_.is_plain()) return write_plain_rows(results, corner, rows, n_ - first_column);
    if (packed_) return write_rows<4>(results, corner, rows, n_ - first_column);
    write_rows<1>(results, corner, rows, n_ - first_column);
  }

  /// Likewise for the maxima of 2x2 windows, where the results are an image `windows_across` windows wide.
  template <int Columns>
  __device__ void write_pooled(const TileResults<Columns>& results, const Divisor& windows_across, int first_window,
                               int windows, int first_column) const {
    if (packed_) return write_windows<4>(results, windows_across, first_window, windows, first_column);
    write_windows<1>(results, windows_across, first_window, windows, first_column);
  }

  /// The sum of `groups` rows of partial bias gradients, `Columns` apart, as row `row` of a part.
  template <int Columns>
  __device__ void write_bias_row(const float* partial, int groups, int part, int row, int first_column) const {
    const int column = static_cast<int>(threadIdx.x);
    if (column >= min(Columns, n_ - first_column)) return;
    const Pack<float, 1> total = TileResults<Columns>{partial, groups, Columns}.template at<1>(0, column);
    store(tail_.output() + part * part_size_ + (row * n_ + first_column + column), total);
  }

 private:
  template <int Columns>
  __device__ void write_plain_rows(const TileResults<Columns>& results, std::int64_t corner, int rows,
                                   int columns) const {
    constexpr int in_flight = 4;
    const int column = static_cast<int>(threadIdx.x) % (Columns / 4) * 4;
    const int row_step = static_cast<int>(blockDim.x) / (Columns / 4);
    if (column >= columns) return;
#pragma unroll 1
    for (int row = static_cast<int>(threadIdx.x) / (Columns / 4); row < rows; row += in_flight * row_step) {
      int count = 1;
      for (int i = 1; i < in_flight; ++i) count += row + i * row_step < rows ? 1 : 0;
      tail_.finish_plainly<in_flight>(corner + (row * n_ + column), row_step * n_, count,
                                      [&](int i) { return results.template at<4>(row + i * row_step, column); });
    }
  }

  template <int V, int Columns>
  __device__ void write_rows(const TileResults<Columns>& results, std::int64_t corner, int rows, int columns) const {
    constexpr int in_flight = V == 1 ? 1 : 2;
    const int column = static_cast<int>(threadIdx.x) % (Columns / V) * V;
    const int row_step = static_cast<int>(blockDim.x) / (Columns / V);
    if (column >= columns) return;
#pragma unroll 1
    for (int row = static_cast<int>(threadIdx.x) / (Columns / V); row < rows; row += in_flight * row_step) {
      const auto index = [&](int i) { return corner + (min(row + i * row_step, rows - 1) * n_ + column); };
      DeviceTail<float>::Loaded<V> loaded[in_flight];
#pragma unroll
      for (int i = 0; i < in_flight; ++i) loaded[i] = tail_.fetch<V>(index(i));
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        if (row + i * row_step < rows)
          tail_.finish(index(i), results.template at<V>(row + i * row_step, column), loaded[i]);
      }
    }
  }

  template <int V, int Columns>
  __device__ void write_windows(const TileResults<Columns>& results, const Divisor& across, int first_window,
                                int windows, int first_column) const {
    const int column = static_cast<int>(threadIdx.x) % (Columns / V) * V;
    if (first_column + column >= n_) return;
    const Pack<float, V> bias = pool_bias_ != nullptr ? load<V>(pool_bias_ + first_column + column) : Pack<float, V>{};
#pragma unroll 1
    for (int window = static_cast<int>(threadIdx.x) / (Columns / V); window < windows;
         window += static_cast<int>(blockDim.x) / (Columns / V)) {
      const int index = (first_window + window) * n_ + first_column + column;
      const auto loaded = tail_.fetch<V>(index);
      const int corner = 2 * (window + across.divide(window) * across.value);
      Pack<float, V> best{};
      Pack<std::uint8_t, V> winner{};
#pragma unroll
      for (int cell = 0; cell < 4; ++cell) {
        const Pack<float, V> values = results.template at<V>(corner + cell / 2 * 2 * across.value + cell % 2, column);
        for (int i = 0; i < V; ++i) {
          if (cell > 0 && !beats(values[i] + bias[i], best[i])) continue;
          best[i] = values[i] + bias[i];
          winner[i] = static_cast<std::uint8_t>(cell);
        }
      }
      store(pool_winner_ + index, winner);
      tail_.finish(index, best, loaded);
    }
  }

  DeviceTail<float> tail_;
  const float* pool_bias_;
  std::uint8_t* pool_winner_;
  std::int64_t part_size_;
  int n_;
  bool packed_;
};

}  // namespace oribi::cuda
