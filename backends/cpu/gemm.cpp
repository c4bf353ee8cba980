#include "gemm.hpp"

#define EIGEN_DONT_PARALLELIZE
#include <Eigen/Core>
#include <cstdlib>
#include <mutex>
#include <vector>

#include "oribi/backend/device.hpp"

#if defined(ORIBI_HAS_OPENBLAS)
#include <cblas.h>

#if defined(__ELF__)
// OpenBLAS exports its buffer pool but declares it in no header. Weak, so that a build that hides it still links.
extern "C" [[gnu::weak]] void* blas_memory_alloc(int position);
extern "C" [[gnu::weak]] void blas_memory_free(void* buffer);
#endif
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

namespace {

/// OpenBLAS retries a refused buffer for ever, so it is only asked for one that the system would give.
[[maybe_unused]] bool has_room_for_a_buffer() {
  constexpr std::size_t buffer_bytes = std::size_t{129} << 20;
  void* volatile trial = std::malloc(buffer_bytes);
  const bool has_room = trial != nullptr;
  std::free(trial);
  return has_room;
}

/// OpenBLAS's kernels prefetch past what they packed. If that page of the buffer was never touched, each prefetch walks
/// the page tables, which in a virtual machine makes a narrow product up to five times slower. Reading a page maps it
/// and takes no memory.
void map_packing_buffers([[maybe_unused]] Index count) {
#if defined(__ELF__)
  if (blas_memory_alloc == nullptr || blas_memory_free == nullptr) return;
  constexpr Index page = 4096;
  constexpr Index packed_bytes = Index{3} << 19;
  std::vector<void*> buffers;
  while (std::ssize(buffers) < count && has_room_for_a_buffer()) buffers.push_back(blas_memory_alloc(0));
  for (void* buffer : buffers) {
    if (buffer == nullptr) continue;
    for (Index at = 0; at < packed_bytes; at += page) {
      [[maybe_unused]] const char byte = static_cast<const volatile char*>(buffer)[at];
    }
    blas_memory_free(buffer);
  }
  if (std::ssize(buffers) < count) {
    throw backend::OutOfMemory("out of memory: OpenBLAS needs 128 MiB of address space for each of " +
                               std::to_string(count) + " threads");
  }
#endif
}

}  // namespace

bool blas_wins(std::string_view target, Index shortest_side) {
  if (target == "portable") return shortest_side >= 16;
  if (shortest_side < 512) return false;
  // On a processor that it does not know, OpenBLAS falls back to narrower vectors.
  const std::string_view core = openblas_get_corename();
  if (target == "avx512") return core == "SkylakeX" || core == "Cooperlake" || core == "SapphireRapids";
  return target != "avx2" || core == "Haswell" || core == "Zen";
}

void blas_gemm(const Product<float>& product) {
  const auto& [m, n, k, a, b, c, c_stride] = product;
  const auto narrow = [](Index value) { return static_cast<blasint>(value); };
  const auto mode = [](bool transposed) { return transposed ? CblasTrans : CblasNoTrans; };
  cblas_sgemm(CblasRowMajor, mode(a.transposed), mode(b.transposed), narrow(m), narrow(n), narrow(k), 1, a.data,
              narrow(a.stride), b.data, narrow(b.stride), 0, c, narrow(c_stride));
}

void prepare_blas(Index threads) {
  static std::mutex mutex;
  static Index prepared = 0;
  const std::scoped_lock lock(mutex);
  if (openblas_get_num_threads() != 1) openblas_set_num_threads(1);
  if (threads <= prepared) return;
  map_packing_buffers(threads);
  prepared = threads;
}

std::string gemm_libraries() {
  const std::string config = openblas_get_config();  // The name, the version, then the build's options.
  const std::string version = config.substr(0, config.find(' ', config.find(' ') + 1));
  return version + " (" + openblas_get_corename() + "), " + eigen_version();
}

#else

bool blas_wins(std::string_view /*target*/, Index /*shortest_side*/) { return false; }
void prepare_blas(Index /*threads*/) {}
void blas_gemm(const Product<float>& /*product*/) { std::abort(); }

std::string gemm_libraries() { return eigen_version(); }

#endif

}  // namespace oribi::cpu
