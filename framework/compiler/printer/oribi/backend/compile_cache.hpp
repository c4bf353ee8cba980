#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>

namespace oribi::backend {

/// What a compiler made, kept between runs in one file an entry. It only saves time: a damaged file is ignored, and
/// one that cannot be written is no error. A key holds all that the result depends on, the source included.
/// Beyond its size, the entries that were used longest ago go.
class CompileCache {
 public:
  /// With an empty path it keeps nothing.
  explicit CompileCache(std::filesystem::path folder, std::uintmax_t most_bytes = std::uintmax_t{256} << 20U)
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}
  /// In a Host's cache directory.
  static CompileCache of_user(const std::string& directory);

  std::optional<std::string> find(const std::string& key) const;
  void store(const std::string& key, const std::string& bytes) const;

 private:
  void trim() const;

  std::filesystem::path folder_;
  std::uintmax_t most_bytes_;
};

/// Calls `compile(i)` for each i below `count`, on up to so many threads. Throws what the first to fail threw.
void compile_in_parallel(std::size_t count, std::size_t most_threads, const std::function<void(std::size_t)>& compile);

}  // namespace oribi::backend
