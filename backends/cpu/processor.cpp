#include "processor.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>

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

#if defined(ORIBI_X86_64)
/// EAX, EBX, ECX and EDX.
std::array<unsigned, 4> cpuid_leaf(unsigned leaf) {
  std::array<unsigned, 4> words{};
#if defined(_MSC_VER)
  __cpuidex(reinterpret_cast<int*>(words.data()), static_cast<int>(leaf), 0);
#else
  auto& [a, b, c, d] = words;
  __get_cpuid_count(leaf, 0, &a, &b, &c, &d);
#endif
  return words;
}

/// XCR0: the registers that the operating system keeps for each thread.
unsigned saved_registers() {
#if defined(_MSC_VER)
  return static_cast<unsigned>(_xgetbv(0));
#else
  unsigned low = 0;
  asm volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low;
#endif
}

bool has_bits(unsigned word, std::initializer_list<unsigned> bits) {
  return std::ranges::all_of(bits, [&](unsigned bit) { return ((word >> bit) & 1U) != 0; });
}
#endif

std::string brand_string() {
  std::array<char, 49> text{};
#if defined(ORIBI_X86_64)
  constexpr unsigned first_brand_leaf = 0x80000002;
  for (unsigned part = 0; part < 3; ++part) {
    const std::array<unsigned, 4> words = cpuid_leaf(first_brand_leaf + part);
    std::memcpy(&text[part * sizeof(words)], words.data(), sizeof(words));
  }
#endif
  return text.data();
}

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
  const std::string brand = brand_string();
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
#if defined(ORIBI_X86_64)
  const unsigned basic = cpuid_leaf(1)[2];
  const unsigned extended = cpuid_leaf(0)[0] >= 7 ? cpuid_leaf(7)[1] : 0;
  if (!has_bits(basic, {9, 19, 20})) return X86Level::none;  // SSSE3, SSE4.1, SSE4.2
  // FMA, OSXSAVE, AVX; BMI1, AVX2, BMI2; the XMM and YMM registers.
  if (!has_bits(basic, {12, 27, 28}) || !has_bits(extended, {3, 5, 8}) || !has_bits(saved_registers(), {1, 2})) {
    return X86Level::sse4;
  }
  // F, DQ, BW, VL; the mask and ZMM registers.
  return has_bits(extended, {16, 17, 30, 31}) && has_bits(saved_registers(), {5, 6, 7}) ? X86Level::avx512
                                                                                        : X86Level::avx2;
#else
  return X86Level::none;
#endif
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
