// All that depends on the instruction set.
#pragma once

#include <cstdint>
#include <string>

namespace oribi::cpu {

/// Such as "AMD EPYC"; "CPU" where the processor does not say.
std::string processor_name();

/// In bytes; 0 if unknown.
std::int64_t physical_memory();
/// Whether `ulimit -v` or `-d` is set.
bool limits_address_space();

/// The sets of x86 instructions that kernels are built for, each with all that Highway takes it to include.
enum class X86Level { none, sse4, avx2, avx512 };
/// The highest that both the processor and the operating system support.
X86Level x86_level();
/// The instruction set that ORIBI_CPU_TARGET names, or "".
std::string wanted_target();

/// One turn of a spin loop.
void spin_pause();

/// While one exists, its thread flushes denormals to zero, rounds to nearest and raises no trap.
class KernelFloatMode {
 public:
  KernelFloatMode();
  KernelFloatMode(const KernelFloatMode&) = delete;
  KernelFloatMode& operator=(const KernelFloatMode&) = delete;
  ~KernelFloatMode();

 private:
  std::uint64_t before_;
};

// `vectorized(loops)` runs a copy of `loops` that is compiled for AVX2, if this processor has it. Loops that wait for
// division rather than memory repay a copy for AVX-512 too.
// No copy contracts or reorders arithmetic, so all give the same bits. Capture by value: a store through a pointer
// could change what is captured by reference, and the compiler would not vectorize.
#if defined(__x86_64__) && defined(__GNUC__)
template <class Loops>
[[gnu::target("avx2"), gnu::flatten]] void run_with_avx2(Loops loops) {
  loops();
}

template <class Loops>
[[gnu::target("avx512f"), gnu::flatten]] void run_with_avx512(Loops loops) {
  loops();
}
#endif

template <bool Divides = false, class Loops>
void vectorized(const Loops& loops) {
#if defined(__x86_64__) && defined(__GNUC__)
  if constexpr (Divides) {
    if (__builtin_cpu_supports("avx512f")) return run_with_avx512(loops);
  }
  if (__builtin_cpu_supports("avx2")) return run_with_avx2(loops);
#endif
  loops();
}

}  // namespace oribi::cpu
