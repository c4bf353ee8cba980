#include "flags.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <functional>
#include <iostream>
#include <limits>

#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"

namespace example {
namespace {

using oribi::detail::text;

using FlagSetter = std::function<void(Flags&, const std::string& value)>;

struct FlagSpec {
  std::string name;
  std::string value;  ///< Its placeholder in the help; empty for a switch.
  std::string help;
  FlagSetter set;
};

FlagSetter set_switch(bool Flags::* field) {
  return [field](Flags& flags, const std::string& /*value*/) { flags.*field = true; };
}

FlagSetter set_text(std::string Flags::* field) {
  return [field](Flags& flags, const std::string& value) { flags.*field = value; };
}

FlagSetter set_count(std::optional<std::int64_t> Flags::* field, std::int64_t least,
                     std::int64_t most = std::numeric_limits<std::int32_t>::max()) {
  return [=](Flags& flags, const std::string& value) {
    std::int64_t count = 0;
    const char* end = value.data() + value.size();
    const auto [stop, error] = std::from_chars(value.data(), end, count);
    if (error != std::errc() || stop != end || count < least || count > most) {
      throw UsageError(text("must be a whole number from ", least, " to ", most));
    }
    flags.*field = count;
  };
}

/// Such as "512M", "1.5GiB" or "1000000".
void set_memory_limit(Flags& flags, const std::string& value) {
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
  flags.memory_limit = static_cast<std::int64_t>(bytes);
}

const std::vector<FlagSpec>& flag_specs() {
  constexpr std::int64_t most_threads = 1024;
  static const std::vector<FlagSpec> specs{
      {"--data", "DIR", "read DIR/mnist or DIR/cifar10, and never download", set_text(&Flags::data)},
      {"--device", "NAME", "auto (the default), cpu, cuda or cuda:N", set_text(&Flags::device)},
      {"--cudnn", "WHEN", "auto (the default), on or off", set_text(&Flags::cudnn)},
      {"--precision", "NAME", "fp32, or tf32 (the default on a GPU)", set_text(&Flags::precision)},
      {"--memory-limit", "SIZE", "the most to hold on the device, such as 512M", set_memory_limit},
      {"--deterministic", "", "the same seed gives the same bits", set_switch(&Flags::deterministic)},
      {"--deterministic-backward-filter", "", "only for cuDNN's filter gradients",
       set_switch(&Flags::deterministic_backward_filter)},
      {"--deterministic-backward-data", "", "only for cuDNN's input gradients",
       set_switch(&Flags::deterministic_backward_data)},
      {"--seed", "N", "of weights, dropout, shuffling and augmentation; 0 by default",
       set_count(&Flags::seed, 0, std::numeric_limits<std::int64_t>::max())},
      {"--epochs", "N", "with --resume, the total", set_count(&Flags::epochs, 1)},
      {"--batch-size", "N", "samples in a step", set_count(&Flags::batch_size, 1)},
      {"--limit", "N", "train on N samples", set_count(&Flags::limit, 1)},
      {"--val-limit", "N", "validate on N samples", set_count(&Flags::val_limit, 1)},
      {"--threads", "N", "CPU compute threads; 0, the default, is every core",
       set_count(&Flags::threads, 0, most_threads)},
      {"--workers", "N", "augmentation threads; 0 augments inline", set_count(&Flags::workers, 0, most_threads)},
      {"--no-augment", "", "train on the pictures as they are", set_switch(&Flags::no_augment)},
      {"--save", "FILE", "write a checkpoint after each epoch, and on Ctrl-C", set_text(&Flags::save)},
      {"--resume", "FILE", "go on exactly where a checkpoint stopped", set_text(&Flags::resume)},
      {"--report", "FILE.html", "write a page of plots and mistakes", set_text(&Flags::report)},
      {"--json", "", "print one JSON object an epoch; all else goes to standard error", set_switch(&Flags::json)},
      {"--compare", "", "train on the CPU, and on the GPU without and with cuDNN", set_switch(&Flags::compare)},
      {"--profile", "", "after training, time each kernel of a step against its floor", set_switch(&Flags::profile)},
      {"--help", "", "print this", set_switch(&Flags::help)},
  };
  return specs;
}

const FlagSpec& find_flag(const std::string& name) {
  const auto found = std::ranges::find(flag_specs(), name == "-h" ? "--help" : name, &FlagSpec::name);
  if (found != flag_specs().end()) return *found;
  throw UsageError(text(name.starts_with('-') ? "unknown flag '" : "unexpected argument '", name, "'"));
}

bool is_same_file(const std::string& first, const std::string& second) {
  const auto resolved = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(oribi::detail::path_of(path), ignored), ignored);
  };
  return !first.empty() && !second.empty() && resolved(first) == resolved(second);
}

void check_combination(const Flags& flags) {
  if (flags.compare && !(flags.save + flags.resume + flags.report).empty()) {
    throw UsageError("--compare trains several fresh models, so it takes no --save, --resume or --report");
  }
  if (flags.compare && flags.cudnn != "auto") {
    throw UsageError(text("--compare tries cuDNN both off and on, so it takes no --cudnn ", flags.cudnn));
  }
  if (is_same_file(flags.report, flags.save) || is_same_file(flags.report, flags.resume)) {
    throw UsageError(text("--report would overwrite the checkpoint ", flags.report));
  }
}

}  // namespace

std::string program_name(const std::string& path) {
  return oribi::detail::path_text(oribi::detail::path_of(path).stem());
}

std::ostream& Flags::log() const { return json ? std::cerr : std::cout; }

std::vector<std::string> Flags::command_with(const std::string& flag, const std::string& value) const {
  std::vector<std::string> words{command.front()};
  for (std::size_t i = 1; i < command.size(); ++i) {
    const bool has_value = !find_flag(command[i]).value.empty();
    if (command[i] != flag) {
      words.push_back(command[i]);
      if (has_value) words.push_back(command[i + 1]);
    }
    if (has_value) ++i;
  }
  words.insert(words.end(), {flag, value});
  return words;
}

Flags parse_flags(const std::vector<std::string>& words) {
  Flags flags;
  flags.command = {words.front()};
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::size_t equals = words[i].starts_with("--") ? words[i].find('=') : std::string::npos;
    const FlagSpec& spec = find_flag(words[i].substr(0, equals));
    flags.command.push_back(spec.name);
    std::string value;
    if (!spec.value.empty()) {
      if (equals != std::string::npos) {
        value = words[i].substr(equals + 1);
      } else if (i + 1 < words.size() && !words[i + 1].starts_with("--")) {
        value = words[++i];
      }
      if (value.empty()) throw UsageError(text(spec.name, " needs a value: ", spec.name, ' ', spec.value));
      flags.command.push_back(value);
    } else if (equals != std::string::npos) {
      throw UsageError(text(spec.name, " takes no value, but got '", words[i].substr(equals + 1), "'"));
    }
    try {
      spec.set(flags, value);
    } catch (const UsageError& error) {
      throw UsageError(text(spec.name, ' ', error.what(), ", not '", value, "'"));
    }
  }
  check_combination(flags);
  return flags;
}

std::string help_text(const std::string& program) {
  constexpr std::size_t column = 24;
  std::string help = text("Usage: ", program, " [flags]\n\n");
  for (const FlagSpec& spec : flag_specs()) {
    const std::string left = text("  ", spec.name, spec.value.empty() ? "" : " ", spec.value);
    const std::string gap =
        left.size() < column ? std::string(column - left.size(), ' ') : text('\n', std::string(column, ' '));
    help += text(left, gap, spec.help, '\n');
  }
  return help;
}

}  // namespace example
