// Matrix products by Eigen and OpenBLAS, on the calling thread.
#pragma once

#include <string>
#include <string_view>

#include "threads.hpp"

namespace oribi::cpu {

/// A row-major matrix whose stored rows are `stride` apart, read as it is or transposed.
template <class F>
struct Factor {
  const F* data;
  Index stride;
  bool transposed = false;

  /// The part that starts at this row and column of the matrix as it is read.
  Factor from(Index row, Index column) const {
    return {data + (transposed ? column * stride + row : row * stride + column), stride, transposed};
  }
};

/// c (m, n) = a (m, k) * b (k, n).
template <class F>
struct Product {
  Index m, n, k;
  Factor<F> a, b;
  F* c;
  Index c_stride;
};

void gemm(const Product<double>& product);

/// Whether OpenBLAS should take a float32 product with this shortest side from the own kernels for `target`.
bool blas_wins(std::string_view target, Index shortest_side);
/// Readies OpenBLAS for that many threads at once. It turns off OpenBLAS's own threads, for the whole process.
void prepare_blas(Index threads);
void blas_gemm(const Product<float>& product);
/// Such as "OpenBLAS 0.3.21 (Zen), Eigen 3.4.0".
std::string gemm_libraries();

}  // namespace oribi::cpu
