#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>

namespace oribi::backend {

/// What a compiler made, kept between runs in one file an entry. It only saves time: a damaged file is ignored, and
/// one that cannot be written is no error. A key holds all that the result depends on, the source included.
class CompileCache {
 public:
  /// With an empty path it keeps nothing.
  explicit CompileCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::optional<std::string> find(const std::string& key) const;
  void store(const std::string& key, const std::string& bytes) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace oribi::backend
