#include "command_line/signals.hpp"

#ifdef _WIN32
#include <io.h>
#include <windows.h>
#else
#include <unistd.h>
#endif

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <string_view>

namespace oribi::cli {
namespace {

using SignalClock = std::chrono::steady_clock;

std::atomic<bool> signals_are_deferred{false};
std::atomic<SignalClock::time_point> first_signal_time{};

/// False if the program should now end as it would without a handler.
bool note_stop_signal() {
  if (!signals_are_deferred) {
    constexpr int standard_error = 2;
    constexpr std::string_view message = "\nStopped before training began. Nothing was saved.\n";
    [[maybe_unused]] const auto written = write(standard_error, message.data(), message.size());
    std::_Exit(0);
  }
  SignalClock::time_point first{};
  if (first_signal_time.compare_exchange_strong(first, SignalClock::now())) return true;
  // `timeout` and others signal both a process and its group, which is one request and not two.
  return SignalClock::now() - first < std::chrono::milliseconds(100);
}

#ifdef _WIN32
BOOL WINAPI on_console_event(DWORD event) {
  const bool is_noted = note_stop_signal();
  // When its window closes, a program lives until this returns, or for five seconds.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return is_noted ? TRUE : FALSE;
}
#else
void on_stop_signal(int number) {
  if (note_stop_signal()) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}
#endif

}  // namespace

void handle_stop_signals() {
#ifdef _WIN32
  SetConsoleCtrlHandler(on_console_event, TRUE);
#else
  std::signal(SIGINT, on_stop_signal);
  std::signal(SIGTERM, on_stop_signal);
#endif
}

void defer_stop_signals() { signals_are_deferred = true; }

bool stop_was_signalled() { return first_signal_time.load() != SignalClock::time_point(); }

}  // namespace oribi::cli
