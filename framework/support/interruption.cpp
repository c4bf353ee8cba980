#include "oribi/detail/interruption.hpp"

namespace oribi::detail {
namespace {

thread_local void (*interruption_check)() = nullptr;

}  // namespace

InterruptionScope::InterruptionScope(void (*check)()) : ScopedValue(interruption_check, check) {}

bool is_interruptible() { return interruption_check != nullptr; }

void check_interruption() {
  if (is_interruptible()) interruption_check();
}

}  // namespace oribi::detail
