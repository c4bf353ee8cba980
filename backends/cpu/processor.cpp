#include "processor.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

#include "oribi/cpu/table.hpp"

#if defined(_WIN32)
#include <windows.h>
#else
#include <sys/resource.h>
#include <unistd.h>
#endif

#if defined(__x86_64__) || defined(_M_X64)
#define ORIBI_X86_64
#include <xmmintrin.h>
#if defined(_MSC_VER)
#include <intrin.h>
#include <isa_availability.h>
extern "C" int __isa_available;
#else
#include <cpuid.h>
#endif
#endif

namespace oribi::cpu {
namespace {

#if defined(ORIBI_X86_64) && defined(__MINGW32__)
// MinGW computes exp and its kin on the x87 unit, whose precision is lower in a thread that a host such as Python made.
constexpr std::uint64_t kernel_float_mode = 0x037F'0000'9FC0;  // The x87 control word, and MXCSR as below.
std::uint64_t read_float_mode() {
  std::uint16_t x87 = 0;
  asm volatile("fnstcw %0" : "=m"(x87));
  return std::uint64_t{x87} << 32U | _mm_getcsr();
}
void write_float_mode(std::uint64_t mode) {
  const auto x87 = static_cast<std::uint16_t>(mode >> 32U);
  asm volatile("fnclex; fldcw %0" : : "m"(x87));
  _mm_setcsr(static_cast<unsigned>(mode));
}
#elif defined(ORIBI_X86_64)
constexpr std::uint64_t kernel_float_mode = 0x9FC0;  // MXCSR: flush to zero, denormals are zero, every trap masked.
std::uint64_t read_float_mode() { return _mm_getcsr(); }
void write_float_mode(std::uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
constexpr std::uint64_t kernel_float_mode = 0x1000000;  // FPCR: flush to zero.
std::uint64_t read_float_mode() {
  std::uint64_t mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void write_float_mode(std::uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#else
constexpr std::uint64_t kernel_float_mode = 0;
std::uint64_t read_float_mode() { return 0; }
void write_float_mode(std::uint64_t /*mode*/) {}
#endif

std::atomic<bool> ignores_target_variable{false};

}  // namespace

void ignore_target_variable() { ignores_target_variable = true; }

std::string wanted_target() {
  const char* const variable = ignores_target_variable ? nullptr : std::getenv("ORIBI_CPU_TARGET");
  return variable == nullptr ? "" : variable;
}

bool limits_address_space() {
#if !defined(_WIN32)
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) return true;
  }
#endif
  return false;
}

std::string processor_name() {
  std::array<unsigned, 13> words{};  // The last ends the text.
  for (unsigned at = 0; at < 12; at += 4) {
    [[maybe_unused]] const unsigned brand_leaf = 0x80000002 + (at / 4);
#if defined(ORIBI_X86_64) && defined(_MSC_VER)
    __cpuid(reinterpret_cast<int*>(&words[at]), static_cast<int>(brand_leaf));
#elif defined(ORIBI_X86_64)
    __get_cpuid(brand_leaf, &words[at], &words[at + 1], &words[at + 2], &words[at + 3]);
#endif
  }
  const std::string brand = reinterpret_cast<const char*>(words.data());
  const std::size_t first = brand.find_first_not_of(' ');
  return first == std::string::npos ? "CPU" : brand.substr(first, brand.find_last_not_of(' ') + 1 - first);
}

std::int64_t physical_memory() {
#if defined(_WIN32)
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof(status);
  return GlobalMemoryStatusEx(&status) != 0 ? static_cast<std::int64_t>(status.ullTotalPhys) : 0;
#else
  return std::max<std::int64_t>(sysconf(_SC_PHYS_PAGES), 0) * sysconf(_SC_PAGESIZE);
#endif
}

X86Level x86_level() {
#if defined(ORIBI_X86_64) && defined(_MSC_VER)
  const bool sse4 = __isa_available >= __ISA_AVAILABLE_SSE42;
  const bool avx2 = __isa_available >= __ISA_AVAILABLE_AVX2;
  const bool avx512 = __isa_available >= __ISA_AVAILABLE_AVX512;
#elif defined(ORIBI_X86_64)
  __builtin_cpu_init();  // An app may compute in a constructor of its own.
  const bool sse4 =
      __builtin_cpu_supports("ssse3") && __builtin_cpu_supports("sse4.1") && __builtin_cpu_supports("sse4.2");
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2");
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
#else
  const bool sse4 = false;
  const bool avx2 = false;
  const bool avx512 = false;
#endif
  if (!sse4) return X86Level::none;
  if (!avx2) return X86Level::sse4;
  return avx512 ? X86Level::avx512 : X86Level::avx2;
}

void spin_pause() {
#if defined(ORIBI_X86_64)
  _mm_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

KernelFloatMode::KernelFloatMode() : before_(read_float_mode()) { write_float_mode(kernel_float_mode); }

KernelFloatMode::~KernelFloatMode() { write_float_mode(before_); }

}  // namespace oribi::cpu
