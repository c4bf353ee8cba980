// A file holds a line with the key's length and a checksum, then the key, then the bytes.
#include "oribi/backend/compile_cache.hpp"

#include <cstdint>
#include <fstream>
#include <random>
#include <string_view>

#include "oribi/backend/random_bits.hpp"

namespace oribi::backend {
namespace {

std::string cache_digest(std::string_view bytes) {
  std::uint64_t digest = 0;
  for (const unsigned char byte : bytes) digest = derive_key(digest, byte);
  return std::to_string(digest);
}

std::string cache_file_start(const std::string& key, std::string_view bytes) {
  return std::to_string(key.size()) + ' ' + cache_digest(bytes) + '\n' + key;
}

}  // namespace

std::optional<std::string> CompileCache::find(const std::string& key) const {
  constexpr std::uintmax_t largest_file = std::uintmax_t{1} << 30U;
  const std::filesystem::path path = folder_ / cache_digest(key);
  std::error_code missing;
  const std::uintmax_t size = std::filesystem::file_size(path, missing);
  if (folder_.empty() || missing || size > largest_file) return std::nullopt;
  std::string content(size, '\0');
  std::ifstream(path, std::ios::binary).read(content.data(), static_cast<std::streamsize>(size));
  const std::size_t start = content.find('\n') + 1 + key.size();
  if (start > content.size()) return std::nullopt;
  std::string bytes = content.substr(start);
  if (content.compare(0, start, cache_file_start(key, bytes)) != 0) return std::nullopt;
  return bytes;
}

void CompileCache::store(const std::string& key, const std::string& bytes) const {
  if (folder_.empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(folder_, ignored);
  // Renamed into place, so that another process never reads half of it.
  const std::filesystem::path partial = folder_ / ("partial-" + std::to_string(std::random_device()()));
  std::ofstream file(partial, std::ios::binary);
  file << cache_file_start(key, bytes) << bytes;
  file.close();
  if (file) std::filesystem::rename(partial, folder_ / cache_digest(key), ignored);
  std::filesystem::remove(partial, ignored);
}

}  // namespace oribi::backend
