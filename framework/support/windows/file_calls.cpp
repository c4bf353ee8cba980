#include "file_calls.hpp"

#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

#include <vector>

#include "oribi/detail/win32.hpp"

namespace oribi::detail {
namespace {

bool has_attribute(const std::filesystem::path& path, DWORD attribute) {
  const DWORD attributes = GetFileAttributesW(path.c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & attribute) != 0;
}

}  // namespace

std::FILE* open_stream(const std::filesystem::path& path, const char* mode) {
  std::FILE* file = _wfopen(path.c_str(), (win32::wide(mode) + L"N").c_str());  // N: children do not inherit it.
  if (file == nullptr && has_attribute(path, FILE_ATTRIBUTE_DIRECTORY)) errno = EISDIR;
  return file;
}

std::FILE* create_stream(const std::filesystem::path& path, bool /*is_private*/) {
  const int descriptor =
      _wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
  return descriptor < 0 ? nullptr : _fdopen(descriptor, "wb");
}

// Until this, a new file has its folder's rights.
std::string copy_access(const std::filesystem::path& original, const std::filesystem::path& path, std::FILE* /*file*/) {
  std::vector<unsigned char> descriptor(1U << 17U);  // An access control list has at most 64 KiB.
  DWORD length = 0;
  // A file system such as FAT has none to keep.
  if (GetFileSecurityW(original.c_str(), DACL_SECURITY_INFORMATION, descriptor.data(),
                       static_cast<DWORD>(descriptor.size()), &length) == 0) {
    return "";
  }
  return SetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, descriptor.data()) != 0 ? "" : "its access rights";
}

bool write_stream(std::FILE* file, std::string_view bytes) {
  // Old C runtimes lose count of more than 4 GiB, and network drives refuse far less.
  constexpr std::size_t most = std::size_t{16} << 20;
  for (std::size_t done = 0; done < bytes.size(); done += most) {
    const std::string_view part = bytes.substr(done, most);
    if (std::fwrite(part.data(), 1, part.size(), file) != part.size()) return false;
  }
  return true;
}

bool sync_stream(std::FILE* file) { return _commit(_fileno(file)) == 0; }

// MinGW's std::filesystem knows no links.
std::filesystem::path link_target(const std::filesystem::path& path) {
  if (!has_attribute(path, FILE_ATTRIBUTE_REPARSE_POINT)) return path;
  const win32::Handle file(CreateFileW(path.c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                       OPEN_EXISTING, 0, nullptr));
  std::wstring name(32768, L'\0');
  name.resize(GetFinalPathNameByHandleW(file.get(), name.data(), static_cast<DWORD>(name.size()), 0));
  if (name.starts_with(LR"(\\?\UNC\)")) return L"\\" + name.substr(7);
  return name.starts_with(LR"(\\?\)") ? std::filesystem::path(name.substr(4)) : path;
}

bool is_read_only(const std::filesystem::path& path) { return has_attribute(path, FILE_ATTRIBUTE_READONLY); }

std::string replace_file(const std::filesystem::path& replacement, const std::filesystem::path& original) {
  // A file that is open cannot be replaced, and virus scanners and indexers open new files for a moment.
  for (DWORD pause_ms = 1;; pause_ms *= 2) {
    if (MoveFileExW(replacement.c_str(), original.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
      return "";
    const DWORD code = GetLastError();
    if (code != ERROR_ACCESS_DENIED && code != ERROR_SHARING_VIOLATION) return win32::reason(code);
    if (pause_ms > 1024) return win32::reason(code) + "; another program may have it open";
    Sleep(pause_ms);
  }
}

}  // namespace oribi::detail
