#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "command_line/arguments.hpp"

namespace oribi::cli {

/// Where and how a program computes. What is not given is left to ORIBI_FLAGS, ~/.oribirc and the defaults.
struct ComputeFlags {
  std::optional<std::string> device;
  std::optional<std::string> cudnn;
  std::optional<std::string> precision;
  std::optional<std::string> floatx;
  std::optional<std::int64_t> memory_limit;
  std::optional<double> memory_fraction;
  std::optional<std::int64_t> threads;
  bool deterministic = false;

  /// They refer to this object. `usual_precision` is for the help.
  std::vector<Flag> flags(const std::string& usual_precision = "fp32");
  Flag floatx_flag();
  /// Puts them into force. A misspelt choice is a UsageError; a device that is missing is not.
  void apply() const;
};

inline constexpr std::int64_t most_threads = 1024;

Flag seed_flag(std::optional<std::int64_t>& target);

}  // namespace oribi::cli
