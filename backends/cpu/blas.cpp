#include "blas.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <thread>

#include "oribi/backend/device.hpp"
#include "oribi/backend/fork.hpp"
#include "oribi/backend/lasting.hpp"
#include "oribi/backend/shared_library.hpp"
#include "processor.hpp"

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

constexpr std::size_t blas_buffer_bytes = std::size_t{129} << 20;

/// OpenBLAS retries a refused buffer for ever, so it is only asked for what the system would give.
bool has_room_for_buffers(std::size_t count) {
  void* volatile trial = std::malloc(count * blas_buffer_bytes);
  const bool has_room = trial != nullptr;
  std::free(trial);
  return has_room;
}

/// It takes a buffer for each of its own threads and of ours. Under a limit, that must leave most to the model.
bool can_afford_blas() {
  constexpr std::size_t buffers_for_each_core = 2;
  constexpr std::size_t margin = 4;
  const std::size_t cores = std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, Threads::most);
  return !limits_address_space() || has_room_for_buffers(margin * buffers_for_each_core * cores);
}

std::atomic<int> blas_callers{0};
std::atomic<bool> blas_is_closed{false};

/// The exit waits while one exists.
struct BlasCaller {
  BlasCaller() { ++blas_callers; }
  BlasCaller(const BlasCaller&) = delete;
  BlasCaller& operator=(const BlasCaller&) = delete;
  ~BlasCaller() { --blas_callers; }
};

/// OpenBLAS unmaps its buffers at exit, while other threads may still be computing.
void close_blas() {
  blas_is_closed = true;
  while (blas_callers > 0) std::this_thread::yield();
}

/// Makes the call unless the process is exiting. A fork waits for it too, since OpenBLAS has locks of its own.
template <class Call>
bool call_blas(const Call& call) {
  if (blas_is_closed) return false;
  backend::ForkGate gate;
  const std::lock_guard no_fork(gate);
  const BlasCaller caller;
  if (blas_is_closed) return false;
  call();
  return true;
}

struct LoadedBlas {
  std::optional<BlasApi> api;
  bool lacks_room = false;
};

LoadedBlas load_blas() {
  // A fork cannot wait for the loading, which registers a fork handler. Its child must leave the half-made library
  // alone.
  static constinit std::atomic<int> loading_process{-1};
  const int own = backend::ForkGate::forks();
  if (int earlier = -1; !loading_process.compare_exchange_strong(earlier, own) && earlier != own) return {};
  const std::scoped_lock one_at_a_time(backend::lasting([] { return std::mutex(); }));
  if (!can_afford_blas()) return {std::nullopt, true};
#ifndef _WIN32
  pthread_atfork(nullptr, nullptr, [] { blas_callers = 0; });  // Its exit must not wait for this thread.
#endif
  if (std::atexit(close_blas) != 0) return {};
  const BlasCaller caller;
  try {
    return blas_is_closed ? LoadedBlas() : LoadedBlas{BlasApi()};
  } catch (const std::runtime_error&) {
    return {};
  }
}

const LoadedBlas& loaded_blas() {
  return backend::lasting([] { return load_blas(); });
}

/// Null if it is not to be had.
const BlasApi* blas_api() { return loaded_blas().api ? &*loaded_blas().api : nullptr; }

/// OpenBLAS's kernels prefetch past what they packed. If that page of the buffer was never touched, each prefetch walks
/// the page tables, which in a virtual machine makes a narrow product up to five times slower. Reading a page maps it
/// and takes no memory. Returns whether there is room for the buffers.
bool map_packing_buffers(const BlasApi& api, Index count) {
  if (api.free_buffer == nullptr) return true;
  constexpr Index page = 4096;
  constexpr Index packed_bytes = Index{3} << 19;
  std::array<void*, Threads::most> buffers{};
  Index taken = 0;
  while (taken < count && has_room_for_buffers(1)) buffers.at(taken++) = api.take_buffer(0);
  for (void* buffer : buffers) {
    if (buffer == nullptr) continue;
    for (Index at = 0; at < packed_bytes; at += page) {
      [[maybe_unused]] const char byte = static_cast<const volatile char*>(buffer)[at];
    }
    api.free_buffer(buffer);
  }
  return taken == count;
}

void multiply_plainly(const Product<float>& product) {
  for (Index i = 0; i < product.m; ++i) {
    float* const row = product.c + i * product.c_stride;
    std::fill_n(row, product.n, 0.0F);
    for (Index k = 0; k < product.k; ++k) {
      const float factor = *product.a.from(i, k).data;
      for (Index j = 0; j < product.n; ++j) row[j] += factor * *product.b.from(k, j).data;
    }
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
  if (shortest_side < (target == "portable" ? 16 : 512) || blas_is_closed || blas_api() == nullptr) return false;
  // On a processor that it does not know, OpenBLAS falls back to narrower vectors.
  const std::string_view core = blas_api()->core();
  if (target == "avx512") return core == "SkylakeX" || core == "Cooperlake" || core == "SapphireRapids";
  return target != "avx2" || core == "Haswell" || core == "Zen";
}

void prepare_blas(Index threads) {
  bool has_room = true;
  call_blas([&] {
    static constinit Index prepared = 0;
    const std::scoped_lock lock(backend::lasting([] { return std::mutex(); }));
    blas_api()->set_threads(1);
    has_room = threads <= prepared || map_packing_buffers(*blas_api(), threads);
    if (has_room) prepared = std::max(prepared, threads);
  });
  if (has_room) return;
  throw backend::OutOfMemory("out of memory: OpenBLAS needs 128 MiB of address space for each of " +
                             std::to_string(threads) + " threads");
}

void blas_gemm(const Product<float>& product) {
  constexpr int row_major = 101;
  const auto mode = [](bool transposed) { return transposed ? 112 : 111; };
  const auto narrow = [](Index value) { return static_cast<int>(value); };
  const bool is_done = call_blas([&] {
    const auto& [m, n, k, a, b, c, c_stride] = product;
    blas_api()->sgemm(row_major, mode(a.transposed), mode(b.transposed), narrow(m), narrow(n), narrow(k), 1, a.data,
                      narrow(a.stride), b.data, narrow(b.stride), 0, c, narrow(c_stride));
  });
  if (!is_done) multiply_plainly(product);
}

std::string blas_description() {
  if (blas_api() == nullptr) return loaded_blas().lacks_room ? "no OpenBLAS under this ulimit" : "no OpenBLAS";
  return "OpenBLAS " + blas_version(*blas_api()) + " (" + blas_api()->core() + ")";
}

backend::Finding inspect_blas(std::string_view target) {
  if (loaded_blas().lacks_room) {
    return {
        .subject = "OpenBLAS",
        .severity = backend::Severity::note,
        .cause =
            "ulimit leaves too little room for OpenBLAS, so oribi's own kernels compute the very large products too",
        .fix = "allow 1 GiB of address space for each core if those matter"};
  }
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
