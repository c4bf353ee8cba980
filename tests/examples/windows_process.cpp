#ifdef _WIN32
#include <csignal>

#include "examples/process.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/win32.hpp"

namespace oribi::testing {

void Process::start(Words command, const ProcessOptions& options) {
  REQUIRE_FALSE(options.file_size_limit);
  const auto create = [&](const char* name) {
    return detail::win32::Handle(CreateFileW((folder_.path() / name).c_str(), GENERIC_WRITE,
                                             FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, CREATE_NEW, 0, nullptr));
  };
  command.front() += ".exe";
  handle_ = detail::win32::start_process(command, {options.environment.begin(), options.environment.end()},
                                         create("out").get(), create("err").get());
}

bool Process::has_ended(bool wait) {
  if (DWORD code = 0; !status_ && WaitForSingleObject(handle_.get(), wait ? INFINITE : 0) == WAIT_OBJECT_0) {
    GetExitCodeProcess(handle_.get(), &code);
    status_ = static_cast<int>(code);
  }
  return status_.has_value();
}

void Process::send(int signal) const {
  if (status_) return;
  if (signal == kill_signal) {
    TerminateProcess(handle_.get(), static_cast<UINT>(-kill_signal));
    return;
  }
  // This is how a console delivers a key. Asking the console to would stop every program on it, the test included.
  const auto routine = reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "CtrlRoutine"));
  const std::uintptr_t event = signal == SIGINT ? CTRL_C_EVENT : CTRL_BREAK_EVENT;
  const detail::win32::Handle thread(CreateRemoteThread(handle_.get(), nullptr, 0,
                                                        reinterpret_cast<LPTHREAD_START_ROUTINE>(routine),
                                                        reinterpret_cast<void*>(event), 0, nullptr));
  REQUIRE(thread);
}

}  // namespace oribi::testing
#endif
