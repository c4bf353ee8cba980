#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace oribi::cuda {

/// The outcomes of timing, remembered between runs in a text file of "KEY CHOICE CHECKSUM" lines. It only saves time:
/// a line that is damaged is ignored, a stale one has another key, and a file that cannot be written is no error.
class ChoiceCache {
 public:
  /// With an empty path it remembers within the process alone.
  explicit ChoiceCache(std::filesystem::path file) : file_(std::move(file)) {}

  std::optional<int> find(const std::string& key);
  void store(const std::string& key, int choice);

 private:
  void load();

  std::filesystem::path file_;
  std::mutex mutex_;
  bool loaded_ = false;
  std::map<std::string, int> choices_;
};

}  // namespace oribi::cuda
