#include "oribi/detail/files.hpp"

#include <atomic>
#include <cerrno>
#include <charconv>
#include <system_error>
#include <utility>

#include "oribi/detail/process.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "support/file_calls.hpp"

namespace oribi::detail {
namespace {

namespace fs = std::filesystem;

/// Temporary files are named PREFIX + "PROCESS-COUNTER".
std::string temporary_prefix(const fs::path& path) { return "." + path_text(path.filename()) + ".partial-"; }

/// Removes what writers of `path` left behind when they were killed.
void remove_orphans(const fs::path& path) {
  const std::string prefix = temporary_prefix(path);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_of(path), ignored)) {
    const std::string name = path_text(entry.path().filename());
    if (!name.starts_with(prefix)) continue;
    int writer = 0;
    std::from_chars(name.data() + prefix.size(), name.data() + name.size(), writer);
    if (writer > 0 && process_has_ended(writer)) fs::remove(entry.path(), ignored);
  }
}

}  // namespace

std::string read_file(const fs::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(open_stream(path, "rb"), std::fclose);
  if (!file) fail("cannot read ", path_text(path), ": ", system_reason());
  std::error_code no_size;
  const std::uintmax_t expected = fs::file_size(path, no_size);
  std::string bytes;
  std::size_t length = 0;
  try {
    for (std::size_t room = no_size ? 65536 : expected + 1; length == bytes.size(); room *= 2) {
      bytes.resize(room);
      length += std::fread(bytes.data() + length, 1, room - length, file.get());
    }
  } catch (const std::bad_alloc&) {
    throw OutOfMemoryError(text("cannot read ", path_text(path), ": it does not fit in memory"));
  }
  if (std::ferror(file.get()) != 0) fail("cannot read ", path_text(path), ": ", system_reason());
  bytes.resize(length);
  return bytes;
}

AtomicFile::AtomicFile(const fs::path& path) : path_(link_target(path)) {
  std::error_code error;
  const fs::file_status existing = fs::status(path_, error);
  if (!path_.has_filename() || (fs::exists(existing) && !fs::is_regular_file(existing))) {
    fail("cannot write '", path_text(path), "': it is not a regular file");
  }
  if (!can_be_replaced(path_)) fail("cannot write ", path_text(path), ": it is read-only");
  remove_orphans(path_);
  static std::atomic<int> counter{0};
  do {
    temporary_ = folder_of(path_) / path_of(text(temporary_prefix(path_), process_id(), '-', counter++));
    file_ = create_stream(temporary_);
  } while (file_ == nullptr && errno == EEXIST);
  if (file_ == nullptr) fail_to_write();
  std::setvbuf(file_, nullptr, _IONBF, 0);
  if (fs::exists(existing)) fs::permissions(temporary_, existing.permissions(), error);
}

AtomicFile::~AtomicFile() {
  if (file_ != nullptr) std::fclose(file_);
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void AtomicFile::fail_to_write() const { fail("cannot write ", path_text(path_), ": ", system_reason()); }

void AtomicFile::write(std::string_view bytes) {
  if (!write_stream(file_, bytes)) fail_to_write();
}

void AtomicFile::commit() {
  if (!sync_stream(file_) || std::fclose(std::exchange(file_, nullptr)) != 0) fail_to_write();
  const std::string refusal = replace_file(temporary_, path_);
  if (!refusal.empty()) fail("cannot write ", path_text(path_), ": ", refusal);
  temporary_.clear();
}

void write_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

void append_file(const fs::path& path, std::string_view bytes) {
  std::FILE* file = open_stream(path, "ab");
  if (file != nullptr) std::setvbuf(file, nullptr, _IONBF, 0);
  const bool is_written = file != nullptr && write_stream(file, bytes);
  const bool is_closed = file != nullptr && std::fclose(file) == 0;
  if (!is_written || !is_closed) fail("cannot write ", path_text(path), ": ", system_reason());
}

}  // namespace oribi::detail
