#include "file_calls.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <vector>

#include "oribi/detail/text.hpp"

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

/// A file with an access control list shows that list's mask as its group's rights, so the mode alone would widen them.
bool copy_access_list(const std::filesystem::path& original, int descriptor) {
  constexpr const char* key = "system.posix_acl_access";
  std::string list(65536, '\0');  // The kernel's limit.
  const ssize_t length = getxattr(original.c_str(), key, list.data(), list.size());
  if (length > 0) return fsetxattr(descriptor, key, list.data(), length, 0) == 0;
  fremovexattr(descriptor, key);  // One that the folder passed on.
  return true;
}

}  // namespace

std::FILE* open_stream(const std::filesystem::path& path, const char* mode) { return std::fopen(path.c_str(), mode); }

std::FILE* create_stream(const std::filesystem::path& path, bool is_private) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, is_private ? 0600 : 0666);
  return descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
}

std::string copy_access(const std::filesystem::path& original, const std::filesystem::path& /*path*/, std::FILE* file) {
  struct stat before{};
  struct stat made{};
  const int descriptor = fileno(file);
  if (stat(original.c_str(), &before) != 0 || fstat(descriptor, &made) != 0) return "its access rights";
  const bool has_group = made.st_gid == before.st_gid || fchown(descriptor, made.st_uid, before.st_gid) == 0;
  const bool has_list = has_group && copy_access_list(original, descriptor);
  // Failing that, the group gets no more than everyone.
  const mode_t mode = before.st_mode & (has_list ? 0777U : 0707U | (before.st_mode & 07U) << 3U);
  const bool has_mode = fchmod(descriptor, mode) == 0 || (made.st_mode & 0777U) == mode;
  const bool has_owner = made.st_uid == before.st_uid || fchown(descriptor, before.st_uid, static_cast<gid_t>(-1)) == 0;
  std::vector<std::string> lost;
  if (!has_owner) lost.emplace_back("its owner");
  if (!has_group) lost.emplace_back("its group");
  if (!has_mode || (has_group && !has_list)) lost.emplace_back("its access rights");
  if (before.st_nlink > 1) lost.emplace_back("its hard links, which hold the old content");
  return join(lost, " or ");
}

bool write_stream(std::FILE* file, std::string_view bytes) {
  const FileSizeSignalBlock block;
  return bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
}

bool sync_stream(std::FILE* file) { return fsync(fileno(file)) == 0; }

std::filesystem::path link_target(const std::filesystem::path& path) {
  constexpr int most_links = 40;  // The kernel's limit.
  std::error_code ignored;
  std::filesystem::path target = path;
  for (int i = 0; i < most_links && std::filesystem::is_symlink(target, ignored); ++i) {
    target = target.parent_path() / std::filesystem::read_symlink(target, ignored);
  }
  return target;
}

bool is_read_only(const std::filesystem::path& path) {
  struct stat found{};
  if (stat(path.c_str(), &found) != 0) return false;
  return (found.st_mode & 0222U) == 0 || (faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0 && errno == EACCES);
}

std::string replace_file(const std::filesystem::path& replacement, const std::filesystem::path& original) {
  if (std::rename(replacement.c_str(), original.c_str()) != 0) return system_reason();
  sync_folder(folder_of(original));
  return "";
}

}  // namespace oribi::detail
