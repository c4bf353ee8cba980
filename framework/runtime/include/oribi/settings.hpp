#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "oribi/dtype.hpp"
#include "oribi/export.h"

namespace oribi {

/// The process-wide settings in force. Each comes from `configure`, else ORIBI_FLAGS, else ~/.oribirc, else from here.
struct Settings {
  std::string device = "auto";     ///< Or a name that `Device` takes. Existing weights stay where they are.
  std::string cudnn = "auto";      ///< "on": convolutions run in cuDNN; "off": it is never loaded; "auto": the faster.
  std::string precision = "fp32";  ///< On a GPU, "tf32" rounds factors to 10 mantissa bits, and "bf16" to 7.
  DType floatx = DType::float32;   ///< The type of new weights and of what layers compute.
  bool deterministic = false;      ///< The same seed, hardware and versions give the same bits.
  bool deterministic_backward_filter = false;  ///< Only that cuDNN algorithm; `deterministic` implies it.
  bool deterministic_backward_data = false;    ///< Likewise.
  int threads = 0;                             ///< CPU compute threads; 0 is every core that the process may use.
  std::int64_t memory_limit = 0;               ///< Bytes that oribi may hold on the default device; 0 is no limit.
  double memory_fraction = 1;                  ///< Likewise, as a share of a GPU's memory; 1 is no limit.
};

/// Changes to the Settings of the same names; what is left out stays as it is.
struct SettingChanges {
  std::optional<std::string> device{};
  std::optional<std::string> cudnn{};
  std::optional<std::string> precision{};
  std::optional<DType> floatx{};
  std::optional<bool> deterministic{};
  std::optional<bool> deterministic_backward_filter{};
  std::optional<bool> deterministic_backward_data{};
  std::optional<int> threads{};
  std::optional<std::int64_t> memory_limit{};
  std::optional<double> memory_fraction{};
};

/// Throws, as all that computes does, while ORIBI_FLAGS or ~/.oribirc has a fault.
ORIBI_API Settings settings();

/// `configure({.device = "cuda", .precision = "tf32"})`. A bad value or a missing device throws and changes nothing.
ORIBI_API void configure(const SettingChanges& changes);

/// Shuts out ORIBI_FLAGS, ~/.oribirc and ORIBI_CPU_TARGET, for a program whose users should not change or break it
/// through them. Call it first: it takes back what they have set, but not from models that exist.
ORIBI_API void ignore_user_settings();

/// Such as "0.1.0".
ORIBI_API std::string version();

}  // namespace oribi
