#include "interrupts.hpp"

#include <chrono>

namespace oribi::c_api {
namespace {

struct InterruptCheck {
  int (*ask)(void*) = nullptr;
  void* user_data = nullptr;
  std::chrono::steady_clock::time_point due{};
};

thread_local InterruptCheck interrupt_check;

void throw_if_interrupted() {
  if (wants_interruption()) throw Interrupted();
}

}  // namespace

bool wants_interruption() {
  // Asking can be slow: Python waits for its lock.
  constexpr std::chrono::milliseconds pause{50};
  if (interrupt_check.ask == nullptr || std::chrono::steady_clock::now() < interrupt_check.due) return false;
  if (interrupt_check.ask(interrupt_check.user_data) != 0) return true;
  interrupt_check.due = std::chrono::steady_clock::now() + pause;
  return false;
}

detail::InterruptionScope allow_interruption() {
  interrupt_check.due = {};
  return detail::InterruptionScope(interrupt_check.ask == nullptr ? nullptr : throw_if_interrupted);
}

}  // namespace oribi::c_api

oribi_status oribi_set_interrupt_check(int (*check)(void* user_data), void* user_data) {
  oribi::c_api::interrupt_check = {check, user_data};
  return ORIBI_OK;
}
