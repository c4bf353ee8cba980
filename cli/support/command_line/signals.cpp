#include "command_line/signals.hpp"

#include <unistd.h>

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

void on_stop_signal(int number) {
  if (!signals_are_deferred) {
    constexpr std::string_view message = "\nStopped before training began. Nothing was saved.\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
    std::_Exit(0);
  }
  SignalClock::time_point first{};
  if (first_signal_time.compare_exchange_strong(first, SignalClock::now())) return;
  // `timeout` and others signal both a process and its group, which is one request and not two.
  if (SignalClock::now() - first < std::chrono::milliseconds(100)) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void handle_stop_signals() {
  std::signal(SIGINT, on_stop_signal);
  std::signal(SIGTERM, on_stop_signal);
}

void defer_stop_signals() { signals_are_deferred = true; }

bool stop_was_signalled() { return first_signal_time.load() != SignalClock::time_point(); }

}  // namespace oribi::cli
