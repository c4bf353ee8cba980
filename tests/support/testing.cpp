#include "support/testing.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iostream>
#include <random>

#include "oribi/detail/system.hpp"
#include "oribi/error.hpp"
#include "oribi/ops.hpp"

namespace oribi::testing {

void check_values(const Tensor& actual, const std::vector<double>& expected, double tolerance) {
  const std::vector<double> values = actual.values();
  REQUIRE(values.size() == expected.size());
  std::size_t wrong = 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool close = std::isfinite(expected[i])
                           ? std::abs(values[i] - expected[i]) <= tolerance * (1 + std::abs(expected[i]))
                           : values[i] == expected[i] || (std::isnan(values[i]) && std::isnan(expected[i]));
    if (!close && wrong++ == 0) first = i;
  }
  CHECK_MESSAGE(wrong == 0, "of ", values.size(), "; value ", first, " is ", values[first], ", not ", expected[first]);
}

void check_close(const Tensor& actual, const Tensor& expected, double tolerance) {
  REQUIRE(actual.shape() == expected.shape());
  check_values(actual, expected.values(), tolerance);
}

bool same_bits(const Tensor& a, const Tensor& b) {
  if (a.shape() != b.shape() || a.dtype() != b.dtype()) return false;
  return a.size() == 0 || std::memcmp(a.to(Device()).raw_data(), b.to(Device()).raw_data(), a.byte_size()) == 0;
}

bool same_bits(const std::vector<Tensor>& a, const std::vector<Tensor>& b) {
  return std::ranges::equal(a, b, [](const Tensor& first, const Tensor& second) { return same_bits(first, second); });
}

void check_error(const std::function<void()>& action, std::initializer_list<std::string> fragments) {
  try {
    action();
  } catch (const Error& error) {
    const std::string message = error.what();
    for (const std::string& fragment : fragments) {
      CHECK_MESSAGE(message.find(fragment) != std::string::npos, "'", message, "' lacks '", fragment, "'");
    }
    return;
  }
  FAIL_CHECK("no error; expected one with '", *fragments.begin(), "'");
}

bool is_opencl() { return default_device().name().starts_with("opencl"); }

bool has_float64() {
  if (!is_opencl()) return true;
  static const bool answer = [] {
    try {
      cast(Tensor({2}, {1, 2}).to(default_device()), DType::float64);
      return true;
    } catch (const Error& error) {
      if (std::string(error.what()).find("has no float64") == std::string::npos) throw;
      std::cout << "SKIPPED: the checks in float64, because " << error.what() << "\n";
      return false;
    }
  }();
  return answer;
}

TemporaryFolder::TemporaryFolder() {
  std::random_device entropy;
  const char* const stem = on_windows ? "oribi-tést-猫-" : "oribi-test-";  // No one code page has both letters.
  while (path_.empty() || !std::filesystem::create_directory(path_)) {
    path_ = std::filesystem::temp_directory_path() / detail::path_of(stem + std::to_string(entropy()));
  }
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::operator/(const std::string& name) const {
  return detail::path_text((path_ / detail::path_of(name)).make_preferred());
}

ScopedVariable::ScopedVariable(const char* name, const std::optional<std::string>& value)
    : name_(name), before_(detail::environment(name)) {
  detail::set_environment(name_, value);
}

ScopedVariable::~ScopedVariable() { detail::set_environment(name_, before_); }

ScopedSettings::ScopedSettings(const SettingChanges& changes) : before_(settings()) { configure(changes); }

ScopedSettings::~ScopedSettings() {
  configure({before_.device, before_.cudnn, before_.precision, before_.floatx, before_.deterministic,
             before_.deterministic_backward_filter, before_.deterministic_backward_data, before_.threads,
             before_.memory_limit, before_.memory_fraction});
}

Notices::Notices() {
  set_notice_handler([this](const std::string& line) { text_ += line + "\n"; });
}

Notices::~Notices() { set_notice_handler({}); }

std::string fixture(const std::string& name) {
  return detail::environment("ORIBI_SOURCE_DIR").value_or(ORIBI_SOURCE_DIR) + "/tests/fixtures/" + name;
}

}  // namespace oribi::testing
