#include "settings_names.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string_view>
#include <type_traits>
#include <vector>

#include "oribi/detail/settings_text.hpp"
#include "oribi/detail/suggestion.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/utf8.hpp"

namespace oribi::detail {
namespace {

std::optional<bool> truth_of_word(std::string_view word) {
  if (is_among(word, {"true", "on", "yes", "1"})) return true;
  if (is_among(word, {"false", "off", "no", "0"})) return false;
  return std::nullopt;
}

template <class Number>
Number number_for_setting(const std::string& name, const std::string& value) {
  Number number = 0;
  const char* end = value.data() + value.size();
  const auto [stop, error] = std::from_chars(value.data(), end, number);
  if (error == std::errc() && stop == end) return number;
  fail(name, " must be ", std::is_integral_v<Number> ? "a whole number" : "a number such as 0.8", ", not '", value,
       "'");
}

/// Theano wrote gpu, gpu1 and cuda1. Whether the device exists is found out when it is used.
std::string device_for_setting(const std::string& value) {
  const std::size_t letters = std::min(value.find_first_not_of("abcdefghijklmnopqrstuvwxyz"), value.size());
  const std::string family = value.substr(0, letters);
  const std::string index = value.substr(letters);
  const bool has_numbers = index.find_first_not_of("0123456789:") == std::string::npos;
  if (has_numbers && is_among(family, {"gpu", "cuda"})) {
    return (index.empty() || index.front() == ':' ? "cuda" : "cuda:") + index;
  }
  if (is_among(value, {"auto", "cpu"}) || (has_numbers && family == "opencl")) return value;
  fail("unknown device '", value, "'; the choices are auto, cpu, cuda, cuda:N, opencl and openclP:D, ",
       "and 'oribi devices' lists those here");
}

void read_setting(const std::string& name, const std::string& value, std::optional<std::string>& change) {
  change = name == "device" ? device_for_setting(value) : value;
  if (const std::optional<bool> truth = truth_of_word(value); truth && name == "cudnn") change = *truth ? "on" : "off";
}

void read_setting(const std::string& name, const std::string& value, std::optional<DType>& change) {
  check_choice("value of " + name, value, {"float32", "float64"});
  change = value == "float32" ? DType::float32 : DType::float64;
}

void read_setting(const std::string& name, const std::string& value, std::optional<bool>& change) {
  change = truth_of_word(value);
  if (name == "deterministic" && is_among(value, {"more", "default"})) change = value == "more";  // Theano's words.
  if (!change) check_choice("value of " + name, value, {"true", "false"});
}

void read_setting(const std::string& name, const std::string& value, std::optional<std::int64_t>& change) {
  change = parse_byte_size(value);
  if (!change) fail(name, " must be a size such as 512M or 2G, or 0 for no limit, not '", value, "'");
}

template <class Number>
void read_setting(const std::string& name, const std::string& value, std::optional<Number>& change) {
  change = number_for_setting<Number>(name, value);
}

// ---- Theano's names.

void read_dnn_enabled(const std::string& value, ParsedSetting& parsed) {
  if (value != "auto" && value != "no_check" && !truth_of_word(value)) {
    check_choice("value of " + parsed.name, value, {"auto", "True", "False"});
  }
  read_setting("cudnn", value == "no_check" ? "on" : value, parsed.changes.cudnn);
}

/// A share of the GPU's memory up to 1, and mebibytes above. 0 turned Theano's pool off.
void read_pool_size(const std::string& value, ParsedSetting& parsed) {
  constexpr double most_mebibytes = 0x1p40;
  const auto size = number_for_setting<double>(parsed.name, value);
  if (!(size < most_mebibytes) || (size < 0 && parsed.name == "lib.cnmem")) {
    fail(parsed.name, " must be 0, a fraction up to 1 or a number of megabytes, not '", value, "'");
  }
  if (size > 1) {
    parsed.changes.memory_limit = static_cast<std::int64_t>(size * 0x1p20);
  } else {
    parsed.changes.memory_fraction = size > 0 ? size : 1;
  }
}

void read_backward_algorithm(const std::string& value, ParsedSetting& parsed) {
  if (is_among(value, {"small", "fft", "fft_tiling", "winograd", "winograd_non_fused"})) {
    parsed.remark = text("oribi chooses cuDNN's algorithms itself, so it ignores ", parsed.name, '=', value);
  } else {
    check_choice("value of " + parsed.name, value,
                 {"deterministic", "none", "guess_once", "guess_on_shape_change", "time_once", "time_on_shape_change"});
  }
  SettingChanges& changes = parsed.changes;
  (parsed.name.ends_with("data") ? changes.deterministic_backward_data : changes.deterministic_backward_filter) =
      value == "deterministic";
}

struct TheanoSetting {
  std::string_view name;
  void (*read)(const std::string& value, ParsedSetting& parsed);
};

constexpr auto theano_settings = std::to_array<TheanoSetting>({{"dnn.enabled", read_dnn_enabled},
                                                               {"lib.cnmem", read_pool_size},
                                                               {"gpuarray.preallocate", read_pool_size},
                                                               {"dnn.conv.algo_bwd_filter", read_backward_algorithm},
                                                               {"dnn.conv.algo_bwd_data", read_backward_algorithm}});

/// What most users of Theano have in their files, and oribi has no use for.
bool is_only_for_theano(const std::string& name) {
  return is_among(name, {"mode", "linker", "optimizer", "optimizer_including", "optimizer_excluding", "allow_gc",
                         "force_device", "openmp", "cxx", "base_compiledir", "exception_verbosity", "warn_float64",
                         "dnn.conv.algo_fwd", "dnn.base_path", "dnn.include_path", "dnn.library_path"}) ||
         is_among(name.substr(0, name.find('.') + 1), {"blas.", "cuda.", "gcc.", "nvcc."});
}

std::vector<std::string> own_setting_names() {
  std::vector<std::string> names;
  const Settings values;
  const SettingChanges changes;
  for_each_setting(values, changes, [&](const char* name, const auto&... /*fields*/) { names.emplace_back(name); });
  return names;
}

std::string proper_name_among(const std::string& name, const std::vector<std::string>& names) {
  const std::string typed = ascii_lower(name);
  const auto find = [&](const std::string& wanted) {
    return std::ranges::find(names, wanted, [](const std::string& other) { return ascii_lower(other); });
  };
  if (const auto found = find(typed); found != names.end()) return *found;
  std::string advice = suggestion(typed, names);
  // A key in the wrong section of a file, or outside its own.
  const std::string key = typed.substr(typed.rfind('.') + 1);
  if (const auto found = find(key); found != names.end()) advice = text("; did you mean ", *found, ", under [global]?");
  for (const std::string& other : names) {
    if (other.ends_with('.' + key)) advice = text("; did you mean ", other, '?');
  }
  fail("unknown setting '", name, "'", advice.empty() ? "; the settings are " + join(own_setting_names()) : advice);
}

}  // namespace

std::optional<std::int64_t> parse_byte_size(const std::string& value) {
  double bytes = 0;
  const char* end = value.data() + value.size();
  const auto [stop, error] = std::from_chars(value.data(), end, bytes, std::chars_format::fixed);
  std::string unit = ascii_lower(std::string(stop, end));
  unit.erase(0, unit.starts_with(' ') ? 1 : 0);
  const std::size_t power = unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(unit.front());
  if (power != std::string_view::npos) {
    bytes *= std::pow(1024.0, static_cast<double>(power + 1));
    unit.erase(0, unit.substr(1) == "ib" ? 2 : 1);
  }
  const bool is_size = error == std::errc() && is_among(unit, {"", "b"}) && (bytes == 0 || bytes >= 1);
  return is_size && bytes < 0x1p62 ? std::optional(static_cast<std::int64_t>(bytes)) : std::nullopt;
}

void check_setting_changes(const SettingChanges& changes) {
  constexpr int most_threads = 1024;
  if (changes.cudnn) check_choice("cudnn setting", *changes.cudnn, {"auto", "on", "off"});
  if (changes.precision) check_choice("precision", *changes.precision, {"fp32", "tf32", "bf16"});
  if (changes.floatx && !is_floating(*changes.floatx)) fail("floatx must be float32 or float64, not ", *changes.floatx);
  if (const int threads = changes.threads.value_or(0); threads < 0 || threads > most_threads) {
    fail("threads must be from 1 to ", most_threads, ", or 0 for every core, not ", threads);
  }
  if (changes.memory_limit.value_or(0) < 0) fail("memory_limit must be 0 or more bytes, not ", *changes.memory_limit);
  if (const double share = changes.memory_fraction.value_or(1); !(share > 0 && share <= 1)) {
    fail("memory_fraction must be above 0 and at most 1, not ", share);
  }
}

ParsedSetting interpret_setting(const std::string& name, const std::string& value) {
  if (is_only_for_theano(ascii_lower(name))) return {.remark = text("oribi has no use for Theano's ", name)};
  std::vector<std::string> names = own_setting_names();
  for (const TheanoSetting& setting : theano_settings) names.emplace_back(setting.name);
  ParsedSetting parsed{proper_name_among(name, names)};
  if (value.empty()) fail(parsed.name, " has no value");
  const std::string word = ascii_lower(value);
  for (const TheanoSetting& setting : theano_settings) {
    if (setting.name == parsed.name) setting.read(word, parsed);
  }
  const Settings unused;
  for_each_setting(unused, parsed.changes, [&](const char* own, const auto& /*value*/, auto& change) {
    if (own == parsed.name) read_setting(parsed.name, word, change);
  });
  check_setting_changes(parsed.changes);
  return parsed;
}

SettingChanges parse_setting(const std::string& name, const std::string& value) {
  const ParsedSetting parsed = interpret_setting(name, value);
  if (!parsed.remark.empty()) notice(parsed.remark);
  return parsed.changes;
}

std::string proper_setting_name(const std::string& name) { return proper_name_among(name, own_setting_names()); }

std::string setting_value_text(const Settings& values, const std::string& proper_name) {
  std::string found;
  const SettingChanges unused;
  for_each_setting(values, unused, [&]<class T>(const char* name, const T& value, const auto& /*change*/) {
    if (name != proper_name) return;
    if constexpr (std::is_same_v<T, bool>) {
      found = value ? "true" : "false";
    } else {
      found = text(value);
    }
  });
  return found;
}

}  // namespace oribi::detail
