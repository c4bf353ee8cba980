// Reading and writing files, with errors that name the path and the system's reason.
#pragma once

#include <concepts>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "oribi/detail/system.hpp"
#include "oribi/export.h"

namespace oribi::detail {

/// The whole of a regular file or a pipe.
ORIBI_API std::string read_file(const std::filesystem::path& path);

/// Writes a temporary file beside `path`, and on `commit` flushes it to disk and renames it. Until then, and after
/// any failure, `path` stays as it was. Symbolic links are followed, a read-only file is refused, and a file that is
/// replaced keeps its owner, group and access rights.
class ORIBI_API AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail_to_write() const;

  std::filesystem::path path_;
  std::filesystem::path temporary_;
  std::FILE* file_ = nullptr;
  std::string not_kept_;
};

/// Through an AtomicFile.
ORIBI_API void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Makes the file if there is none.
ORIBI_API void append_file(const std::filesystem::path& path, std::string_view bytes);

/// The same for a path in a string, which std::filesystem would not read as UTF-8 on Windows.
template <std::convertible_to<std::string_view> Text>
std::string read_file(const Text& path) {
  return read_file(path_of(std::string(path)));
}
template <std::convertible_to<std::string_view> Text>
void write_file(const Text& path, std::string_view bytes) {
  write_file(path_of(std::string(path)), bytes);
}

/// Throws now what writing `path` would throw later, short of a full disk. It changes nothing.
inline void check_can_write(const std::filesystem::path& path) { const AtomicFile never_committed(path); }

/// Likewise for `Model::save`, which also refuses the names of other formats.
ORIBI_API void check_can_save_model(const std::string& path);

}  // namespace oribi::detail
