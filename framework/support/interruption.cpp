#include "oribi/detail/interruption.hpp"

#include <utility>

namespace oribi::detail {
namespace {

thread_local void (*interruption_check)() = nullptr;

}  // namespace

InterruptionScope::InterruptionScope(void (*check)()) : outer_(std::exchange(interruption_check, check)) {}

InterruptionScope::~InterruptionScope() { interruption_check = outer_; }

bool is_interruptible() { return interruption_check != nullptr; }

void check_interruption() {
  if (is_interruptible()) interruption_check();
}

}  // namespace oribi::detail
