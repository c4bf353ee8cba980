// OpenBLAS, which is loaded only when it is wanted: its threads spin for 0.1 s after it starts.
#pragma once

#include <string>
#include <string_view>

#include "gemm.hpp"
#include "oribi/backend/setup.hpp"

namespace oribi::cpu {

/// Whether OpenBLAS should take a float32 product with this shortest side from the own kernels for `target`.
bool blas_wins(std::string_view target, Index shortest_side);
/// Readies it for that many threads at once. It turns off OpenBLAS's own threads, for the whole process.
void prepare_blas(Index threads);
/// On the calling thread.
void blas_gemm(const Product<float>& product);
/// Such as "OpenBLAS 0.3.21 (Zen)", or "no OpenBLAS".
std::string blas_description();
/// Whether it is there, and chose a kernel that suits a processor which runs `target`.
backend::Finding inspect_blas(std::string_view target);

}  // namespace oribi::cpu
