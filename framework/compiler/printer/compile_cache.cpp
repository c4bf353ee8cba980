// A file holds a line with the key's length and a checksum, then the key, then the bytes.
#include "oribi/backend/compile_cache.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <fstream>
#include <random>
#include <string_view>
#include <thread>
#include <tuple>
#include <vector>

#include "oribi/backend/random_bits.hpp"

namespace oribi::backend {
namespace {

/// What a disk gives to any file.
constexpr std::uintmax_t smallest_file = 4096;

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
  std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now(), missing);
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
  // Listing the folder is slow, so it happens at random, about once for each sixteenth of its size that is written.
  if (std::random_device()() % ((most_bytes_ / 16) + 1) <= key.size() + bytes.size() + smallest_file) trim();
}

void CompileCache::trim() const {
  std::vector<std::tuple<std::filesystem::file_time_type, std::uintmax_t, std::filesystem::path>> files;
  std::error_code failed;
  std::error_code gone;  // Another process may be trimming too.
  for (std::filesystem::directory_iterator entry(folder_, failed), end; !failed && entry != end;
       entry.increment(failed)) {
    const std::uintmax_t size = entry->file_size(gone);
    if (!gone) files.emplace_back(entry->last_write_time(gone), std::max(size, smallest_file), entry->path());
  }
  std::ranges::sort(files, std::greater());
  std::uintmax_t total = 0;
  for (const auto& [used, size, path] : files) {
    total += size;
    if (total > most_bytes_ / 2) std::filesystem::remove(path, gone);
  }
}

CompileCache CompileCache::of_user(const std::string& directory) {
  const std::filesystem::path folder(std::u8string(directory.begin(), directory.end()));
  return CompileCache(folder.empty() ? folder : folder / "kernels");
}

void compile_in_parallel(std::size_t count, std::size_t most_threads, const std::function<void(std::size_t)>& compile) {
  std::vector<std::exception_ptr> errors(count);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t turn = next++; turn < count; turn = next++) {
      try {
        compile(turn);
      } catch (...) {
        errors[turn] = std::current_exception();
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (std::size_t i = 1; i < std::min<std::size_t>({most_threads, count, std::thread::hardware_concurrency()}); ++i)
      helpers.emplace_back(work);
    work();
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace oribi::backend
