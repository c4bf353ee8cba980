#include "command_line/compute_flags.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <string_view>

#include "oribi/settings.hpp"

namespace oribi::cli {
namespace {

/// Such as "512M", "1.5GiB" or "1000000".
std::int64_t parse_bytes(const std::string& value) {
  double bytes = 0;
  const char* end = value.data() + value.size();
  std::string unit(std::from_chars(value.data(), end, bytes, std::chars_format::fixed).ptr, end);
  std::ranges::transform(unit, unit.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  const std::size_t power = unit.empty() ? std::string_view::npos : std::string_view("KMGT").find(unit.front());
  if (power != std::string_view::npos) {
    bytes *= std::pow(1024.0, static_cast<double>(power + 1));
    unit.erase(0, unit.substr(1) == "IB" ? 2 : 1);
  }
  const bool is_valid = (unit.empty() || unit == "B") && bytes >= 1 && bytes < 0x1p62;
  if (!is_valid) throw UsageError("must be a size above 0, such as 512M or 2G");
  return static_cast<std::int64_t>(bytes);
}

}  // namespace

std::vector<Flag> ComputeFlags::flags(const std::string& usual_precision) {
  const auto setter = [](std::optional<std::string>& target) {
    return [&target](const std::string& value) { target = value; };
  };
  return {{"--device", "NAME", "auto (the default), cpu, cuda or cuda:N", setter(device)},
          {"--cudnn", "WHEN", "auto (the default), on or off", setter(cudnn)},
          {"--precision", "NAME", "fp32, or on a GPU tf32 or bf16; there the default is " + usual_precision,
           setter(precision)},
          count_flag("--threads", "CPU compute threads; 0, the default, is every core", threads, 0, most_threads),
          {"--memory-limit", "SIZE", "the most to hold on the device, such as 512M",
           [this](const std::string& value) { memory_limit = parse_bytes(value); }},
          switch_flag("--deterministic", "the same seed gives the same bits", deterministic)};
}

void ComputeFlags::apply() const {
  SettingChanges changes{.device = device, .cudnn = cudnn, .precision = precision, .memory_limit = memory_limit};
  if (deterministic) changes.deterministic = true;
  if (threads) changes.threads = static_cast<int>(*threads);
  try {
    configure(changes);
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with("unknown ")) throw UsageError(error.what());
    throw;
  }
}

Flag seed_flag(std::optional<std::int64_t>& target) {
  return count_flag("--seed", "of weights, dropout, shuffling and augmentation; 0 by default", target, 0,
                    std::numeric_limits<std::int64_t>::max());
}

}  // namespace oribi::cli
