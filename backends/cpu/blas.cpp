#include "blas.hpp"

#include <cstdlib>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <vector>

#include "oribi/backend/device.hpp"
#include "oribi/backend/shared_library.hpp"

namespace oribi::cpu {
namespace {

/// The library of this name has 32-bit integers.
struct BlasApi {
  BlasApi() {
    const backend::SharedLibrary library({backend::library_name("libopenblas.so.0", "libopenblas.dll")});
    path = library.path();
    library.bind("cblas_sgemm", sgemm);
    library.bind("openblas_get_config", config);
    library.bind("openblas_get_corename", core);
    library.bind("openblas_set_num_threads", set_threads);
    try {
      library.bind("blas_memory_alloc", take_buffer);
      library.bind("blas_memory_free", free_buffer);
    } catch (const std::runtime_error&) {
      free_buffer = nullptr;  // No header declares its buffer pool, and a build may hide it.
    }
  }

  std::string path;
  void (*sgemm)(int order, int transpose_a, int transpose_b, int m, int n, int k, float alpha, const float* a,
                int a_stride, const float* b, int b_stride, float beta, float* c, int c_stride) = nullptr;
  char* (*config)() = nullptr;
  char* (*core)() = nullptr;
  void (*set_threads)(int) = nullptr;
  void* (*take_buffer)(int position) = nullptr;
  void (*free_buffer)(void*) = nullptr;
};

/// Null if it is not installed.
const BlasApi* blas_api() {
  static const std::optional<BlasApi> loaded = []() -> std::optional<BlasApi> {
    try {
      return BlasApi();
    } catch (const std::runtime_error&) {
      return std::nullopt;
    }
  }();
  return loaded ? &*loaded : nullptr;
}

/// OpenBLAS retries a refused buffer for ever, so it is only asked for one that the system would give.
bool has_room_for_a_buffer() {
  constexpr std::size_t buffer_bytes = std::size_t{129} << 20;
  void* volatile trial = std::malloc(buffer_bytes);
  const bool has_room = trial != nullptr;
  std::free(trial);
  return has_room;
}

/// OpenBLAS's kernels prefetch past what they packed. If that page of the buffer was never touched, each prefetch walks
/// the page tables, which in a virtual machine makes a narrow product up to five times slower. Reading a page maps it
/// and takes no memory.
void map_packing_buffers(const BlasApi& api, Index count) {
  if (api.free_buffer == nullptr) return;
  constexpr Index page = 4096;
  constexpr Index packed_bytes = Index{3} << 19;
  std::vector<void*> buffers;
  while (std::ssize(buffers) < count && has_room_for_a_buffer()) buffers.push_back(api.take_buffer(0));
  for (void* buffer : buffers) {
    if (buffer == nullptr) continue;
    for (Index at = 0; at < packed_bytes; at += page) {
      [[maybe_unused]] const char byte = static_cast<const volatile char*>(buffer)[at];
    }
    api.free_buffer(buffer);
  }
  if (std::ssize(buffers) < count) {
    throw backend::OutOfMemory("out of memory: OpenBLAS needs 128 MiB of address space for each of " +
                               std::to_string(count) + " threads");
  }
}

/// Such as "0.3.21". The configuration is the name, the version, then the build's options.
std::string blas_version(const BlasApi& api) {
  const std::string config = api.config();
  const std::size_t start = config.find(' ') + 1;
  return config.substr(start, config.find(' ', start) - start);
}

}  // namespace

bool blas_wins(std::string_view target, Index shortest_side) {
  if (shortest_side < (target == "portable" ? 16 : 512) || blas_api() == nullptr) return false;
  // On a processor that it does not know, OpenBLAS falls back to narrower vectors.
  const std::string_view core = blas_api()->core();
  if (target == "avx512") return core == "SkylakeX" || core == "Cooperlake" || core == "SapphireRapids";
  return target != "avx2" || core == "Haswell" || core == "Zen";
}

void prepare_blas(Index threads) {
  static std::mutex mutex;
  static Index prepared = 0;
  const std::scoped_lock lock(mutex);
  blas_api()->set_threads(1);
  if (threads <= prepared) return;
  map_packing_buffers(*blas_api(), threads);
  prepared = threads;
}

void blas_gemm(const Product<float>& product) {
  constexpr int row_major = 101;
  const auto mode = [](bool transposed) { return transposed ? 112 : 111; };
  const auto narrow = [](Index value) { return static_cast<int>(value); };
  const auto& [m, n, k, a, b, c, c_stride] = product;
  blas_api()->sgemm(row_major, mode(a.transposed), mode(b.transposed), narrow(m), narrow(n), narrow(k), 1, a.data,
                    narrow(a.stride), b.data, narrow(b.stride), 0, c, narrow(c_stride));
}

std::string blas_description() {
  if (blas_api() == nullptr) return "no OpenBLAS";
  return "OpenBLAS " + blas_version(*blas_api()) + " (" + blas_api()->core() + ")";
}

backend::Finding inspect_blas(std::string_view target) {
  if (blas_api() == nullptr) {
    return {.subject = "OpenBLAS",
            .severity = backend::Severity::note,
            .cause = "OpenBLAS does not load, so oribi's own kernels compute the very large products too",
            .fix = "install it if those matter (Debian and Ubuntu: libopenblas0)"};
  }
  const std::string core = blas_api()->core();
  backend::Finding finding{"OpenBLAS", backend::Severity::ok, blas_version(*blas_api()), blas_api()->path,
                           "kernel " + core};
  const std::string lacking_avx2 = " Katmai Prescott Core2 Penryn Dunnington Nehalem Atom Barcelona Sandybridge ";
  if (target.starts_with("avx") && lacking_avx2.find(' ' + core + ' ') != std::string::npos) {
    finding.severity = backend::Severity::warning;
    finding.cause = "OpenBLAS chose its slow " + core + " kernel on a processor with AVX2, so oribi does not use it";
    finding.fix =
        std::string("update OpenBLAS, or set OPENBLAS_CORETYPE=") + (target == "avx2" ? "Haswell" : "SkylakeX");
  }
  return finding;
}

}  // namespace oribi::cpu
