#include "oribi/detail/process.hpp"

#include <array>
#include <charconv>
#include <chrono>

#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/win32.hpp"

namespace oribi::detail {
namespace {

/// By the C runtime's rule: backslashes are doubled only before a quotation mark.
std::string quoted_argument(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\v\"") == std::string::npos) return word;
  std::string quoted = "\"";
  std::size_t backslashes = 0;
  for (const char c : word) {
    if (c == '"') quoted.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    quoted += c;
  }
  return quoted.append(backslashes, '\\') + '"';
}

struct NameOrder {
  bool operator()(const std::wstring& a, const std::wstring& b) const {
    return CompareStringOrdinal(a.c_str(), -1, b.c_str(), -1, TRUE) == CSTR_LESS_THAN;
  }
};

std::wstring environment_block(const EnvironmentChanges& changes) {
  std::map<std::wstring, std::wstring, NameOrder> variables;
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> own(GetEnvironmentStringsW(),
                                                                         FreeEnvironmentStringsW);
  for (std::wstring_view entry = own.get(); !entry.empty(); entry = entry.data() + entry.size() + 1) {
    const std::size_t equals = entry.find(L'=', 1);  // The names of the drives' working folders start with one.
    variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  for (const auto& [name, value] : changes) {
    variables.erase(win32::wide(name));
    if (value) variables.emplace(win32::wide(name), win32::wide(*value));
  }
  std::wstring block;
  for (const auto& [name, value] : variables) block += name + L'=' + value + L'\0';
  return block + L'\0';
}

win32::Handle inheritable_copy(HANDLE handle) {
  HANDLE copy = nullptr;
  DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
  return win32::Handle(copy);
}

class OutputPipe {
 public:
  OutputPipe() {
    HANDLE reader = nullptr;
    HANDLE writer = nullptr;
    if (!CreatePipe(&reader, &writer, nullptr, 1 << 20)) fail("cannot make a pipe: ", win32::reason(GetLastError()));
    reader_.reset(reader);
    writer_.reset(writer);
  }

  HANDLE writer() const { return writer_.get(); }

  void drain(std::string& into) const {
    DWORD count = 0;
    if (!PeekNamedPipe(reader_.get(), nullptr, 0, nullptr, &count, nullptr) || count == 0) return;
    std::string block(count, '\0');
    if (ReadFile(reader_.get(), block.data(), count, &count, nullptr)) into.append(block, 0, count);
  }

 private:
  win32::Handle reader_;
  win32::Handle writer_;
};

std::string exception_text(DWORD code) {
  std::array<char, 9> digits{};
  std::to_chars(digits.data(), digits.data() + 8, code, 16);
  const char* meaning = "";
  if (code == STATUS_ACCESS_VIOLATION) meaning = " (access violation)";
  if (code == STATUS_ILLEGAL_INSTRUCTION) meaning = " (illegal instruction)";
  if (code == STATUS_DLL_NOT_FOUND) meaning = " (a DLL is missing)";
  return text("exception 0x", digits.data(), meaning);
}

}  // namespace

win32::Handle win32::start_process(const std::vector<std::string>& words, const EnvironmentChanges& changes, HANDLE out,
                                   HANDLE err) {
  const std::filesystem::path program = path_of(words.front());
  std::wstring line;
  for (const std::string& word : words) line += (line.empty() ? L"" : L" ") + wide(quoted_argument(word));
  std::wstring variables = environment_block(changes);

  const Handle nothing(
      CreateFileW(L"NUL", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, OPEN_EXISTING, 0, nullptr));
  const std::array streams{inheritable_copy(nothing.get()), inheritable_copy(out), inheritable_copy(err)};
  std::array inherited{streams[0].get(), streams[1].get(), streams[2].get()};
  SIZE_T bytes = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &bytes);
  std::vector<char> attributes(bytes);
  STARTUPINFOEXW start{};
  start.StartupInfo.cb = sizeof(start);
  start.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  start.StartupInfo.hStdInput = inherited[0];
  start.StartupInfo.hStdOutput = inherited[1];
  start.StartupInfo.hStdError = inherited[2];
  start.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
  InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &bytes);
  UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited.data(),
                            sizeof(inherited), nullptr, nullptr);

  // The child of a program without a console would open a window for one.
  const DWORD flags =
      CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT | (GetConsoleCP() == 0 ? DETACHED_PROCESS : 0);
  PROCESS_INFORMATION child{};
  const bool has_started = CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, flags, variables.data(),
                                          nullptr, &start.StartupInfo, &child) != 0;
  const DWORD refusal = GetLastError();
  DeleteProcThreadAttributeList(start.lpAttributeList);
  if (!has_started) fail("cannot start ", words.front(), ": ", reason(refusal));
  CloseHandle(child.hThread);
  return Handle(child.hProcess);
}

ChildResult run_process(const std::vector<std::string>& words, const ChildOptions& options) {
  const OutputPipe out;
  const OutputPipe err;
  const win32::Handle child = win32::start_process(words, options.environment, out.writer(), err.writer());
  const auto start = std::chrono::steady_clock::now();
  ChildResult result;
  for (bool has_ended = false; !has_ended && !result.timed_out;) {
    has_ended = WaitForSingleObject(child.get(), 5) != WAIT_TIMEOUT;
    out.drain(result.out);
    err.drain(result.err);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    result.timed_out = !has_ended && elapsed.count() > options.timeout_seconds;
  }
  DWORD code = 0;
  if (result.timed_out) {
    TerminateProcess(child.get(), 1);
    WaitForSingleObject(child.get(), 2000);  // One that is stuck in a driver outlives that.
  } else if (GetExitCodeProcess(child.get(), &code) && code >> 28 == 0xC) {
    result.crash = exception_text(code);
  }
  result.status = result.timed_out || !result.crash.empty() ? -1 : static_cast<int>(code);
  return result;
}

int process_id() { return static_cast<int>(GetCurrentProcessId()); }

bool process_has_ended(int id) {
  const win32::Handle process(OpenProcess(SYNCHRONIZE, FALSE, static_cast<DWORD>(id)));
  return process ? WaitForSingleObject(process.get(), 0) == WAIT_OBJECT_0 : GetLastError() == ERROR_INVALID_PARAMETER;
}

}  // namespace oribi::detail
