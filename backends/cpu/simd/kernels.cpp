// Highway includes this file again for each instruction set.
#include "simd/kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numbers>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

#include "oribi/backend/lasting.hpp"
#include "processor.hpp"

// Each costs compile time, and vectors of unknown size cannot be held in arrays.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLE_F16C
#define HWY_IS_DEBUG_BUILD 0  // Its assertions need libhwy.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oribi::cpu::simd::HWY_NAMESPACE {
namespace {

#include "simd/lanes-inl.hpp"
#include "simd/math-inl.hpp"
// The others build on those.
#include "simd/cells-inl.hpp"
#include "simd/depthwise-inl.hpp"
#include "simd/operators-inl.hpp"
#include "simd/pool-inl.hpp"
#include "simd/product-inl.hpp"
#include "simd/scores-inl.hpp"
#include "simd/sparse-inl.hpp"
#include "simd/winners-inl.hpp"
#include "simd/winograd-inl.hpp"

constexpr const char* target_name() {
  switch (HWY_TARGET) {
    case HWY_AVX3:
      return "avx512";
    case HWY_AVX2:
      return "avx2";
    case HWY_SSE4:
      return "sse4";
    case HWY_NEON:
      return "neon";
    default:
      return "portable";
  }
}

constexpr Kernels table{target_name(),
                        lanes,
                        panel_columns,
                        multiply,
                        pack,
                        transpose,
                        add_columns,
                        is_zero,
                        depthwise,
                        depthwise_filter_gradient,
                        transform_input,
                        transform_gradient,
                        restore_output,
                        transform_filter,
                        restore_filter,
                        average_pool,
                        max_pool,
                        max_pool_gradient,
                        apply_function,
                        apply_to_vectors<silu>,
                        apply_to_vectors<hard_silu>,
                        combine,
                        select,
                        mask,
                        activate_gates,
                        advance_cell,
                        cell_gradient,
                        reset_gate_gradient,
                        hide_scores,
                        softmax_scores,
                        scores_gradient,
                        winners_input_gradient,
                        winners_filter_gradient};

}  // namespace
}  // namespace oribi::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oribi::cpu::simd {
namespace {

struct Target {
  std::int64_t bit;
  const Kernels* kernels;
};

/// The best first.
constexpr std::array targets{
#if HWY_TARGETS & HWY_AVX3
    Target{HWY_AVX3, &N_AVX3::table},
#endif
#if HWY_TARGETS & HWY_AVX2
    Target{HWY_AVX2, &N_AVX2::table},
#endif
#if HWY_TARGETS & HWY_SSE4
    Target{HWY_SSE4, &N_SSE4::table},
#endif
#if HWY_TARGETS & HWY_NEON
    Target{HWY_NEON, &N_NEON::table},
#endif
#if HWY_TARGETS & HWY_EMU128
    Target{HWY_EMU128, &N_EMU128::table},
#endif
#if HWY_TARGETS & HWY_SCALAR
    Target{HWY_SCALAR, &N_SCALAR::table},
#endif
};

/// libhwy could tell, but loading it takes 5 ms, which it spends on calibrating a timer.
std::int64_t supported_targets() {
  std::int64_t bits = HWY_EMU128 | HWY_SCALAR | HWY_NEON;
  const X86Level level = x86_level();
  if (level >= X86Level::sse4) bits |= HWY_SSE4;
  if (level >= X86Level::avx2) bits |= HWY_AVX2;
  if (level >= X86Level::avx512) bits |= HWY_AVX3;
  return bits;
}

const Kernels& choose_kernels() {
  const std::string wanted = wanted_target();
  const std::int64_t supported = supported_targets();
  std::string names;
  for (const Target& target : targets) {
    if ((supported & target.bit) == 0) continue;
    if (wanted.empty() || wanted == target.kernels->name) return *target.kernels;
    names.append(names.empty() ? "" : ", ").append(target.kernels->name);
  }
  throw std::invalid_argument("ORIBI_CPU_TARGET is '" + wanted + "', but this processor runs only: " + names);
}

}  // namespace

const Kernels& kernels() {
  return *backend::lasting([] { return &choose_kernels(); });
}

}  // namespace oribi::cpu::simd
#endif
