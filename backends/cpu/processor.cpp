#include "processor.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#if defined(_WIN32)
#include <windows.h>
#else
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

#if defined(ORIBI_X86_64)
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

std::string brand_string() {
  std::array<char, 49> text{};
#if defined(ORIBI_X86_64)
  constexpr unsigned first_brand_leaf = 0x80000002;
  for (std::size_t part = 0; part < 3; ++part) {
    const unsigned leaf = first_brand_leaf + static_cast<unsigned>(part);
#if defined(_MSC_VER)
    std::array<int, 4> words{};
    __cpuid(words.data(), static_cast<int>(leaf));
#else
    std::array<unsigned, 4> words{};
    auto& [a, b, c, d] = words;
    __get_cpuid(leaf, &a, &b, &c, &d);
#endif
    std::memcpy(&text[part * sizeof(words)], words.data(), sizeof(words));
  }
#endif
  return text.data();
}

}  // namespace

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
