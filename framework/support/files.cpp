#include "oribi/detail/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <system_error>
#include <utility>

#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

namespace fs = std::filesystem;

std::string system_reason() { return std::generic_category().message(errno); }

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

/// Temporary files are named PREFIX + "PROCESS-COUNTER".
std::string temporary_prefix(const fs::path& path) { return "." + path_text(path.filename()) + ".partial-"; }

/// Removes what writers of `path` left behind when they were killed.
void remove_orphans(const fs::path& path) {
  const std::string prefix = temporary_prefix(path);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_of(path), ignored)) {
    const std::string name = path_text(entry.path().filename());
    if (!name.starts_with(prefix)) continue;
    pid_t writer = 0;
    std::from_chars(name.data() + prefix.size(), name.data() + name.size(), writer);
    if (writer > 0 && kill(writer, 0) != 0 && errno == ESRCH) fs::remove(entry.path(), ignored);
  }
}

/// Makes a rename last through a power cut, where the file system allows.
void sync_folder(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

/// Holds back SIGXFSZ on this thread, so that passing a file-size limit is an error and does not end the process.
class FileSizeSignalBlock {
 public:
  FileSizeSignalBlock() {
    sigemptyset(&signal_);
    sigaddset(&signal_, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signal_, &before_);
  }
  FileSizeSignalBlock(const FileSizeSignalBlock&) = delete;
  FileSizeSignalBlock& operator=(const FileSizeSignalBlock&) = delete;
  ~FileSizeSignalBlock() {
    const int reason = errno;
    const timespec no_wait{};
    if (reason == EFBIG) sigtimedwait(&signal_, nullptr, &no_wait);
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
    errno = reason;
  }

 private:
  sigset_t signal_{};
  sigset_t before_{};
};

}  // namespace

std::string read_file(const fs::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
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

AtomicFile::AtomicFile(const fs::path& path) : path_(path) {
  std::error_code error;
  if (fs::is_symlink(path, error)) path_ = fs::weakly_canonical(folder_of(path) / fs::read_symlink(path));
  const fs::file_status existing = fs::status(path_, error);
  if (!path_.has_filename() || (fs::exists(existing) && !fs::is_regular_file(existing))) {
    fail("cannot write '", path_text(path), "': it is not a regular file");
  }
  remove_orphans(path_);
  static std::atomic<int> counter{0};
  do {
    temporary_ = folder_of(path_) / path_of(text(temporary_prefix(path_), getpid(), '-', counter++));
    file_ = std::fopen(temporary_.c_str(), "wbx");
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
  const FileSizeSignalBlock block;
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail_to_write();
}

void AtomicFile::commit() {
  if (fsync(fileno(file_)) != 0 || std::fclose(std::exchange(file_, nullptr)) != 0) fail_to_write();
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) fail_to_write();
  temporary_.clear();
  sync_folder(folder_of(path_));
}

void write_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

void append_file(const fs::path& path, std::string_view bytes) {
  const FileSizeSignalBlock block;
  std::FILE* file = std::fopen(path.c_str(), "ab");
  const bool is_written = file != nullptr && std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  const bool is_closed = file != nullptr && std::fclose(file) == 0;
  if (!is_written || !is_closed) fail("cannot write ", path_text(path), ": ", system_reason());
}

}  // namespace oribi::detail
