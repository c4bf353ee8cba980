// The Windows API, with UTF-8 at its edge. Its macros have common names, so what includes it stays out of unity builds.
#pragma once

#include <windows.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "oribi/detail/process.hpp"

namespace oribi::detail::win32 {

/// Both put U+FFFD for what is not valid.
std::wstring wide(std::string_view utf8);
std::string narrow(std::wstring_view utf16);

/// The system's words for an error code; `source` is the DLL that defines it, if the system does not.
std::string reason(DWORD code, HMODULE source = nullptr);

struct CloseIfOpen {
  void operator()(HANDLE handle) const {
    if (handle != INVALID_HANDLE_VALUE) CloseHandle(handle);
  }
};
using Handle = std::unique_ptr<void, CloseIfOpen>;

/// Starts what `run_process` runs, writing to these two. The child inherits no other handle.
Handle start_process(const std::vector<std::string>& words, const EnvironmentChanges& changes, HANDLE out, HANDLE err);

}  // namespace oribi::detail::win32
