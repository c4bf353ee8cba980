// Matrix products on the calling thread, and the float64 one by Eigen.
#pragma once

#include <string>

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
/// Such as "Eigen 3.4.0".
std::string eigen_version();

}  // namespace oribi::cpu
