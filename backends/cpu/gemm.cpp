#include "gemm.hpp"

#define EIGEN_DONT_PARALLELIZE
#include <Eigen/Core>

#if defined(ORIBI_HAS_OPENBLAS)
#include <cblas.h>
#endif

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
  if (product.accumulate) load_block(c, {product.c, product.c_stride}, rows, columns);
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

template <class F>
void eigen_gemm(const Product<F>& product) {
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

}  // namespace

void gemm(const Product<double>& product) { eigen_gemm(product); }

#if defined(ORIBI_HAS_OPENBLAS)

void gemm(const Product<float>& product) {
  const auto& [m, n, k, a, b, c, c_stride, accumulate] = product;
  const auto narrow = [](Index value) { return static_cast<blasint>(value); };
  const auto mode = [](bool transposed) { return transposed ? CblasTrans : CblasNoTrans; };
  if (m > 1) {
    cblas_sgemm(CblasRowMajor, mode(a.transposed), mode(b.transposed), narrow(m), narrow(n), narrow(k), 1, a.data,
                narrow(a.stride), b.data, narrow(b.stride), accumulate ? 1 : 0, c, narrow(c_stride));
    return;
  }
  // One row does not repay packing b. Scaling by zero may keep a NaN, so c is cleared here.
  if (!accumulate) std::fill_n(c, n, 0.0F);
  cblas_sgemv(CblasRowMajor, mode(!b.transposed), narrow(b.transposed ? n : k), narrow(b.transposed ? k : n), 1, b.data,
              narrow(b.stride), a.data, narrow(a.transposed ? a.stride : 1), 1, c, 1);
}

void keep_gemm_on_calling_thread() { openblas_set_num_threads(1); }

std::string gemm_libraries() {
  const std::string config = openblas_get_config();  // The name, the version, then the build's options.
  const std::string version = config.substr(0, config.find(' ', config.find(' ') + 1));
  return version + " (" + openblas_get_corename() + "), " + eigen_version();
}

#else

void gemm(const Product<float>& product) { eigen_gemm(product); }

void keep_gemm_on_calling_thread() {}

std::string gemm_libraries() { return eigen_version(); }

#endif

}  // namespace oribi::cpu
