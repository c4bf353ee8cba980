#include "choice_cache.hpp"

#include <charconv>
#include <fstream>
#include <utility>

#include "oribi/backend/random_bits.hpp"

namespace oribi::cuda {
namespace {

std::string cache_line(const std::string& key, int choice) {
  const std::string entry = key + '\t' + std::to_string(choice) + '\t';
  std::uint64_t checksum = 0;
  for (const unsigned char byte : entry) checksum = backend::derive_key(checksum, byte);
  return entry + std::to_string(checksum);
}

}  // namespace

void ChoiceCache::load() {
  if (std::exchange(loaded_, true)) return;
  std::ifstream lines(file_, std::ios::binary);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t tab = line.find('\t');
    if (tab == std::string::npos) continue;
    int choice = 0;
    std::from_chars(line.data() + tab + 1, line.data() + line.size(), choice);
    if (const std::string key = line.substr(0, tab); line == cache_line(key, choice)) choices_[key] = choice;
  }
}

std::optional<int> ChoiceCache::find(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  load();
  const auto found = choices_.find(key);
  return found == choices_.end() ? std::nullopt : std::optional(found->second);
}

void ChoiceCache::store(const std::string& key, int choice) {
  const std::scoped_lock lock(mutex_);
  choices_[key] = choice;
  std::error_code ignored;
  std::filesystem::create_directories(file_.parent_path(), ignored);
  // One short append, so that processes do not mix their lines. It starts a new line in case the last one was cut off.
  std::ofstream(file_, std::ios::binary | std::ios::app) << '\n' + cache_line(key, choice);
}

}  // namespace oribi::cuda
