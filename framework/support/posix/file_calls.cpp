#include "support/file_calls.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace oribi::detail {
namespace {

/// Makes a rename last through a power cut, where the file system allows.
void sync_folder(const std::filesystem::path& folder) {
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

std::FILE* open_stream(const std::filesystem::path& path, const char* mode) { return std::fopen(path.c_str(), mode); }

std::FILE* create_stream(const std::filesystem::path& path) { return std::fopen(path.c_str(), "wbx"); }

bool write_stream(std::FILE* file, std::string_view bytes) {
  const FileSizeSignalBlock block;
  return bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
}

bool sync_stream(std::FILE* file) { return fsync(fileno(file)) == 0; }

std::filesystem::path link_target(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_symlink(path, ignored)) return path;
  return std::filesystem::weakly_canonical(folder_of(path) / std::filesystem::read_symlink(path));
}

bool can_be_replaced(const std::filesystem::path& /*path*/) { return true; }

std::string replace_file(const std::filesystem::path& replacement, const std::filesystem::path& original) {
  if (std::rename(replacement.c_str(), original.c_str()) != 0) return system_reason();
  sync_folder(folder_of(original));
  return "";
}

}  // namespace oribi::detail
