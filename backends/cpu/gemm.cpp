#include "gemm.hpp"

#define EIGEN_DONT_PARALLELIZE
#include <Eigen/Core>
#include <algorithm>

namespace oribi::cpu {
namespace {

/// With a bound on the size Eigen works on the stack. Copying the factors also leaves one product to compile, not four.
constexpr int block_side = 64;
template <class F>
using Block = Eigen::Matrix<F, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor, block_side, block_side>;

template <class F>
void load_block(Block<F>& block, const Factor<F>& factor, Range rows, Range columns) {
  block.resize(rows.size(), columns.size());
  for (Index i = 0; i < rows.size(); ++i) {
    for (Index j = 0; j < columns.size(); ++j) block(i, j) = *factor.from(rows.begin + i, columns.begin + j).data;
  }
}

template <class F>
void multiply_block(const Product<F>& product, Range rows, Range columns) {
  Block<F> a;
  Block<F> b;
  Block<F> c = Block<F>::Zero(rows.size(), columns.size());
  for (Index step = 0; step < ceil_div(product.k, block_side); ++step) {
    const Range depth = Range{0, product.k}.piece(step, block_side);
    load_block(a, product.a, rows, depth);
    load_block(b, product.b, depth, columns);
    c.noalias() += a * b;
  }
  for (Index i = 0; i < rows.size(); ++i) {
    std::copy_n(&c(i, 0), columns.size(), product.c + (rows.begin + i) * product.c_stride + columns.begin);
  }
}

}  // namespace

void gemm(const Product<double>& product) {
  for (Index i = 0; i < ceil_div(product.m, block_side); ++i) {
    for (Index j = 0; j < ceil_div(product.n, block_side); ++j) {
      multiply_block(product, Range{0, product.m}.piece(i, block_side), Range{0, product.n}.piece(j, block_side));
    }
  }
}

std::string eigen_version() {
  return "Eigen " + std::to_string(EIGEN_WORLD_VERSION) + "." + std::to_string(EIGEN_MAJOR_VERSION) + "." +
         std::to_string(EIGEN_MINOR_VERSION);
}

}  // namespace oribi::cpu
