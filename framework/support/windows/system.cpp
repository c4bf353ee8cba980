#include "oribi/detail/system.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include "oribi/detail/text.hpp"
#include "oribi/detail/win32.hpp"

namespace oribi::detail {
namespace {

constexpr DWORD longest_system_text = 32768;  // Of paths and variables alike.

std::filesystem::path module_path(HMODULE binary) {
  std::wstring name(longest_system_text, L'\0');
  name.resize(GetModuleFileNameW(binary, name.data(), longest_system_text));
  return name;
}

/// Those of one processor group, which has at most 64.
int affinity_cores() {
  DWORD_PTR allowed = 0;
  DWORD_PTR present = 0;
  // The mask is empty once the process has threads in several groups.
  if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) && allowed != 0) return std::popcount(allowed);
  return static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
}

/// A container's limit is a hard cap on its job's share of all processors, in hundredths of a percent.
int job_cores() {
  const DWORD all = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
  constexpr DWORD capped = JOB_OBJECT_CPU_RATE_CONTROL_ENABLE | JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP;
  JOBOBJECT_CPU_RATE_CONTROL_INFORMATION limit{};
  const bool is_known =
      QueryInformationJobObject(nullptr, JobObjectCpuRateControlInformation, &limit, sizeof(limit), nullptr) != 0;
  return static_cast<int>(is_known && (limit.ControlFlags & capped) == capped ? (limit.CpuRate * all + 9999) / 10000
                                                                              : all);
}

/// `_isatty` would also say yes to NUL.
bool is_console(DWORD stream) {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(stream), &mode) != 0;
}

}  // namespace

std::wstring win32::wide(std::string_view utf8) {
  std::wstring utf16(utf8.size(), L'\0');
  const int room = static_cast<int>(utf16.size());
  utf16.resize(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), room, utf16.data(), room));
  return utf16;
}

std::string win32::narrow(std::wstring_view utf16) {
  std::string utf8(3 * utf16.size(), '\0');
  utf8.resize(WideCharToMultiByte(CP_UTF8, 0, utf16.data(), static_cast<int>(utf16.size()), utf8.data(),
                                  static_cast<int>(utf8.size()), nullptr, nullptr));
  return utf8;
}

std::string win32::reason(DWORD code, HMODULE source) {
  std::array<wchar_t, 1024> words{};
  const DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK |
                      (source != nullptr ? FORMAT_MESSAGE_FROM_HMODULE : 0);
  FormatMessageW(flags, source, code, 0, words.data(), static_cast<DWORD>(words.size()), nullptr);
  const std::string message = narrow(words.data());
  return message.empty() ? text("error ", code) : message.substr(0, message.find_last_not_of(". \r\n") + 1);
}

std::filesystem::path path_of(const std::string& utf8) {
  std::wstring utf16 = win32::wide(utf8);
  if (const std::string understood = win32::narrow(utf16); understood != utf8) {
    fail("the path '", understood, "' is not UTF-8");
  }
  return utf16;
}

std::string path_text(const std::filesystem::path& path) { return win32::narrow(path.native()); }

void set_environment(const char* name, const std::optional<std::string>& value) {
  if (_wputenv_s(win32::wide(name).c_str(), win32::wide(value.value_or("")).c_str()) != 0) {
    fail("cannot set the variable ", name);
  }
}

int allowed_cores() { return std::min(affinity_cores(), job_cores()); }

std::filesystem::path executable_path() { return module_path(nullptr); }

std::filesystem::path binary_directory() {
  static const wchar_t anchor = 0;
  HMODULE own = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, &anchor,
                     &own);
  return module_path(own).parent_path();
}

bool standard_output_is_terminal() { return is_console(STD_OUTPUT_HANDLE); }
bool standard_error_is_terminal() { return is_console(STD_ERROR_HANDLE); }

}  // namespace oribi::detail
