#include "command_line/compute_flags.hpp"

#include <string_view>

#include "oribi/detail/settings_text.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/device.hpp"
#include "oribi/settings.hpp"

namespace oribi::cli {

Flag ComputeFlags::floatx_flag() {
  return {"--floatx", "TYPE", "float32 (the default) or float64", [this](const std::string& value) { floatx = value; }};
}

std::vector<Flag> ComputeFlags::flags(const std::string& usual_precision) {
  const auto setter = [](std::optional<std::string>& target) {
    return [&target](const std::string& value) { target = value; };
  };
  return {{"--device", "NAME", "auto (the default), cpu, cuda[:N] or opencl[P:D]", setter(device)},
          {"--cudnn", "WHEN", "auto (the default), on or off", setter(cudnn)},
          {"--precision", "NAME", "fp32, or on a GPU tf32 or bf16; there the default is " + usual_precision,
           setter(precision)},
          floatx_flag(),
          count_flag("--threads", "CPU compute threads; 0, the default, is every core", threads, 0, most_threads),
          {"--memory-limit", "SIZE", "the most to hold on the device, such as 512M",
           [this](const std::string& value) {
             memory_limit = detail::parse_byte_size(value);
             if (memory_limit.value_or(0) == 0) throw UsageError("must be a size above 0, such as 512M or 2G");
           }},
          number_flag("--memory-fraction", "likewise, as a share of a GPU's memory, such as 0.8", memory_fraction),
          switch_flag("--deterministic", "the same seed gives the same bits", deterministic)};
}

void ComputeFlags::apply() const {
  SettingChanges changes{.device = device, .cudnn = cudnn, .precision = precision, .memory_limit = memory_limit};
  if (deterministic) changes.deterministic = true;
  if (threads) changes.threads = static_cast<int>(*threads);
  changes.memory_fraction = memory_fraction;
  if (memory_fraction && (*memory_fraction == 0 || *memory_fraction > 1)) {
    throw UsageError("--memory-fraction must be above 0 and at most 1");
  }
  try {
    if (floatx) changes.floatx = detail::parse_setting("floatX", *floatx).floatx;
    configure(changes);
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with("unknown ")) throw UsageError(error.what());
    throw;
  }
  if (cudnn == "on" && !default_device().name().starts_with("cuda")) {
    detail::notice("--cudnn on needs a CUDA GPU, and does nothing on " + default_device().name());
  }
}

Flag seed_flag(std::optional<std::int64_t>& target) {
  return count_flag("--seed", "of weights, dropout, shuffling and augmentation; 0 by default", target, 0,
                    std::numeric_limits<std::int64_t>::max());
}

}  // namespace oribi::cli
