// What the test programs share. The device under test is the default device: ORIBI_TEST_DEVICE, or else the CPU.
#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "oribi/detail/system.hpp"
#include "oribi/settings.hpp"
#include "oribi/tensor.hpp"

namespace oribi::testing {

#ifdef _WIN32
inline constexpr bool on_windows = true;
#else
inline constexpr bool on_windows = false;
#endif

/// Checks the shape, and that |actual - expected| <= tolerance * (1 + |expected|) everywhere. NaN only matches NaN.
void check_close(const Tensor& actual, const Tensor& expected, double tolerance = 1e-5);
void check_values(const Tensor& actual, const std::vector<double>& expected, double tolerance = 1e-5);
bool same_bits(const Tensor& a, const Tensor& b);
bool same_bits(const std::vector<Tensor>& a, const std::vector<Tensor>& b);

/// Checks that `action` throws an oribi::Error whose message holds each of `fragments`.
void check_error(const std::function<void()>& action, std::initializer_list<std::string> fragments);

bool is_opencl();
/// Whether the device under test computes in float64. The first time that it does not, this prints SKIPPED.
bool has_float64();

/// A new folder, removed with the object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }
  std::string text() const { return detail::path_text(path_); }
  /// In UTF-8, with the system's separators.
  std::string operator/(const std::string& name) const;

 private:
  std::filesystem::path path_;
};

/// Changes the settings until the end of the scope.
class ScopedSettings {
 public:
  explicit ScopedSettings(const SettingChanges& changes);
  ScopedSettings(const ScopedSettings&) = delete;
  ScopedSettings& operator=(const ScopedSettings&) = delete;
  ~ScopedSettings();

 private:
  Settings before_;
};

/// Sets a variable, or removes it, until the end of the scope.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::optional<std::string>& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

/// Collects notices until the end of the scope.
class Notices {
 public:
  Notices();
  Notices(const Notices&) = delete;
  Notices& operator=(const Notices&) = delete;
  ~Notices();

  /// One a line.
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

/// The path of a file under tests/fixtures. ORIBI_SOURCE_DIR overrides where the checkout is.
std::string fixture(const std::string& name);

}  // namespace oribi::testing
