#include "oribi/backend/shared_library.hpp"

#include <windows.h>

#include <array>
#include <filesystem>
#include <sstream>
#include <stdexcept>

namespace oribi::backend {
namespace {

namespace fs = std::filesystem;

constexpr DWORD longest_system_text = 32768;

std::string utf8_of(const fs::path& path) {
  const std::u8string utf8 = path.u8string();
  return {utf8.begin(), utf8.end()};
}

/// Not from the C runtime: it keeps a copy, which misses what a host with another runtime has set since.
std::wstring wide_variable(const wchar_t* name) {
  std::wstring value(longest_system_text, L'\0');
  value.resize(GetEnvironmentVariableW(name, value.data(), longest_system_text));
  return value;
}

struct Attempt {
  HMODULE library = nullptr;
  DWORD error = 0;
  fs::path file;
};

/// The DLLs that it needs may lie beside it, beside the program or in the system's folder.
Attempt load_from(fs::path file) {
  DWORD mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);  // Or a damaged file would open a dialog.
  const DWORD folders = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | (file.is_absolute() ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0);
  const HMODULE library = LoadLibraryExW(file.make_preferred().c_str(), nullptr, folders);
  const DWORD error = GetLastError();
  SetThreadErrorMode(mode, nullptr);
  return {library, error, file};
}

/// The system's own way of searching PATH looks in the working directory first, so PATH is walked here.
Attempt load_by_name(const fs::path& name) {
  Attempt attempt = load_from(name);
  std::wstring variable = wide_variable(L"PATH");
  std::erase(variable, L'"');
  std::wistringstream folders(variable);
  for (std::wstring folder; attempt.library == nullptr && std::getline(folders, folder, L';');) {
    const fs::path file = folder / name;
    if (file.is_absolute() && GetFileAttributesW(file.c_str()) != INVALID_FILE_ATTRIBUTES) attempt = load_from(file);
  }
  return attempt;
}

std::string reason_for(const Attempt& attempt) {
  if (attempt.error == ERROR_BAD_EXE_FORMAT) return "it is not a 64-bit DLL";
  if (attempt.error == ERROR_MOD_NOT_FOUND) {
    if (!attempt.file.is_absolute()) return "it is not beside the program, in the system's folder or on PATH";
    const bool exists = GetFileAttributesW(attempt.file.c_str()) != INVALID_FILE_ATTRIBUTES;
    return exists ? "a DLL that it needs is neither beside it nor beside the program" : "there is no such file";
  }
  std::array<wchar_t, 512> words{};
  FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, nullptr,
                 attempt.error, 0, words.data(), static_cast<DWORD>(words.size()), nullptr);
  return utf8_of(words.data()) + "(error " + std::to_string(attempt.error) + ")";
}

}  // namespace

std::optional<std::string> environment(const char* name) {
  const std::wstring value = wide_variable(fs::path(name).c_str());
  if (value.empty()) return std::nullopt;
  return utf8_of(value);
}

SharedLibrary::SharedLibrary(const std::vector<std::string>& candidates) {
  std::string reasons;
  for (const std::string& candidate : candidates) {
    const fs::path file = std::u8string(candidate.begin(), candidate.end());
    const Attempt attempt = file.has_parent_path() ? load_from(fs::absolute(file)) : load_by_name(file);
    if (attempt.library != nullptr) {
      std::wstring found(longest_system_text, L'\0');
      found.resize(GetModuleFileNameW(attempt.library, found.data(), longest_system_text));
      handle_ = attempt.library;
      path_ = utf8_of(found);
      return;
    }
    reasons += (reasons.empty() ? "" : "; ") + utf8_of(attempt.file) + ": " + reason_for(attempt);
  }
  throw std::runtime_error(reasons);
}

bool SharedLibrary::is_loaded(const std::string& name) { return GetModuleHandleW(fs::path(name).c_str()) != nullptr; }

void* SharedLibrary::symbol(const char* name) const {
  const FARPROC address = GetProcAddress(static_cast<HMODULE>(handle_), name);
  if (address == nullptr) throw std::runtime_error(path_ + " has no function " + name);
  return reinterpret_cast<void*>(address);
}

}  // namespace oribi::backend
