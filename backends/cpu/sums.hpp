// Sums in double (or wrapping 64-bit integers), in an order that shapes alone decide.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

#include "processor.hpp"
#include "threads.hpp"

namespace oribi::cpu {

template <class T>
using Wide = std::conditional_t<std::is_floating_point_v<T>, double, std::uint64_t>;

/// Into how many chunks to cut `rows` rows of `width` elements whose partial sums are then added up.
inline Index chunk_count(Index rows, Index width) {
  return std::clamp<Index>(std::min(rows * width / task_elements, rows / 8), 1, 64);
}

template <class T>
Wide<T> sum_values(const T* x, Index count) {
  // Separate lanes let the additions overlap.
  constexpr Index lanes = 8;
  std::array<Wide<T>, lanes> sums{};
  Index i = 0;
  for (; i + lanes <= count; i += lanes) {
    for (Index lane = 0; lane < lanes; ++lane) sums[lane] += static_cast<Wide<T>>(x[i + lane]);
  }
  Wide<T> total = 0;
  for (; i < count; ++i) total += static_cast<Wide<T>>(x[i]);
  for (const Wide<T> sum : sums) total += sum;
  return total;
}

/// sums[j] += x[i * stride + j] for each of `rows` rows and `width` columns.
template <class T>
void add_rows(const T* x, Index rows, Index stride, Index width, Wide<T>* sums) {
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < width; ++j) sums[j] += static_cast<Wide<T>>(x[i * stride + j]);
  }
}

/// Adds rows 1 ... `rows` - 1 of a dense matrix to row 0.
inline void sum_into_first_row(double* matrix, Index rows, Index width) {
  add_rows(matrix + width, rows - 1, width, width, matrix);
}

/// Adds this range of each of `count` partial results of `size` values to the same range of `total`. It stays in
/// float, as the products that made them did.
inline void add_partials(const float* partials, Index count, Index size, Range range, float* total) {
  vectorized([=] {
    for (Index part = 0; part < count; ++part) {
      for (Index i = range.begin; i < range.end; ++i) total[i] += partials[part * size + i];
    }
  });
}

}  // namespace oribi::cpu
